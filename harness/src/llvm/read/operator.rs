use crate::llvm::sys::core::*;
use crate::llvm::{Block, Inst, Ty, Val};

shim! { Val:
    /// Of an instruction or a constant expression: its opcode, as LLVM's text spells it.
    pub fn operator_name(self) -> String;
    /// Of an instruction or a constant expression. The bits are those of `interpret::Flags`.
    pub fn operator_flags(self) -> u32;
    /// Of a comparison: its number in `CmpInst::Predicate`.
    pub fn predicate_number(self) -> u32;
    /// What an `alloca` allocates, a `getelementptr` indexes, or a call site takes its callee for.
    pub fn operator_type(self) -> Ty;
}

c_api! { Inst:
    /// Of a call site.
    pub fn argument_count(self) -> u32 = LLVMGetNumArgOperands;
    /// Of a call site.
    pub fn call_convention(self) -> u32 = LLVMGetInstructionCallConv;
    /// Of a phi; `edge` is below `operand_count`.
    pub fn incoming_block(self, edge: u32) -> Block = LLVMGetIncomingBlock;
    /// Of a `landingpad`.
    pub fn is_cleanup_pad(self) -> bool = LLVMIsCleanup;
}

shim! { Inst:
    /// Of an `alloca`, a `load`, a `store`, an `atomicrmw` or a `cmpxchg`.
    pub fn access_alignment(self) -> u64;
    /// Its number in `AtomicOrdering`, which is zero for an instruction that is not atomic.
    pub fn ordering_number(self) -> u32;
    /// Of an `atomicrmw`.
    pub fn update_name(self) -> String;
    /// How many indices an `extractvalue` or `insertvalue` has, or lanes a shuffle's mask.
    pub fn immediate_count(self) -> u32;
    /// One of those. A poison lane is negative.
    pub fn immediate(self, index: u32) -> i64;
    /// Of a call site.
    pub fn bundle_count(self) -> u32;
    /// `index` is below `bundle_count`.
    pub fn bundle_tag(self, index: u32) -> String;
    /// How many operands the bundle has. They follow the arguments, bundle by bundle.
    pub fn bundle_size(self, index: u32) -> u32;
}
