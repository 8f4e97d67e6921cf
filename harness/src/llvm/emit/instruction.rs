//! One constructor for each instruction. The operands have the kinds that LLVM's manual asks for.

use super::{Ordering, Predicate};
use crate::llvm::sys::core::*;
use crate::llvm::{Block, Ctx, Inst, Mod, Opcode, Ty, Val};

shim! { Val:
    pub fn new_binary(self, opcode: Opcode, right: Val) -> Inst;
    pub fn new_compare(self, predicate: Predicate, right: Val) -> Inst;
    pub fn new_cast(self, opcode: Opcode, to: Ty) -> Inst;
    pub fn new_fneg(self) -> Inst;
    pub fn new_freeze(self) -> Inst;
    pub fn new_va_arg(self, ty: Ty) -> Inst;
    pub fn new_select(self, yes: Val, no: Val) -> Inst;
    pub fn new_extract_value(self, path: &[u32]) -> Inst;
    pub fn new_insert_value(self, part: Val, path: &[u32]) -> Inst;
    pub fn new_extract_element(self, index: Val) -> Inst;
    pub fn new_insert_element(self, element: Val, index: Val) -> Inst;
    pub fn can_shuffle(self, right: Val, mask: Val) -> bool;
    pub fn new_shuffle(self, right: Val, mask: Val) -> Inst;
    pub fn new_gep(self, ty: Ty, indices: &[Val]) -> Inst;
    /// `operation` comes from [`Ctx::rmw_operation`], and `alignment` is a power of two.
    pub fn new_rmw(self, operation: u32, value: Val, alignment: u64, ordering: Ordering) -> Inst;
    pub fn new_cmpxchg(self, expected: Val, new: Val, alignment: u64, success: Ordering, failure: Ordering) -> Inst;
    pub fn new_call(self, signature: Ty, arguments: &[Val], funclet: Option<Inst>) -> Inst;
    pub fn new_invoke(self, signature: Ty, arguments: &[Val], funclet: Option<Inst>, normal: Block, pad: Block) -> Inst;
    pub fn new_cond_br(self, yes: Block, no: Block) -> Inst;
    pub fn new_switch(self, default: Block) -> Inst;
    pub fn new_indirect_br(self) -> Inst;
    pub fn new_resume(self) -> Inst;
    /// Of a value that is not `void`.
    pub fn set_name_with_suffix(self, name: &str, suffix: &str);
}

shim! { Mod:
    pub fn new_alloca(self, ty: Ty, count: Option<Val>) -> Inst;
    pub fn new_load(self, ty: Ty, address: Val) -> Inst;
    pub fn new_store(self, value: Val, address: Val) -> Inst;
    /// The bytes that a store of a sized type writes.
    pub fn size_of(self, ty: Ty) -> u64;
}

shim! { Ty:
    pub fn new_phi(self) -> Inst;
    pub fn new_landing_pad(self) -> Inst;
}

shim! { Ctx:
    pub fn new_ret(self, value: Option<Val>) -> Inst;
    pub fn new_unreachable(self) -> Inst;
    pub fn new_fence(self, ordering: Ordering) -> Inst;
    pub fn new_catch_switch(self, parent: Option<Inst>, unwind: Option<Block>) -> Inst;
    pub fn new_cleanup_pad(self, parent: Option<Inst>) -> Inst;
    fn rmw_operation_name(self, operation: u32) -> Option<String>;
}

shim! { Block:
    pub fn new_br(self) -> Inst;
    /// The source of each edge into the block, newest first.
    pub fn incoming_edges(self) -> Vec<Block>;
    /// Of a block that is in a function.
    pub fn move_to_end(self);
}

shim! { Inst:
    /// Of a `catchswitch`.
    pub fn new_catch_pad(self, arguments: &[Val]) -> Inst;
    /// Of a `catchpad`.
    pub fn new_catch_ret(self, to: Block) -> Inst;
    /// Of a `cleanuppad`.
    pub fn new_cleanup_ret(self, unwind: Option<Block>) -> Inst;
    /// Of a phi.
    pub fn add_phi_edge(self, value: Val, from: Block);
}

c_api! { Inst:
    /// Of a `switch`; `value` is an integer constant.
    pub fn add_switch_case(self, value: Val, to: Block) = LLVMAddCase;
    /// Of an `indirectbr`.
    pub fn add_destination(self, to: Block) = LLVMAddDestination;
    /// Of a `landingpad`; `clause` is a constant, and an array for a filter.
    pub fn add_pad_clause(self, clause: Val) = LLVMAddClause;
    /// Of a `landingpad`.
    pub fn set_pad_cleanup(self, cleanup: bool) = LLVMSetCleanup;
    /// Of a `catchswitch`.
    pub fn add_catch_handler(self, handler: Block) = LLVMAddHandler;
    /// Of a call site.
    pub fn set_call_convention(self, convention: u32) = LLVMSetInstructionCallConv;
}

impl Ctx {
    /// The number of the `atomicrmw` operation that LLVM's text spells so.
    pub fn rmw_operation(self, name: &str) -> Option<u32> {
        let mut names = (0..).map_while(|operation| self.rmw_operation_name(operation));
        names.position(|known| known == name).map(|operation| operation as u32)
    }
}
