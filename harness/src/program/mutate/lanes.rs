//! Taking vectors and aggregates apart, and putting them together.

use super::Mutator;
use super::chain::Link;
use super::constant::Role;
use super::mutator::Table;
use super::operand::computation;
use super::site::is_data;
use crate::llvm::{Inst, Opcode, Ty, Val};

const MAX_LANES: u64 = 16;

const LINKS: &Table<Link> = &[
    (8, Mutator::shuffle),
    (6, Mutator::some_part),
    (5, Mutator::replace_part),
    (2, Mutator::reduce_lanes),
    (2, Mutator::regroup),
];

/// The source of each lane, from its position and the length of an operand.
const MASKS: &Table<fn(&mut Mutator, usize, usize) -> usize> = &[
    (2, |_, lane, _| lane),
    (2, |_, _, _| 0),
    (2, |_, lane, length| length - 1 - lane % length),
    (2, |this, lane, length| lane + length * this.random.below(2)),
    (1, |_, lane, length| lane / 2 + lane % 2 * length),
    (2, |this, _, length| this.random.below(length)),
    (2, |this, _, length| this.random.below(2 * length)),
];

const REDUCTIONS: [&str; 7] = [
    "llvm.vector.reduce.add",
    "llvm.vector.reduce.mul",
    "llvm.vector.reduce.and",
    "llvm.vector.reduce.or",
    "llvm.vector.reduce.xor",
    "llvm.vector.reduce.smax",
    "llvm.vector.reduce.umin",
];

impl Mutator {
    pub(super) fn move_lanes(&mut self, vector: Val) -> Val {
        match vector.ty().part_count() {
            1..=MAX_LANES => self.styled(LINKS)(self, vector),
            _ => self.some_part(vector),
        }
    }

    pub(super) fn move_parts(&mut self, aggregate: Val) -> Val {
        match self.random.below(10) {
            _ if !is_data(aggregate.ty()) => aggregate,
            0..6 => self.some_part(aggregate),
            6..9 => self.replace_part(aggregate),
            _ => self.select_it(aggregate),
        }
    }

    /// A lane or a field. Of any other value, the value itself.
    pub(super) fn some_part(&mut self, whole: Val) -> Val {
        if whole.ty().has_lanes() {
            let index = self.lane_index(whole);
            return *self.put(whole.new_extract_element(index));
        }
        match whole.ty().part_count() as usize {
            0 => whole,
            count => {
                let field = self.random.below(count) as u32;
                *self.put(whole.new_extract_value(&[field]))
            }
        }
    }

    fn replace_part(&mut self, whole: Val) -> Val {
        let ty = whole.ty();
        let field = self.random.below(ty.part_count() as usize) as u32;
        let part_type = ty.part_at(&[field]).unwrap_or(ty.lane_type());
        let part = match self.random.below(4) {
            0 => self.constant_for(whole, part_type, Role::Any),
            1 => self.variable(part_type),
            _ => {
                let source = if self.percent(50) { whole } else { self.variable_besides(whole) };
                let mut part = self.some_part(source);
                if self.percent(40) {
                    part = self.rework(part);
                }
                self.convert(part, part_type)
            }
        };
        if !ty.has_lanes() {
            return *self.put(whole.new_insert_value(part, &[field]));
        }
        let index = self.lane_index(whole);
        *self.put(whole.new_insert_element(part, index))
    }

    /// Often the lane that was just written, and sometimes one that is not known.
    pub(super) fn lane_index(&mut self, vector: Val) -> Val {
        let lanes = vector.ty().part_count().max(1);
        let insertion = computation(vector).filter(|it| it.opcode() == Opcode::LLVMInsertElement);
        match insertion {
            Some(insertion) if self.percent(40) => return insertion.operand(2),
            _ => {}
        }
        if self.percent(10)
            && let Some(index) = self.available(&|it| it.ty().is_int() && it.ty().bit_width() > 4)
        {
            let mask = (1 << lanes.ilog2()) - 1;
            return if self.percent(70) {
                self.by_number(index, Opcode::LLVMAnd, mask)
            } else {
                index
            };
        }
        let bits = self.pick(&[32, 64, 64]);
        self.ctx.int_type(bits).const_integer(self.random.below(lanes as usize) as i128)
    }

