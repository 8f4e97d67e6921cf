//! Links that are akin to the instruction before them. Most rewrites rest on a law of algebra, and
//! a law relates an operation to itself, to its inverse or to its dual.

use super::Mutator;
use super::constant::Role;
use super::float::FLOAT_PAIRS;
use super::integer::{EXTREMES, SATURATING};
use super::operand::computation;
use crate::llvm::Opcode::{self, *};
use crate::llvm::Val;
use crate::llvm::emit::Predicate;

/// The binary operators that share a law with this one.
pub(super) fn kin_of(opcode: Opcode) -> &'static [Opcode] {
    match opcode {
        LLVMAdd | LLVMSub => &[LLVMAdd, LLVMSub],
        LLVMMul => &[LLVMMul, LLVMUDiv, LLVMSDiv, LLVMURem, LLVMSRem],
        LLVMUDiv | LLVMURem => &[LLVMMul, LLVMUDiv, LLVMURem],
        LLVMSDiv | LLVMSRem => &[LLVMMul, LLVMSDiv, LLVMSRem],
        LLVMShl | LLVMLShr | LLVMAShr => &[LLVMShl, LLVMLShr, LLVMAShr],
        LLVMAnd | LLVMOr | LLVMXor => &[LLVMAnd, LLVMOr, LLVMXor],
        LLVMFAdd | LLVMFSub => &[LLVMFAdd, LLVMFSub],
        LLVMFMul | LLVMFDiv => &[LLVMFMul, LLVMFDiv],
        _ => &[],
    }
}

/// The predicates that are easily taken for this one: they differ in their signs, in their answer
/// for a NaN, or in their answer for equal operands.
pub(super) fn lookalikes_of(predicate: Predicate) -> &'static [Predicate] {
    use Predicate::*;
    const FAMILIES: [[Predicate; 4]; 5] = [
        [Slt, Sle, Ult, Ule],
        [Sgt, Sge, Ugt, Uge],
        [FOlt, FOle, FUlt, FUle],
        [FOgt, FOge, FUgt, FUge],
        [FOeq, FOne, FUeq, FUne],
    ];
    FAMILIES.iter().find(|family| family.contains(&predicate)).map_or(&[], |family| family)
}

impl Mutator {
    /// The operation that made the value once more, or one that takes it back.
    pub(super) fn undo(&mut self, value: Val) -> Option<Val> {
        let inst = computation(value)?;
        let opcode = match inst.opcode() {
            LLVMTrunc | LLVMZExt | LLVMSExt | LLVMFPTrunc | LLVMFPExt | LLVMBitCast
            | LLVMSIToFP | LLVMUIToFP | LLVMFPToSI | LLVMFPToUI => {
                return Some(self.convert(value, inst.operand(0).ty()));
            }
            LLVMCall if self.percent(50) => {
                let stem = inst.callee()?.as_func()?.intrinsic_stem()?;
                let families: [&[&str]; 3] = [&EXTREMES, &SATURATING, &FLOAT_PAIRS];
                return match families.into_iter().find(|family| family.contains(&&*stem)) {
                    Some(family) => Some(self.of_two(value, family)),
                    None => self.repeat(value),
                };
            }
            LLVMFNeg | LLVMFreeze | LLVMCall | LLVMSelect | LLVMShuffleVector => {
                return self.repeat(value);
            }
            opcode => self.pick_any(kin_of(opcode))?,
        };
        let operand = inst.operand(if self.percent(75) { 1 } else { 0 });
        let divides_by_zero = Role::right_of(opcode) == Role::Divisor && operand.is_all_zeros();
        let undone = match self.percent(50) && !divides_by_zero {
            true => self.binary(value, opcode, operand),
            false => self.with_partner(value, opcode),
        };
        // What was not taken back shows beside the value that it began with.
        Some(if self.percent(20) { self.join(inst.operand(0), undone) } else { undone })
    }

    /// The value's own instruction again, applied to its result.
    fn repeat(&mut self, value: Val) -> Option<Val> {
        let inst = computation(value)?;
        let fits = |index: &u32| {
            inst.operand(*index).ty() == value.ty() && inst.takes_any_operand_at(*index)
        };
        let index = self.pick_any(&(0..inst.operand_count()).filter(fits).collect::<Vec<_>>())?;
        let mut copy = inst.duplicate();
        copy.set_operand(index, value);
        copy.insert(self.site.block(), Some(self.site.before()));
        for chance in [60, 30] {
            if self.percent(chance) {
                copy = self.above(copy, |this| this.vary(copy));
            }
        }
        self.site.note(copy);
        Some(*copy)
    }

