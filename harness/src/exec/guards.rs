//! What is added to each function of the copy that runs.

use rustc_hash::FxHashSet;

use crate::llvm::exec::{ticker, trap};
use crate::llvm::{Block, Func, Inst, Opcode, Val};
use crate::world::label;

/// Counts steps, so that no call is endless, and traps at each `unreachable`.
///
/// Each trap's number is the position of its message in `traps`.
pub(super) fn add_guards(function: Func, traps: &mut Vec<String>) {
    // Its assembly expects the registers and the stack as the caller left them.
    if function.is_naked() {
        return;
    }
    separate_phis_after_invokes(function);
    let context = function.context();
    let (ticker, trap) = (context.pointer_to(ticker()), context.pointer_to(trap()));
    let mut earlier = FxHashSet::<Block>::default();
    for block in function.blocks() {
        earlier.insert(block);
        let end = block.terminator().expect("the function verifies");
        let is_unreachable = end.opcode() == Opcode::LLVMUnreachable;
        // Each cycle has a call, a `longjmp`, or an edge that goes back in the order of the blocks.
        // Or it has a `resume`: after a pad has caught an exception, resuming it enters that pad again.
        if end.opcode() == Opcode::LLVMResume || block.successors().any(|it| earlier.contains(&it))
        {
            end.call_before(ticker, 0);
        } else if let Some(last) = end.previous().filter(|it| is_unreachable && it.is_call_site()) {
            last.call_before(ticker, 0);
        }
        if is_unreachable {
            end.call_before(trap, traps.len() as u64);
            traps.push(format!(
                "reached `unreachable` in {} of {}",
                label(*block),
                label(*function)
            ));
        }
    }
    if function.users().next().is_some() {
        function.instructions().take(1).for_each(|first| first.call_before(ticker, 0));
    }
}

/// Counts each call of a declared function if it is a `longjmp`, whatever follows the call.
pub(super) fn count_long_jumps(function: Func) {
    if function.name().contains("longjmp") {
        let calls: Vec<Inst> = function.users().filter_map(Val::as_inst).collect();
        let ticker = function.context().pointer_to(ticker());
        let is_counted = |call: &Inst| {
            call.callee() == Some(*function)
                && call.next().is_none_or(|next| next.opcode() != Opcode::LLVMUnreachable)
        };
        calls.into_iter().filter(is_counted).for_each(|call| call.call_before(ticker, 0));
    }
}

/// If a pad and the normal destination have equal phis, LLVM's code generator may give both one
/// register and fill it after the call, so that the pad reads a stale value. A block on the normal
/// edge makes the phis differ.
fn separate_phis_after_invokes(function: Func) {
    let has_phis = |block: &Block| block.phi_nodes().next().is_some();
    for block in function.blocks().collect::<Vec<_>>() {
        let end = block.terminator().expect("the function verifies");
        if end.is_call_site()
            && has_phis(&end.successor(0))
            && block.successors().skip(1).any(|other| has_phis(&other))
        {
            end.successor(0).split_edge_from(block);
        }
    }
}
