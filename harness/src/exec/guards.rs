//! What is added to each function of the copy that runs.

use rustc_hash::FxHashSet;

use crate::llvm::exec::{ticker, trap};
use crate::llvm::{Block, Func, Inst, Opcode, Ty, Val};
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

/// Traps at each direct call that would leave the callee or the caller with whatever is in a
/// register. The verifier allows such calls, and linking makes them out of a wrong declaration.
pub(super) fn trap_unfit_calls(callee: Func, traps: &mut Vec<String>) {
    let is_call = |it: &Inst| it.is_call_site() && it.callee() == Some(*callee);
    let calls: Vec<Inst> = callee.users().filter_map(Val::as_inst).filter(is_call).collect();
    for call in calls {
        let (called, actual) = (call.operator_type(), callee.signature());
        let problem = if call.call_convention() != callee.convention() && !callee.is_declaration() {
            "with a calling convention that is not its own".to_owned()
        } else if called != actual && !is_fit(call, callee) {
            format!("as `{called}`, but its type is `{actual}`")
        } else {
            continue;
        };
        let caller = call.function().expect("the module verifies");
        call.call_before(callee.context().pointer_to(trap()), traps.len() as u64);
        traps.push(format!(
            "reached a call in {} of {} {problem}\nmake the call and its declaration agree with the callee",
            label(*caller),
            label(*callee)
        ));
    }
}

/// C calls functions that have no prototype, so only what is read must have been passed. How
/// aggregates and vectors are spread over registers is the target's affair.
fn is_fit(call: Inst, callee: Func) -> bool {
    let is_used = |value: Val| value.users().next().is_some();
    let given: Vec<Ty> = (0..call.argument_count()).map(|it| call.operand(it).ty()).collect();
    let parameters = callee.arguments();
    let is_passed = |(position, parameter): (usize, &Val)| {
        !is_used(*parameter) && !callee.is_declaration()
            || given.get(position).is_some_and(|ty| can_be_read_as(*ty, parameter.ty()))
    };
    let are_scalars =
        given.iter().copied().chain(parameters.iter().map(|it| it.ty())).all(is_scalar);
    (!are_scalars || parameters.iter().enumerate().all(is_passed))
        && (!is_used(*call) || can_be_read_as(callee.signature().return_type(), call.ty()))
}

fn is_scalar(ty: Ty) -> bool {
    ty.is_int() || ty.is_ptr() || ty.is_float()
}

fn can_be_read_as(given: Ty, read: Ty) -> bool {
    let width = |ty: Ty| if ty.is_ptr() { usize::BITS } else { ty.bit_width() };
    if !is_scalar(given) || !is_scalar(read) {
        !given.is_void()
    } else if given.is_float() || read.is_float() {
        given == read
    } else {
        width(given) >= width(read)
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
