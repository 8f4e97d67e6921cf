//! What may not come before the entry hook or after the exit hook.

use crate::llvm::eh::{CallSite, Intrinsic};
use crate::llvm::{Inst, Opcode, Val};

/// What code generation makes of `resume`.
const RESUMERS: [&str; 3] = ["_Unwind_Resume", "_Unwind_SjLj_Resume", "__cxa_end_cleanup"];

/// Whether a hook could tell on which side of it the instruction ran.
///
/// That holds for a call, and for an access to memory that is neither the function's own nor constant.
pub fn is_work(inst: Inst, is_after_exit: bool) -> bool {
    if !inst.is_call_site() {
        return inst.touches_memory() && !is_funclet_marker(inst) && accesses_outside(inst);
    }
    let call = CallSite::of(inst);
    if is_after_exit && gives_up_frame(call) {
        return false;
    }
    match call.intrinsic() {
        None | Some(Intrinsic::Throwing | Intrinsic::Deoptimize) => true,
        Some(Intrinsic::Other) => {
            call.is_noreturn() || inst.touches_memory() && accesses_outside(inst)
        }
        Some(_) => false,
    }
}

/// LLVM says that these touch memory, to keep accesses from moving across them.
fn is_funclet_marker(inst: Inst) -> bool {
    matches!(inst.opcode(), Opcode::LLVMCatchPad | Opcode::LLVMCatchRet)
}

fn accesses_outside(inst: Inst) -> bool {
    let is_shared = |address: Val| address.ty().lane_type().is_ptr() && !is_private(address);
    match inst.opcode() {
        Opcode::LLVMFence => true,
        Opcode::LLVMStore => is_shared(inst.operand(1)),
        Opcode::LLVMCall | Opcode::LLVMInvoke => {
            inst.operands().filter(|operand| *operand != inst.called_operand()).any(is_shared)
        }
        _ => is_shared(inst.operand(0)),
    }
}

fn is_private(address: Val) -> bool {
    address.pointees().into_iter().all(|object| match object.as_inst() {
        Some(inst) => inst.opcode() == Opcode::LLVMAlloca,
        None => object.is_own_copy() || object.is_global_variable() && object.is_read_only(),
    })
}

/// A call that takes the function's place, so that no hook could follow it.
fn gives_up_frame(call: CallSite) -> bool {
    let inst = call.inst();
    let returns_next = || inst.next().is_some_and(|next| next.opcode() == Opcode::LLVMRet);
    inst.opcode() == Opcode::LLVMCall
        && (call.is_musttail()
            || call.intrinsic() == Some(Intrinsic::Deoptimize)
            || call.caller().is_some_and(|caller| call.is_promised_tail(caller)) && returns_next()
            || RESUMERS.contains(&&*call.target().name()))
}
