//! Copies of other code: from above, from another arm, or from another function.

use rustc_hash::FxHashMap;

use super::Mutator;
use super::operand::computation;
use super::site::{exception_plumbing, is_data};
use crate::llvm::eh::CallSite;
use crate::llvm::{Func, Inst, Mod, Opcode, Val};

/// Whether a copy of it can stand anywhere.
pub(super) fn is_portable(inst: Inst) -> bool {
    use Opcode::*;
    let is_bound = matches!(inst.opcode(), LLVMPHI | LLVMAlloca | LLVMVAArg)
        || inst.is_terminator()
        || inst.is_exception_pad()
        || inst.marks_lifetime()
        || inst.opcode() == LLVMCall && CallSite::of(inst).is_musttail();
    !is_bound && inst.operands().all(|it| is_data(it.ty()) || it.is_plain_data())
}

impl Mutator {
    /// Copies a few neighbouring instructions from a module of the same context, or from this one.
    pub(super) fn splice(&mut self, donor: Mod) -> Option<()> {
        let functions: Vec<Func> = donor.functions().filter(|it| !it.is_declaration()).collect();
        let function = self.pick_any(&functions)?;
        let plumbing = exception_plumbing(function);
        let mut code: Vec<Inst> = function.instructions().collect();
        code.retain(|inst| is_portable(*inst) && !plumbing.contains(inst));
        let length = self.between(2, 6).min(code.len());
        let start = self.between(0, code.len() - length);
        self.copy_run(&code[start..start + length], false);
        (length > 0).then_some(())
    }

    /// `is_near` says that the run's operands are available here. Otherwise others stand in.
    pub(super) fn copy_run(&mut self, run: &[Inst], is_near: bool) {
        let mut copies = FxHashMap::<Val, Val>::default();
        let varied = self.random.below(run.len() * 3 / 2 + 1);
        for (position, &inst) in run.iter().enumerate() {
            let operands = inst.operands().map(|operand| match copies.get(&operand) {
                Some(copy) => Some(*copy),
                None if is_near && !operand.as_inst().is_some_and(|it| run.contains(&it)) => {
                    Some(operand)
                }
                None => self.stand_in(operand).inspect(|it| _ = copies.insert(operand, *it)),
            });
            let operands = is_portable(inst).then(|| operands.collect::<Option<Vec<Val>>>());
            let Some(operands) = operands.flatten() else { continue };
            let mut copy = inst.duplicate();
            (0..).zip(operands).for_each(|(index, operand)| copy.set_operand(index, operand));
            if !is_near {
                (0..copy.attachment_count()).rev().for_each(|index| copy.remove_attachment(index));
            }
            self.put(copy);
            if position == varied {
                self.site.forget(copy);
                copy = self.above(copy, |this| this.vary(copy));
                self.site.note(copy);
            }
            copies.insert(*inst, *copy);
        }
    }

    /// What takes the place of an operand of code from elsewhere.
    fn stand_in(&mut self, operand: Val) -> Option<Val> {
        let ty = operand.ty();
        match operand.as_func() {
            Some(callee) if callee.module() == Some(self.module) => {
                callee.is_declaration().then_some(operand)
            }
            Some(callee) => (callee.name().starts_with("llvm."))
                .then(|| self.module.get_or_declare(&callee.name(), callee.signature())),
            None if is_self_contained(operand) => Some(operand),
            None if ty.is_ptr() => self.other_pointer(ty.zero()),
            None => Some(self.variable(ty)),
        }
    }

    /// The instruction that made `result` from `input`, applied to `other`.
    pub(super) fn like(&mut self, result: Val, input: Val, other: Val) -> Val {
        let Some(inst) = computation(result) else { return other };
        let copy = inst.duplicate();
        for index in (0..copy.operand_count()).filter(|index| inst.operand(*index) == input) {
            copy.set_operand(index, other);
        }
        *self.put(copy)
    }
}

/// A constant that names no global.
pub(super) fn is_self_contained(value: Val) -> bool {
    let lane = |index| value.constant_element(index).is_some_and(Val::is_plain_data);
    value.is_plain_data()
        || value.is_constant()
            && value.ty().has_lanes()
            && (0..value.ty().part_count().max(1) as u32).all(lane)
}
