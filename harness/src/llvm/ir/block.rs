use std::iter::successors;

use super::{Func, Inst};
use crate::llvm::sys::core::*;

pointer_types! {
    /// An `llvm::BasicBlock`.
    pub(crate) struct Block;
}

c_api! { Block:
    pub fn parent(self) -> Option<Func> = LLVMGetBasicBlockParent;
    /// Of a block that is in a function.
    pub fn next(self) -> Option<Block> = LLVMGetNextBasicBlock;
    /// Of a block that is in a function.
    pub fn previous(self) -> Option<Block> = LLVMGetPreviousBasicBlock;
    pub fn first(self) -> Option<Inst> = LLVMGetFirstInstruction;
    pub fn last(self) -> Option<Inst> = LLVMGetLastInstruction;
    pub fn terminator(self) -> Option<Inst> = LLVMGetBasicBlockTerminator;
    /// Of a block that is in a function and has no uses.
    pub fn erase(self) = LLVMDeleteBasicBlock;
}

shim! { Block:
    /// Of a block that is in no function and has no uses.
    pub fn delete(self);
    /// Appends a `ret void`.
    pub fn append_return(self) -> Inst;
}

impl Block {
    /// The caller may erase the instruction that it was just given.
    pub fn instructions(self) -> impl Iterator<Item = Inst> {
        successors(self.first(), |inst| inst.next())
    }

    /// One item for each edge; none for an unfinished block.
    pub fn successors(self) -> impl Iterator<Item = Block> {
        let edges = |end: Inst| (0..end.successor_count()).map(move |index| end.successor(index));
        self.terminator().into_iter().flat_map(edges)
    }

    /// One item for each edge.
    pub fn predecessors(self) -> impl Iterator<Item = Block> {
        self.users().filter_map(|user| user.as_inst()?.block())
    }
}
