//! Arithmetic on integers and vectors of them.

use super::Mutator;
use super::chain::Link;
use super::constant::Role;
use super::mutator::Table;
use crate::llvm::Opcode::{self, *};
use crate::llvm::Val;

pub(super) const INT_OPERATORS: &Table<Opcode> = &[
    (11, LLVMAdd),
    (9, LLVMSub),
    (7, LLVMMul),
    (9, LLVMAnd),
    (8, LLVMOr),
    (7, LLVMXor),
    (7, LLVMShl),
    (6, LLVMLShr),
    (5, LLVMAShr),
    (4, LLVMUDiv),
    (4, LLVMSDiv),
    (3, LLVMURem),
    (3, LLVMSRem),
];

const LINKS: &Table<Link> = &[
    (6, Mutator::not),
    (6, |this, value| this.binary(value.ty().zero(), LLVMSub, value)),
    (2, |this, value| this.binary(value.ty().const_integer(1), LLVMShl, value)),
    (5, |this, value| this.of_two(value, &EXTREMES)),
    (2, |this, value| this.of_two(value, &SATURATING)),
    (3, Mutator::with_poison_switch),
    (2, Mutator::permute_bits),
    (1, Mutator::funnel_shift),
    (1, Mutator::with_overflow),
];

pub(super) const EXTREMES: [&str; 4] = ["llvm.smin", "llvm.smax", "llvm.umin", "llvm.umax"];

pub(super) const SATURATING: [&str; 4] =
    ["llvm.sadd.sat", "llvm.uadd.sat", "llvm.ssub.sat", "llvm.usub.sat"];

const OVERFLOWING: [&str; 6] = [
    "llvm.sadd.with.overflow",
    "llvm.uadd.with.overflow",
    "llvm.ssub.with.overflow",
    "llvm.usub.with.overflow",
    "llvm.smul.with.overflow",
    "llvm.umul.with.overflow",
];

impl Mutator {
    pub(super) fn int_arithmetic(&mut self, value: Val) -> Val {
        if self.percent(24) {
            return self.styled(LINKS)(self, value);
        }
        let opcode = self.styled(INT_OPERATORS);
        self.with_partner(value, opcode)
    }

    /// One of these intrinsics, which take two operands of the result's type.
    pub(super) fn of_two(&mut self, value: Val, names: &[&str]) -> Val {
        let (name, partner) = (self.pick(names), self.partner(value, Role::Any));
        let swaps = !partner.is_constant() && self.percent(40);
        self.of_own_type(name, &if swaps { [partner, value] } else { [value, partner] })
    }

    /// An intrinsic that is overloaded on its first operand.
    pub(super) fn of_own_type(&mut self, name: &str, operands: &[Val]) -> Val {
        self.intrinsic(name, &[operands[0].ty()], operands).unwrap_or(operands[0])
    }

    fn with_poison_switch(&mut self, value: Val) -> Val {
        let name = self.pick(&["llvm.abs", "llvm.abs", "llvm.ctlz", "llvm.cttz"]);
        let makes_poison = self.ctx.int_type(1).const_integer(self.percent(40).into());
        self.of_own_type(name, &[value, makes_poison])
    }

    fn permute_bits(&mut self, value: Val) -> Val {
        let names = ["llvm.ctpop", "llvm.bitreverse", "llvm.bswap"];
        let has_byte_pairs = value.ty().lane_bits().is_multiple_of(16);
        let name = self.pick(&names[..if has_byte_pairs { 3 } else { 2 }]);
        self.of_own_type(name, &[value])
    }

    fn funnel_shift(&mut self, value: Val) -> Val {
        let name = self.pick(&["llvm.fshl", "llvm.fshr"]);
        let low = if self.percent(50) { value } else { self.partner(value, Role::Any) };
        let amount = self.partner(value, Role::ShiftAmount);
        self.of_own_type(name, &[value, low, amount])
    }

    /// Gives the result, and leaves the overflow bit for later code.
    fn with_overflow(&mut self, value: Val) -> Val {
        let pair = self.of_two(value, &OVERFLOWING);
        self.put(pair.new_extract_value(&[1]));
        *self.put(pair.new_extract_value(&[0]))
    }
}
