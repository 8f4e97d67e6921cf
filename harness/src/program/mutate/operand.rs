//! Choosing operands.

use super::Mutator;
use super::constant::Role;
use super::site::is_data;
use crate::llvm::eh::CallSite;
use crate::llvm::emit::Predicate;
use crate::llvm::{Inst, Opcode, Ty, Val};

const MAX_OPERAND_DEPTH: usize = 2;

/// The instruction that computes a value from its operands alone.
pub(super) fn computation(value: Val) -> Option<Inst> {
    use Opcode::*;
    let inst = value.as_inst()?;
    match inst.opcode() {
        LLVMPHI | LLVMLoad | LLVMAlloca | LLVMInvoke | LLVMCallBr | LLVMLandingPad => None,
        LLVMCall if CallSite::of(inst).intrinsic().is_none() => None,
        _ if inst.has_side_effects() => None,
        _ => Some(inst),
    }
}

/// The values that one is computed from, constants too, the nearest first.
pub(super) fn relatives(value: Val) -> Vec<Val> {
    const MOST: usize = 7;
    let (mut found, mut next) = (Vec::with_capacity(12), 0);
    let mut source = value;
    while found.len() < MOST {
        if let Some(inst) = computation(source) {
            let mut index = 0;
            while index < inst.operand_count() {
                let operand = inst.operand(index);
                if !operand.is_global() && is_data(operand.ty()) {
                    found.push(operand);
                }
                index += 1;
            }
        }
        if next == found.len() {
            break;
        }
        source = found[next];
        next += 1;
    }
    found
}

pub(super) fn is_bool(ty: Ty) -> bool {
    ty.lane_bits() == 1
}

impl Mutator {
    /// An argument or an earlier result that `fits`, most often an argument or a recent one.
    pub(super) fn available(&mut self, fits: &dyn Fn(Val) -> bool) -> Option<Val> {
        let (arguments, results) = (self.site.arguments.len(), self.site.results.len());
        let start = match self.random.below(10) {
            0..5 if arguments > 0 => self.random.below(arguments),
            0..8 => {
                (arguments + results).checked_sub(1 + self.random.below(results.clamp(1, 3)))?
            }
            _ => self.random.below((arguments + results).max(1)),
        };
        let mut step = 0;
        // Backwards, and round the arguments before any result, if it starts among them.
        while step < arguments + results {
            let index = match start < arguments {
                true if step < arguments => (start + arguments - step) % arguments,
                true => 2 * arguments + results - 1 - step,
                false => (start + arguments + results - step) % (arguments + results),
            };
            let value = match index < arguments {
                true => self.site.arguments[index],
                false => self.site.results[index - arguments],
            };
            if fits(value) {
                return Some(value);
            }
            step += 1;
        }
        None
    }

    /// A value to start computing from, which is no pointer.
    pub(super) fn source(&mut self) -> Val {
        let main = self.style.types[0];
        // A result may be poison or always the same, and would hide a fault in what follows.
        let found = match self.random.below(10) {
            0..3 => self.available(&|value| value.ty() == main && computation(value).is_none()),
            3..7 => self.available(&|value| value.ty() == main),
            _ => None,
        };
        let found = found.or_else(|| self.available(&|value| !value.ty().lane_type().is_ptr()));
        let source = found.unwrap_or_else(|| self.load());
        self.perhaps_frozen(source)
    }

    pub(super) fn perhaps_frozen(&mut self, value: Val) -> Val {
        if self.percent(self.style.freeze_chance) { self.freeze(value) } else { value }
    }

    /// A value of this type that is no constant, if one can be had.
    pub(super) fn variable(&mut self, ty: Ty) -> Val {
        self.variable_besides(ty.poison())
    }

    /// A value of the same type, which is another one if there is any.
    pub(super) fn variable_besides(&mut self, other: Val) -> Val {
        let ty = other.ty();
        if let Some(value) = self.available(&|value| value.ty() == ty && value != other) {
            return value;
        }
        match self.available(&|value| !value.ty().lane_type().is_ptr() && value != other) {
            Some(value) => self.convert(value, ty),
            None => self.constant(ty, Role::Any, None),
        }
    }

    /// One of the value's relatives that `fits`, most often a near one.
    pub(super) fn relative(&mut self, value: Val, fits: &dyn Fn(Val) -> bool) -> Option<Val> {
        let mut found = relatives(value);
        found.retain(|relative| fits(*relative));
        let reach = if self.percent(50) { found.len().min(2) } else { found.len() };
        self.pick_any(&found[..reach])
    }

    /// A constant of that type, often related to one that the value is computed from.
    pub(super) fn constant_for(&mut self, value: Val, ty: Ty, role: Role) -> Val {
        let near = self.relative(value, &Val::is_constant);
        self.constant(ty, role, near)
    }

