use std::iter::successors;

use rustc_hash::FxHashSet;

use super::hooks::{ExistingHooks, calls_of};
use super::plan::Plan;
use crate::llvm::eh::LandingPad;
use crate::llvm::{Block, Func, Mod, Opcode, Ty, TypeKind};

/// One of the functions that cannot be instrumented correctly, and the reason.
pub fn first_refusal(
    module: Mod,
    functions: &[Func],
    hooks: &ExistingHooks,
) -> Option<(Func, String)> {
    let thrower = module.uninvocable_thrower();
    let calls = thrower.into_iter().flat_map(calls_of);
    let throwing: FxHashSet<Func> = calls.filter_map(|call| call.inst().function()).collect();
    functions.iter().find_map(|&function| {
        let reason = if hooks.calls_exit(function) {
            "it calls the exit hook but not the entry hook, so the two could not pair up".to_owned()
        } else if throwing.contains(&function) && !function.is_nounwind() {
            format!("`@{}` throws, and this LLVM does not let it be invoked", thrower?.name())
        } else {
            unusable_pads(function)?
        };
        Some((function, reason))
    })
}

/// All landing pads of a function have one type, so any one clears nearly every function.
fn unusable_pads(function: Func) -> Option<String> {
    function.personality_used().filter(|_| !function.is_nounwind())?;
    // Front ends put pads late.
    let mut starts =
        successors(function.last_block(), |block| block.previous()).map(Block::after_phis);
    let pad = starts.find(|inst| matches!(inst.opcode(), Opcode::LLVMLandingPad))?;
    if LandingPad::of(pad).selector_type().is_some_and(Ty::is_int) {
        return None;
    }
    let (plan, ty) = (Plan::new(function), pad.ty());
    if !plan.skippable_pads.is_empty() {
        return Some(format!(
            "exceptions can skip its `landingpad {ty}`, \
             whose type has no selector by which to tell them from those that it catches"
        ));
    }
    (plan.needs_pad() && ty.kind() == TypeKind::LLVMTokenTypeKind).then(|| {
        "a call may throw out of it, and unwinding cannot be resumed from a `landingpad token`"
            .to_owned()
    })
}
