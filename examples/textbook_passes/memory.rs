use ir_harness::prelude::*;

/// Neither volatile nor atomic.
pub fn is_plain(inst: &InstructionHandle) -> bool {
    !inst.is_volatile() && inst.ordering() == AtomicOrdering::NotAtomic
}

/// An atomic instruction counts, as it may let another thread's writes be seen.
pub fn may_write(inst: &InstructionHandle) -> bool {
    matches!(inst.opcode().as_str(), "store" | "call" | "invoke" | "callbr" | "va_arg" | "catchpad")
        || !is_plain(inst)
}