    /// The other operand of an instruction that uses `value`, of the same type.
    pub(super) fn partner(&mut self, value: Val, role: Role) -> Val {
        let ty = value.ty();
        let constant_chance = match role {
            _ if is_bool(ty) => 4,
            _ if role.is_restricted() => 60,
            _ => 38,
        };
        if self.percent(constant_chance) {
            return self.constant_for(value, ty, role);
        }
        let may_grow = self.operand_depth < MAX_OPERAND_DEPTH;
        self.operand_depth += 1;
        let found = match self.random.below(20) {
            0..7 if !is_bool(ty) => self.relative(value, &|it| it.ty() == ty && !it.is_constant()),
            0..14 if may_grow => self.sibling(value),
            14..16 if may_grow => Some(self.cousin(value)),
            16 if self.percent(if is_bool(ty) { 10 } else { 70 }) => Some(value),
            _ => None,
        };
        self.operand_depth -= 1;
        found.unwrap_or_else(|| self.variable_besides(value))
    }

    /// A new instruction like the value's own, mostly with one difference.
    pub(super) fn sibling(&mut self, value: Val) -> Option<Val> {
        let mut copy = computation(value)?.duplicate();
        copy.insert(self.site.block(), Some(self.site.before()));
        for chance in [94, 25] {
            if self.percent(chance) {
                copy = self.above(copy, |this| this.vary(copy));
            }
        }
        self.site.note(copy);
        Some(*copy)
    }

    /// Something else of the value's type, computed from one of its relatives or from a stranger.
    fn cousin(&mut self, value: Val) -> Val {
        let ty = value.ty();
        let fits = |it: Val| !it.is_constant() && (it.ty() == ty) != is_bool(ty);
        let relative = if self.percent(65) { self.relative(value, &fits) } else { None };
        match relative {
            Some(relative) if is_bool(ty) => {
                let test = self.compare(relative);
                self.convert(test, ty)
            }
            None if ty.is_int() && is_bool(ty) => self.condition(),
            _ => {
                let base = relative.unwrap_or_else(|| self.variable_besides(value));
                self.rework(base)
            }
        }
    }

    /// An `i1`: often one that was tested before, or one that an earlier test bears on.
    pub(super) fn condition(&mut self) -> Val {
        let bool_type = self.ctx.int_type(1);
        let earlier = self.available(&|value| value.ty() == bool_type);
        match (self.random.below(10), earlier) {
            (0..2, Some(earlier)) => return earlier,
            (2, Some(earlier)) => return self.sibling(earlier).unwrap_or(earlier),
            (3..5, Some(earlier)) => return self.related_test(earlier).unwrap_or(earlier),
            _ => {}
        }
        let mut tested = match self.available(&|value| value.ty().is_ptr()) {
            Some(pointer) if self.percent(4) => pointer,
            _ => self.source(),
        };
        if self.percent(25) {
            tested = self.rework(tested);
        }
        let test = self.compare(tested);
        self.convert(test, bool_type)
    }

    /// Any type as any other, keeping as much as it can.
    pub(super) fn convert(&mut self, value: Val, to: Ty) -> Val {
        use Opcode::*;
        let from = value.ty();
        if from == to {
            return value;
        }
        if to.with_lane(from.lane_type()) != from || from.part_count() > 0 && !from.has_lanes() {
            let whole = if from.has_lanes() || from.part_count() > 0 {
                let part = self.some_part(value);
                return self.convert(part, to);
            } else {
                self.convert(value, to.lane_type())
            };
            return self.splat(whole, to);
        }
        let (source, target) = (from.lane_type(), to.lane_type());
        let (from_bits, to_bits) = (from.lane_bits(), to.lane_bits());
        let opcode = match (source.is_int(), target.is_int()) {
            _ if from_bits == 0 || to_bits == 0 => return self.constant(to, Role::Any, None),
            (true, true) if to_bits == 1 && self.percent(70) => {
                return *self.put(value.new_compare(Predicate::Ne, from.zero()));
            }
            (true, true) if to_bits < from_bits => LLVMTrunc,
            (true, true) => self.pick(&[LLVMZExt, LLVMSExt]),
            _ if from_bits == to_bits && self.percent(30) => LLVMBitCast,
            (true, false) => self.pick(&[LLVMSIToFP, LLVMUIToFP]),
            (false, true) => self.pick(&[LLVMFPToSI, LLVMFPToSI, LLVMFPToUI]),
            (false, false) if to_bits < from_bits => LLVMFPTrunc,
            (false, false) if to_bits > from_bits => LLVMFPExt,
            (false, false) => LLVMBitCast,
        };
        self.compute(value.new_cast(opcode, to))
    }
}
