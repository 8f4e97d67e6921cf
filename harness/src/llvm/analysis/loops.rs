use super::DomTree;
use crate::llvm::{Block, Owned};

pointer_types! {
    /// An `llvm::LoopInfo`.
    pub struct LoopForest;
    /// An `llvm::Loop`.
    pub struct LoopNode;
}

shim! { DomTree:
    pub fn loops(self) -> Owned<LoopForest>;
}

shim! { LoopForest:
    pub fn innermost(self, block: Block) -> Option<LoopNode>;
    pub fn outermost(self) -> Vec<LoopNode>;
    /// It becomes the innermost loop of the blocks, of which the first is its header.
    pub fn add_loop(self, parent: Option<LoopNode>, blocks: &[Block]) -> LoopNode;
    /// Takes each outermost loop once.
    pub fn order_outermost(self, order: &[LoopNode]);
    fn delete(self);
}

shim! { LoopNode:
    pub fn header(self) -> Block;
    pub fn latch(self) -> Option<Block>;
    pub fn preheader(self) -> Option<Block>;
    /// The one block outside the loop that branches to its header.
    pub fn predecessor(self) -> Option<Block>;
    pub fn parent(self) -> Option<LoopNode>;
    pub fn children(self) -> Vec<LoopNode>;
    pub fn depth(self) -> u32;
    pub fn blocks(self) -> Vec<Block>;
    pub fn contains(self, block: Block) -> bool;
    pub fn is_simplified(self) -> bool;
    pub fn is_rotated(self) -> bool;
    pub fn is_lcssa(self, tree: DomTree) -> bool;
}

freed_by_delete!(LoopForest);