    /// Makes the value again with a kindred operator or other operands, and joins the two.
    pub(super) fn fork(&mut self, value: Val) -> Option<Val> {
        let inst = computation(value).filter(|_| value.ty().lane_bits() > 0)?;
        let twin = match (inst.opcode(), self.pick_any(kin_of(inst.opcode()))) {
            (LLVMICmp | LLVMFCmp, _) => {
                self.related_test(value).filter(|it| it.ty() == value.ty())?
            }
            (_, None) => self.sibling(value)?,
            (own, Some(kin)) => {
                let opcode = if self.percent(40) { own } else { kin };
                let (mut left, mut right) = (inst.operand(0), inst.operand(1));
                let role = Role::right_of(opcode);
                match self.random.below(if opcode == own { 2 } else { 4 }) {
                    0 if !left.is_constant() => left = self.variable_besides(left),
                    _ if right.is_constant() => {
                        right = self.constant(right.ty(), role, Some(right))
                    }
                    0 | 1 => right = self.partner(right, role),
                    _ => {}
                }
                self.binary(left, opcode, right)
            }
        };
        Some(self.join(value, twin))
    }

    /// One instruction with both values, which are numbers of one type.
    fn join(&mut self, first: Val, second: Val) -> Val {
        let (left, right) = if self.percent(65) { (first, second) } else { (second, first) };
        let opcode = match (self.random.below(20), first.ty().lane_bits()) {
            (0..7, 1) => return self.short_circuit_of(left, right),
            (_, 1) => self.pick(&[LLVMAnd, LLVMAnd, LLVMOr, LLVMOr, LLVMXor]),
            (0..3, _) => {
                let predicate = self.predicate_for(left.ty());
                return self.compute(left.new_compare(predicate, right));
            }
            (3..5, _) => {
                let condition = self.condition();
                return self.compute(condition.new_select(left, right));
            }
            _ if left.ty().lane_type().is_float() => {
                self.pick(&[LLVMFAdd, LLVMFSub, LLVMFMul, LLVMFDiv])
            }
            _ => self.weighted(&[
                (4, LLVMAdd),
                (4, LLVMSub),
                (4, LLVMOr),
                (3, LLVMAnd),
                (2, LLVMXor),
                (1, LLVMMul),
            ]),
        };
        self.binary(left, opcode, right)
    }

    /// A comparison that an earlier one bears on: of the same value or of one at an offset from
    /// it, with the same bound or a related one.
    pub(super) fn related_test(&mut self, earlier: Val) -> Option<Val> {
        let test = computation(earlier).filter(|it| matches!(it.opcode(), LLVMICmp | LLVMFCmp))?;
        let (mut subject, mut bound) = (test.operand(0), test.operand(1));
        let ty = Some(subject.ty()).filter(|ty| ty.lane_bits() > 1)?;
        match self.random.below(10) {
            0 | 1 if ty.lane_type().is_int() => subject = self.offset_from(subject),
            2 => {
                subject = self
                    .relative(subject, &|it| it.ty() == ty && !it.is_constant())
                    .unwrap_or(subject)
            }
            3 if !bound.is_constant() => (subject, bound) = (bound, subject),
            _ => {}
        }
        match self.random.below(10) {
            0..8 if bound.is_constant() => bound = self.constant(ty, Role::Any, Some(bound)),
            0..3 => bound = self.partner(subject, Role::Any),
            _ => {}
        }
        let predicate =
            if self.percent(25) { test.tested_predicate() } else { self.predicate_for(ty) };
        Some(self.compute(subject.new_compare(predicate, bound)))
    }

    /// The integer plus a constant or two, mostly with a promise not to wrap.
    fn offset_from(&mut self, mut value: Val) -> Val {
        let flags = self.some_flags();
        for _ in 0..self.weighted(&[(3, 1), (1, 2)]) {
            let offset = match self.percent(15) {
                true => self.extreme_constant(value.ty()),
                false => self.constant_for(value, value.ty(), Role::Addend),
            };
            let sum = value.new_binary(LLVMAdd, offset);
            value = *if self.percent(75) { self.put(sum.with_flags(flags)) } else { self.put(sum) };
        }
        value
    }
}
