//! Constants: at a boundary, or related to one nearby.

use super::Mutator;
use super::mutator::Table;
use crate::llvm::{Opcode, Ty, Val};

/// What a number is for.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Role {
    Any,
    Addend,
    Factor,
    Mask,
    ShiftAmount,
    Divisor,
}

impl Role {
    pub fn right_of(opcode: Opcode) -> Role {
        use Opcode::*;
        match opcode {
            LLVMShl | LLVMLShr | LLVMAShr => Role::ShiftAmount,
            LLVMUDiv | LLVMSDiv | LLVMURem | LLVMSRem => Role::Divisor,
            LLVMAdd | LLVMSub => Role::Addend,
            LLVMMul => Role::Factor,
            LLVMAnd | LLVMOr | LLVMXor => Role::Mask,
            _ => Role::Any,
        }
    }

    /// Whether some numbers in this role give poison or undefined behaviour.
    pub fn is_restricted(self) -> bool {
        matches!(self, Role::ShiftAmount | Role::Divisor)
    }
}

/// From a number and its width.
const RELATIONS: &Table<fn(i128, u32) -> i128> = &[
    (30, |number, _| number),
    (6, |number, _| number.wrapping_neg()),
    (6, |number, _| !number),
    (7, |number, _| number.wrapping_add(1)),
    (7, |number, _| number.wrapping_sub(1)),
    (3, |number, _| number.wrapping_mul(2)),
    (2, |number, _| number.wrapping_mul(3)),
    (3, |number, _| number / 2),
    (3, |number, bits| power(number, bits)),
    (3, |number, bits| power(number, bits).wrapping_sub(1)),
    (2, |number, bits| power(number, bits).wrapping_neg()),
    (2, |number, bits| (all_ones(bits) >> power(number, bits).trailing_zeros()) as i128),
    (3, |number, _| number.trailing_zeros().into()),
    (3, |number, bits| i128::from(bits).wrapping_sub(number)),
    (1, |number, bits| number ^ power(-1, bits)),
    // With these the sum is at the very end of the range.
    (2, |number, bits| power(-1, bits).wrapping_sub(number)),
    (1, |number, bits| power(-1, bits).wrapping_sub(number).wrapping_sub(1)),
];

const SHIFT_RELATIONS: &Table<fn(i128, u32) -> i128> = &[
    (5, |number, _| number),
    (4, |number, bits| i128::from(bits).wrapping_sub(number)),
    (1, |number, _| number.wrapping_add(1)),
    (1, |number, _| number.wrapping_sub(1)),
    (1, |number, _| number.trailing_zeros().into()),
];

const FLOAT_RELATIONS: &Table<fn(f64) -> f64> =
    &[(4, |it| it), (2, |it| -it), (1, |it| 1.0 / it), (1, |it| it + 1.0)];

const FLOATS: &Table<f64> = &[
    (12, 0.0),
    (8, -0.0),
    (10, 1.0),
    (5, -1.0),
    (6, 2.0),
    (3, 0.5),
    (3, 3.0),
    (2, -4.0),
    (2, 0.1),
    (2, 10.0),
    (3, f64::INFINITY),
    (2, f64::NEG_INFINITY),
    (2, f64::NAN),
    (1, 255.0),
    (1, 16_777_216.0),
    (1, 2_147_483_648.0),
    (1, f32::MAX as f64),
    (1, f32::MIN_POSITIVE as f64),
    (1, 1e-45),
];

/// Two to the power of `exponent`, which wraps round the width.
fn power(exponent: i128, bits: u32) -> i128 {
    1 << exponent.rem_euclid(bits.into())
}

fn all_ones(bits: u32) -> u128 {
    u128::MAX >> (128 - bits)
}

impl Mutator {
    /// A constant of any sized type, often related to `near`.
    pub(super) fn constant(&mut self, ty: Ty, role: Role, near: Option<Val>) -> Val {
        if role != Role::Divisor && self.percent(self.style.undefined_chance) {
            return if self.percent(50) { ty.poison() } else { ty.undef() };
        }
        let lane = ty.lane_type();
        if lane != ty && (1..=16).contains(&ty.part_count()) && self.percent(35) {
            let lanes = (0..ty.part_count()).map(|_| match self.percent(6) {
                true if role != Role::Divisor => lane.poison(),
                _ => self.constant(lane, role, near),
            });
            return Val::const_vector(&lanes.collect::<Vec<_>>());
        }
        if lane.is_int() {
            let number = self.number(lane.bit_width(), role, near.and_then(Val::uniform_int));
            return ty.const_integer(number);
        }
        if !lane.is_float() {
            return ty.zero();
        }
        ty.const_float(match near.and_then(Val::uniform_float) {
            Some(near) if self.percent(50) => self.weighted(FLOAT_RELATIONS)(near),
            _ => self.weighted(FLOATS),
        })
    }

