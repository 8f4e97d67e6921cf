//! Changes a function's parameters and result, with its calls and returns.

use crate::llvm::eh::CallSite;
use crate::llvm::{Func, Inst, Opcode, Ty, Val};

/// The function gives way to one with its `kept` parameters and the `added` ones.
///
/// The other parameters must have no uses. Zero stands in for each value that is new or lost.
pub(super) fn change_signature(function: Func, result: Ty, kept: &[u32], added: &[Ty]) -> Func {
    let old = function.signature();
    let kept_types = kept.iter().map(|position| function.parameter(*position).ty());
    let parameters: Vec<Ty> = kept_types.chain(added.iter().copied()).collect();
    let signature = result.returned_by(&parameters, old.is_variadic());
    if signature == old {
        return function;
    }
    let mut calls: Vec<Inst> = Vec::new();
    for user in function.users().filter_map(Val::as_inst) {
        let is_call = user.callee() == Some(*function) && user.operator_type() == old;
        if is_call && user.opcode() != Opcode::LLVMCallBr && !calls.contains(&user) {
            calls.push(user);
        }
    }
    let (fixed, function) = (old.parameters().len(), function.change_signature(signature, kept));
    for call in calls {
        let given = call.call_arguments();
        let arguments = kept.iter().map(|position| given[*position as usize]);
        let arguments = arguments.chain(added.iter().map(|ty| ty.zero()));
        call_again(
            call,
            function,
            &arguments.chain(given[fixed..].iter().copied()).collect::<Vec<_>>(),
        );
    }
    if result != old.return_type() {
        let ends = function.blocks().filter_map(|block| block.terminator());
        for end in ends.filter(|end| end.opcode() == Opcode::LLVMRet).collect::<Vec<_>>() {
            put_in_place_of(end, zero_return(function));
        }
    }
    function
}

/// A `ret` that fits the function.
pub(super) fn zero_return(function: Func) -> Inst {
    let result = function.signature().return_type();
    function.context().new_ret((!result.is_void()).then(|| result.zero()))
}

/// Erases `old`. Its users get the new instruction if that has the same type, and otherwise zero.
pub(super) fn put_in_place_of(old: Inst, new: Inst) {
    new.insert(old.block().expect("the instruction is in a block"), Some(old));
    if let Some(location) = old.source_location() {
        new.set_source_location(location);
    }
    if !old.ty().is_void() {
        old.replace_uses_with(if new.ty() == old.ty() { *new } else { old.ty().zero() });
    }
    old.erase();
}

fn call_again(call: Inst, callee: Func, arguments: &[Val]) {
    let (signature, funclet) =
        (callee.signature(), CallSite::of(call).funclet().map(|pad| pad.inst()));
    let new = match call.opcode() {
        Opcode::LLVMInvoke => {
            callee.new_invoke(signature, arguments, funclet, call.successor(0), call.successor(1))
        }
        _ => callee.new_call(signature, arguments, funclet),
    };
    new.set_call_convention(callee.convention());
    put_in_place_of(call, new);
}
