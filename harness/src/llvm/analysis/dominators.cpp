#include "analyses.h"

#include "llvm/Analysis/PostDominators.h"

using namespace llvm;

namespace rust {
using PostDomTree = PostDominatorTree *;
using TreeNode = DomTreeNode *;
} // namespace rust

SHIM rust::DomTree irh_Func_dom_tree(Function *F) { return new DominatorTree(*F); }
SHIM void irh_DomTree_recalculate(rust::DomTree Tree, Function *F) { Tree->recalculate(*F); }
SHIM void irh_DomTree_delete(rust::DomTree Tree) { delete Tree; }
SHIM DomTreeNode *irh_DomTree_node(rust::DomTree Tree, BasicBlock *B) { return Tree->getNode(B); }

SHIM bool irh_DomTree_dominates(rust::DomTree Tree, BasicBlock *A, BasicBlock *B) {
  return Tree->dominates(A, B);
}

SHIM BasicBlock *irh_DomTree_nearest_common(rust::DomTree Tree, BasicBlock *A, BasicBlock *B) {
  return Tree->findNearestCommonDominator(A, B);
}

SHIM rust::PostDomTree irh_Func_post_dom_tree(Function *F) { return new PostDominatorTree(*F); }

SHIM void irh_PostDomTree_recalculate(rust::PostDomTree Tree, Function *F) {
  Tree->recalculate(*F);
}

SHIM void irh_PostDomTree_delete(rust::PostDomTree Tree) { delete Tree; }

SHIM DomTreeNode *irh_PostDomTree_node(rust::PostDomTree Tree, BasicBlock *B) {
  return Tree->getNode(B);
}

SHIM bool irh_PostDomTree_dominates(rust::PostDomTree Tree, BasicBlock *A, BasicBlock *B) {
  return Tree->dominates(A, B);
}

SHIM BasicBlock *irh_PostDomTree_nearest_common(rust::PostDomTree Tree, BasicBlock *A,
                                                BasicBlock *B) {
  return Tree->findNearestCommonDominator(A, B);
}

SHIM BasicBlock *irh_TreeNode_block(DomTreeNode *Node) { return Node->getBlock(); }
SHIM DomTreeNode *irh_TreeNode_parent(DomTreeNode *Node) { return Node->getIDom(); }

SHIM rust::Vec<DomTreeNode *> irh_TreeNode_children(DomTreeNode *Node) {
  return list<DomTreeNode *>(Node->children());
}

SHIM bool irh_Inst_is_earlier_than(Instruction *A, Instruction *B) { return A->comesBefore(B); }
