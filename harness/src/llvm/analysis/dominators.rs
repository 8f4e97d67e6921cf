use crate::llvm::{Block, Func, Inst, Owned};

pointer_types! {
    /// An `llvm::DominatorTree`.
    pub struct DomTree;
    /// An `llvm::PostDominatorTree`.
    pub struct PostDomTree;
    struct TreeNode;
}

shim! { Func:
    pub fn dom_tree(self) -> Owned<DomTree>;
    pub fn post_dom_tree(self) -> Owned<PostDomTree>;
}

shim! { DomTree:
    pub fn recalculate(self, function: Func);
    pub fn dominates(self, above: Block, below: Block) -> bool;
    fn node(self, block: Block) -> Option<TreeNode>;
    fn nearest_common(self, first: Block, second: Block) -> Option<Block>;
    fn delete(self);
}

shim! { PostDomTree:
    pub fn recalculate(self, function: Func);
    fn dominates(self, above: Block, below: Block) -> bool;
    fn node(self, block: Block) -> Option<TreeNode>;
    fn nearest_common(self, first: Block, second: Block) -> Option<Block>;
    fn delete(self);
}

shim! { TreeNode:
    fn block(self) -> Option<Block>;
    fn parent(self) -> Option<TreeNode>;
    fn children(self) -> Vec<TreeNode>;
}

shim! { Inst:
    /// Of two instructions of one block.
    pub fn is_earlier_than(self, other: Inst) -> bool;
}

freed_by_delete!(DomTree, PostDomTree);

/// Either tree. Its methods take blocks of its own function.
#[derive(Clone, Copy)]
pub enum Tree {
    Forward(DomTree),
    Backward(PostDomTree),
}

impl Tree {
    pub fn contains(self, block: Block) -> bool {
        self.node(block).is_some()
    }

    pub fn dominates(self, above: Block, below: Block) -> bool {
        match self {
            Tree::Forward(tree) => tree.dominates(above, below),
            Tree::Backward(tree) => tree.dominates(above, below),
        }
    }

    pub fn parent(self, block: Block) -> Option<Block> {
        self.node(block)?.parent()?.block()
    }

    pub fn children(self, block: Block) -> Vec<Block> {
        let children = self.node(block).into_iter().flat_map(TreeNode::children);
        children.filter_map(TreeNode::block).collect()
    }

    pub fn nearest_common(self, first: Block, second: Block) -> Option<Block> {
        match self {
            _ if !self.contains(first) || !self.contains(second) => None,
            Tree::Forward(tree) => tree.nearest_common(first, second),
            Tree::Backward(tree) => tree.nearest_common(first, second),
        }
    }

    fn node(self, block: Block) -> Option<TreeNode> {
        match self {
            Tree::Forward(tree) => tree.node(block),
            Tree::Backward(tree) => tree.node(block),
        }
    }
}
