//! Removing code that nothing needs.

use crate::llvm::{Inst, Val};

pub(super) fn is_removable(inst: Inst) -> bool {
    !inst.is_terminator() && !inst.is_exception_pad()
}

pub(super) fn is_used(inst: Inst) -> bool {
    inst.users().next().is_some()
}

/// Erases instructions that have no users, and the computations that served only them, except
/// those that are `kept`.
pub(super) fn erase_with_operands(mut pending: Vec<Inst>, kept: &[Inst]) {
    while let Some(inst) = pending.pop() {
        let mut operands: Vec<Inst> = inst.operands().filter_map(Val::as_inst).collect();
        inst.erase();
        while let Some(operand) = operands.pop() {
            let is_dead = is_removable(operand) && !is_used(operand) && !operand.has_side_effects();
            if is_dead && !operands.contains(&operand) && !kept.contains(&operand) {
                pending.push(operand);
            }
        }
    }
}