    /// An integer or a float, or a vector of them, of those on which rewrites go wrong.
    pub(super) fn extreme_constant(&mut self, ty: Ty) -> Val {
        if ty.has_lanes() && (1..=16).contains(&ty.part_count()) && self.percent(50) {
            let lanes = (0..ty.part_count()).map(|_| self.extreme_constant(ty.lane_type()));
            return Val::const_vector(&lanes.collect::<Vec<_>>());
        }
        let bits = ty.lane_bits().min(128);
        let least = power(-1, bits);
        ty.const_integer(match self.random.below(32) {
            0 => return ty.poison(),
            1 => return ty.undef(),
            _ if ty.lane_type().is_float() => return ty.const_float(self.pick(FLOATS).1),
            2..8 => least,
            8..11 => least.wrapping_sub(1),
            11..14 => least.wrapping_add(self.pick(&[-3, -2, 1, 2])),
            14..18 => -1,
            18..21 => 0,
            21..24 => self.pick(&[1, 2, -2]),
            24..26 => i128::from(bits) + self.pick(&[-1, 0, 1]),
            26..28 => power(i128::from(bits / 2) - self.pick(&[0, 1]), bits) - self.pick(&[0, 1]),
            _ => self.random.next().into(),
        })
    }

    pub(super) fn number(&mut self, bits: u32, role: Role, near: Option<i128>) -> i128 {
        let bits = bits.min(128);
        let mut number = match near {
            Some(near) if role == Role::ShiftAmount && self.percent(60) => {
                self.weighted(SHIFT_RELATIONS)(near, bits)
            }
            Some(near) if self.percent(50) => self.weighted(RELATIONS)(near, bits),
            None if self.percent(12) => self.weighted(RELATIONS)(self.last_number, bits),
            _ if role == Role::ShiftAmount => self.shift_amount(bits),
            _ if self.percent(55) => self.special_number(bits),
            _ => self.usual_number(bits, role),
        };
        if role == Role::ShiftAmount && !(0..bits.into()).contains(&number) && !self.percent(3) {
            number = self.shift_amount(bits);
        }
        if role == Role::Divisor && number as u128 & all_ones(bits) == 0 {
            number = 3;
        }
        self.last_number = number;
        number
    }

    fn shift_amount(&mut self, bits: u32) -> i128 {
        let bits = bits as usize;
        let amount = match self.random.below(10) {
            0 | 1 => 1,
            2 | 3 => bits - 1,
            4 => bits / 2,
            5 => 8 * self.between(1, 3),
            6 | 7 => self.between(2, 4),
            _ => self.random.below(bits),
        };
        (amount % bits) as i128
    }

    /// One that programs often have in this role.
    fn usual_number(&mut self, bits: u32, role: Role) -> i128 {
        match (role, self.random.below(6)) {
            (Role::Addend, 0..4) => 1,
            (Role::Addend, _) => -1,
            (Role::Factor | Role::Divisor, 0 | 1) => 2,
            (Role::Factor | Role::Divisor, 2) => self.pick(&[-1, 3, -2]),
            (Role::Mask, 0) => 1,
            (Role::Mask, 1) => -1,
            (Role::Mask, 2 | 3) => self.some_power(bits).wrapping_sub(1),
            (Role::Factor | Role::Divisor | Role::Mask, _) => self.some_power(bits),
            (_, 0..3) => 0,
            (_, 3 | 4) => 1,
            _ => -1,
        }
    }

    fn special_number(&mut self, bits: u32) -> i128 {
        let least = power(-1, bits);
        match self.random.below(40) {
            0..4 => 0,
            4..9 => 1,
            9..13 => -1,
            13..16 => 2,
            16..21 => self.between(3, 12) as i128,
            21..23 => -(self.between(2, 8) as i128),
            23..28 => self.some_power(bits),
            28..31 => self.some_power(bits).wrapping_sub(1),
            31 | 32 => self.some_power(bits).wrapping_neg(),
            33 | 34 => least,
            35 | 36 => least.wrapping_sub(1),
            37 if self.percent(40) => least.wrapping_sub(self.between(2, 40) as i128),
            37 => least.wrapping_add(self.pick(&[-3, -2, 1, 2])),
            38 => i128::from(bits) - self.between(0, 1) as i128,
            _ => self.random.next() as i64 as i128 >> self.random.below(56),
        }
    }

    /// Often small, or where a narrower type ends.
    fn some_power(&mut self, bits: u32) -> i128 {
        let exponent = match self.random.below(4) {
            0 | 1 => self.between(2, 5),
            2 => self.pick(&[7, 8, 15, 16, 31, 32]),
            _ => self.random.below(128),
        };
        power(exponent as i128, bits)
    }
}
