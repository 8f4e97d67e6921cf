#include "analyses.h"

using namespace llvm;

SHIM LoopInfo *irh_DomTree_loops(DominatorTree *Tree) { return new LoopInfo(*Tree); }
SHIM void irh_LoopForest_delete(LoopInfo *Loops) { delete Loops; }

SHIM const Loop *irh_LoopForest_innermost(LoopInfo *Loops, BasicBlock *Block) {
  return Loops->getLoopFor(Block);
}

SHIM rust::Vec<const Loop *> irh_LoopForest_outermost(LoopInfo *Loops) {
  return list<const Loop *>(*Loops);
}

SHIM const Loop *irh_LoopForest_add_loop(LoopInfo *Loops, const Loop *Parent,
                                         rust::Slice<BasicBlock *> Blocks) {
  Loop *L = Loops->AllocateLoop();
  Parent ? const_cast<Loop *>(Parent)->addChildLoop(L) : Loops->addTopLevelLoop(L);
  for (BasicBlock *Block : Blocks.ref())
    L->addBlockEntry(Block), Loops->changeLoopFor(Block, L);
  return L;
}

SHIM void irh_LoopForest_order_outermost(LoopInfo *Loops, rust::Slice<const Loop *> Order) {
  while (!Loops->empty())
    Loops->removeLoop(std::prev(Loops->end()));
  for (const Loop *L : Order.ref())
    Loops->addTopLevelLoop(const_cast<Loop *>(L));
}

SHIM BasicBlock *irh_LoopNode_header(const Loop *L) { return L->getHeader(); }
SHIM BasicBlock *irh_LoopNode_latch(const Loop *L) { return L->getLoopLatch(); }
SHIM BasicBlock *irh_LoopNode_preheader(const Loop *L) { return L->getLoopPreheader(); }
SHIM BasicBlock *irh_LoopNode_predecessor(const Loop *L) { return L->getLoopPredecessor(); }
SHIM const Loop *irh_LoopNode_parent(const Loop *L) { return L->getParentLoop(); }
SHIM uint32_t irh_LoopNode_depth(const Loop *L) { return L->getLoopDepth(); }
SHIM bool irh_LoopNode_contains(const Loop *L, BasicBlock *Block) { return L->contains(Block); }
SHIM bool irh_LoopNode_is_simplified(const Loop *L) { return L->isLoopSimplifyForm(); }
SHIM bool irh_LoopNode_is_rotated(const Loop *L) { return L->isRotatedForm(); }
SHIM bool irh_LoopNode_is_lcssa(const Loop *L, DominatorTree *Tree) {
  return L->isLCSSAForm(*Tree);
}

SHIM rust::Vec<const Loop *> irh_LoopNode_children(const Loop *L) {
  return list<const Loop *>(L->getSubLoops());
}

SHIM rust::Vec<BasicBlock *> irh_LoopNode_blocks(const Loop *L) {
  return list<BasicBlock *>(L->blocks());
}
