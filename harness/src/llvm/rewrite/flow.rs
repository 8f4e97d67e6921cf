//! Changing the control flow of a finished function.

use crate::llvm::analysis::DomTree;
use crate::llvm::sys::core::*;
use crate::llvm::{Block, Func, Inst, Val};

c_api! { Inst:
    /// Of a terminator; `index` is below `successor_count`. The phis are left to the caller.
    pub fn redirect(self, index: u32, to: Block) = LLVMSetSuccessor;
}

c_api! { Block:
    /// Of two blocks of one function.
    pub fn move_before(self, next: Block) = LLVMMoveBasicBlockBefore;
}

shim! { Inst:
    /// Moves it and what follows to a new block, to which its old block jumps. Of no phi or pad.
    pub fn start_new_block(self) -> Block;
    /// Of a `switch`, given a successor other than 0. The last case takes the number of this one.
    pub fn remove_case(self, successor: u32);
    /// Of a `catchswitch`; `index` counts its handlers.
    pub fn remove_handler(self, index: u32);
    /// Adds the phis that bring operand `index` here from the end of `source`. Paths that do not
    /// pass through `source` bring `otherwise`.
    pub fn route_operand(self, index: u32, source: Block, otherwise: Val);
}

shim! { Block:
    /// Takes one edge from `predecessor` out of the phis.
    pub fn forget_edge_from(self, predecessor: Block);
    /// Its terminator, which unwinds to a pad, then unwinds to the caller.
    pub fn remove_unwind_edge(self);
    /// Does nothing unless the block has one predecessor, which leads nowhere else.
    pub fn merge_into_predecessor(self);
    /// Of a block that only jumps, and is not the entry. Does nothing if phis need it.
    pub fn bypass(self);
    /// Of a block that is not the entry, and that no other block leads to.
    pub fn erase_with_contents(self);
    /// An `asm goto` with no code, which falls through to this block or jumps to `other`.
    pub fn new_asm_goto(self, other: Block) -> Inst;
}

shim! { Func:
    pub fn erase_unreachable_blocks(self);
    pub fn remove_personality(self);
}

shim! { DomTree:
    /// Whether operand `index` of `user` is defined on every path to that use.
    pub fn covers_operand(self, user: Inst, index: u32) -> bool;
}