    fn shuffle(&mut self, vector: Val) -> Val {
        let (ty, length) = (vector.ty(), vector.ty().part_count() as usize);
        let other = if self.percent(45) { ty.poison() } else { self.partner(vector, Role::Any) };
        let lanes = self.weighted(&[(8, length), (1, length.div_ceil(2)), (1, 8.min(2 * length))]);
        let mask = self.mask(other, lanes);
        *self.put(vector.new_shuffle(other, mask))
    }

    /// Puts a shuffle with another mask in the place of this one.
    pub(super) fn change_mask(&mut self, inst: Inst) -> Option<Inst> {
        let lanes = inst.ty().part_count() as usize;
        if inst.opcode() != Opcode::LLVMShuffleVector || lanes == 0 {
            return None;
        }
        let mask = self.mask(inst.operand(1), lanes);
        let new = self.put(inst.operand(0).new_shuffle(inst.operand(1), mask));
        self.site.forget(new);
        self.replace(inst, *new);
        Some(new)
    }

    /// `other` is the second operand.
    fn mask(&mut self, other: Val, lanes: usize) -> Val {
        let (length, index_type) = (other.ty().part_count() as usize, self.ctx.int_type(32));
        let sources = if other == other.ty().poison() { length } else { 2 * length };
        let source = self.weighted(MASKS);
        let mask = (0..lanes).map(|lane| match self.percent(6) {
            true => index_type.poison(),
            false => index_type.const_integer((source(self, lane, length) % sources) as i128),
        });
        Val::const_vector(&mask.collect::<Vec<_>>())
    }

    fn reduce_lanes(&mut self, vector: Val) -> Val {
        if !vector.ty().lane_type().is_int() {
            return self.some_part(vector);
        }
        let name = self.pick(&REDUCTIONS);
        self.of_own_type(name, &[vector])
    }

    /// The same bits, as an integer or as another number of integer lanes.
    pub(super) fn regroup(&mut self, value: Val) -> Val {
        let ty = value.ty();
        let bits = ty.lane_bits() * if ty.has_lanes() { ty.part_count() as u32 } else { 1 };
        let lanes = if ty.has_lanes() { self.pick(&[1, 1, 2, 4]) } else { self.pick(&[2, 2, 4]) };
        if bits == 0 || !bits.is_multiple_of(lanes) || bits / lanes > 128 {
            return value;
        }
        let lane = self.ctx.int_type(bits / lanes);
        let to = if lanes == 1 { lane } else { lane.vector_of(lanes) };
        *self.put(value.new_cast(Opcode::LLVMBitCast, to))
    }

    /// A vector or an aggregate that holds the value.
    pub(super) fn wrap(&mut self, value: Val) -> Val {
        let ty = value.ty();
        if !ty.has_lanes() && self.percent(50) {
            let vector_type = ty.vector_of(self.pick(&[2, 4]));
            if self.percent(50) {
                return self.splat(value, vector_type);
            }
            let base = self.constant(vector_type, Role::Any, None);
            let index = self.lane_index(base);
            return *self.put(base.new_insert_element(value, index));
        }
        let other = self.source();
        let pair = match other.ty() == ty && ty.part_count() == 0 && !ty.has_lanes() {
            true if self.percent(50) => ty.array_of(2),
            _ => self.ctx.struct_type(&[ty, other.ty()]),
        };
        let half = self.put(pair.poison().new_insert_value(value, &[0]));
        let whole = *self.put(half.new_insert_value(other, &[1]));
        if self.percent(40) { self.move_parts(whole) } else { whole }
    }

    /// The value in each lane of a vector type.
    pub(super) fn splat(&mut self, value: Val, ty: Ty) -> Val {
        let index_type = self.ctx.int_type(32);
        let first = self.put(ty.poison().new_insert_element(value, index_type.zero()));
        *self.put(first.new_shuffle(ty.poison(), ty.with_lane(index_type).zero()))
    }
}
