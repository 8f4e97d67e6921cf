//! What the counter of a loop goes through.

use super::Mutator;
use super::constant::Role;
use super::object::ROW;
use crate::llvm::emit::Predicate;
use crate::llvm::{Opcode, Ty, Val};

/// Enough rounds for a vectoriser to take an interest.
const LONG: u64 = 32;

/// A counter goes from `start` by `step`, while it is `within` its `limit`.
#[derive(Clone, Copy)]
pub(super) struct Range {
    pub start: Val,
    pub step: i128,
    pub within: Predicate,
    pub limit: Val,
    /// The counter is at least zero and below this, if that is known.
    pub bound: Option<u64>,
    /// Whether the loop ends even if its first round is not tested.
    pub is_safe_untested: bool,
}

impl Mutator {
    /// A range whose counter can index an array.
    pub(super) fn index_range(&mut self, may_be_long: bool) -> Range {
        use Predicate::*;
        let outer = self.site.counters.last().copied().filter(|outer| outer.bound < ROW);
        let ty = match (outer, self.style.types[0]) {
            (Some(outer), _) => outer.value.ty(),
            (_, main) if main.is_int() && main.bit_width() >= 8 && self.percent(40) => main,
            _ => self.ctx.int_type(self.pick(&[32, 64, 64])),
        };
        let is_long = may_be_long && self.statement_depth == 0 && self.percent(15);
        let bound = if is_long { LONG } else { ROW - 1 };
        if self.percent(12) {
            let start = self.value_up_to(ty, bound - 1);
            let (within, limit) = self.pick(&[(Sgt, 0), (Sge, 0), (Sgt, -1), (Ne, 0), (Ugt, 0)]);
            let (limit, is_safe_untested) = (ty.const_integer(limit), matches!(within, Sgt | Sge));
            return Range { start, step: -1, within, limit, bound: Some(bound), is_safe_untested };
        }
        let triangle = outer.map(|outer| outer.value).filter(|_| self.percent(35));
        let step = self.weighted(&[(10, 1), (2, 2), (1, 3)]);
        let mut within = self.weighted(&[(5, Slt), (4, Ult), (3, Ne), (1, Sle), (1, Ule)]);
        let (start, limit) = match triangle {
            Some(outer) if self.percent(60) => (ty.zero(), outer),
            _ => {
                let most = if matches!(within, Sle | Ule) { bound - 1 } else { bound };
                let first = ty.const_integer(self.percent(20).into());
                (triangle.unwrap_or(first), self.value_up_to(ty, most))
            }
        };
        if within == Ne && (step != 1 || !start.is_all_zeros()) {
            within = Slt;
        }
        let is_safe_untested = within != Ne || limit.is_constant();
        Range { start, step, within, limit, bound: Some(bound), is_safe_untested }
    }

    /// A range that starts anywhere, so that its counter may wrap.
    pub(super) fn free_range(&mut self) -> Range {
        use Predicate::*;
        let start = self.available(&|it| it.ty().is_int() && it.ty().bit_width() >= 8);
        let Some(mut start) = start else { return self.index_range(false) };
        let ty = start.ty();
        match self.random.below(10) {
            0 | 1 => start = ty.const_integer(self.number(ty.bit_width(), Role::Any, None)),
            2 | 3 => {
                let end = self.pick(&[0, 1 << (ty.bit_width().min(127) - 1)]);
                start = ty.const_integer(end - self.between(0, 5) as i128 + 1);
            }
            _ => {}
        }
        let step = self.pick(&[1, 1, 1, -1, -1, 2, 4, -3]);
        // All the values of a byte are few enough.
        if ty.bit_width() == 8 && self.statement_depth == 0 && self.percent(25) {
            let (limit, within) = (self.variable_besides(start), self.pick(&[Ne, Slt, Ult]));
            return Range { start, step: 1, within, limit, bound: None, is_safe_untested: true };
        }
        let mut distance = self.value_up_to(ty, ROW - 1);
        let is_safe_untested = distance.is_constant();
        if step != 1 {
            distance = self.by_number(distance, Opcode::LLVMMul, step);
        }
        let limit = *self.put(start.new_binary(Opcode::LLVMAdd, distance));
        let within = self.pick(&if step > 0 { [Ne, Slt, Ult] } else { [Ne, Sgt, Ugt] });
        Range { start, step, within, limit, bound: None, is_safe_untested }
    }

    /// A constant of at least 2, or a value that may be zero.
    fn value_up_to(&mut self, ty: Ty, most: u64) -> Val {
        if self.percent(50) {
            return ty.const_integer(self.between(most as usize / 3, most as usize) as i128);
        }
        let input = self.available(&|it| it.is_argument() && it.ty().is_int());
        let value = input.unwrap_or_else(|| self.source());
        let value = match value.ty().is_int() && value.ty().bit_width() > ty.bit_width() {
            true => *self.put(value.new_cast(Opcode::LLVMTrunc, ty)),
            false => self.convert(value, ty),
        };
        match self.random.below(5) {
            0 => self.of_own_type("llvm.umin", &[value, ty.const_integer(most.into())]),
            1 => self.by_number(value, Opcode::LLVMURem, i128::from(most) + 1),
            _ => self.by_number(value, Opcode::LLVMAnd, (1 << (most + 1).ilog2()) - 1),
        }
    }
}
