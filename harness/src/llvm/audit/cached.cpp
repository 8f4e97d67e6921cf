#include "shim.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/StructuralHash.h"

using namespace llvm;

namespace rust {
using Access = MemoryAccess *;
using CachedAnalyses = FunctionAnalysisManager *;
using MemorySsa = MemorySSA *;
} // namespace rust

// A stale analysis names blocks that have been freed, so these read no block that they get from it.
template <bool IsPost>
static rust::Vec<Value *> pairsOf(DominatorTreeBase<BasicBlock, IsPost> *Tree, Function *F) {
  SmallVector<Value *, 64> Pairs;
  if (!Tree)
    return list<Value *>(Pairs);
  auto Named = [&](DomTreeNode *Node) -> Value * {
    return Node && Node->getBlock() ? static_cast<Value *>(Node->getBlock()) : F;
  };
  for (SmallVector<DomTreeNode *> Pending{Tree->getRootNode()}; !Pending.empty();) {
    DomTreeNode *Node = Pending.pop_back_val();
    Pairs.append({Named(Node), Named(Node->getIDom())});
    Pending.append(Node->begin(), Node->end());
  }
  for (BasicBlock &Block : *F)
    Pairs.append({&Block, Named(Tree->getNode(&Block))});
  return list<Value *>(Pairs);
}

static rust::Vec<Value *> pairsOf(LoopInfo *Loops, Function *F) {
  SmallVector<Value *, 64> Pairs;
  if (!Loops)
    return list<Value *>(Pairs);
  auto Named = [&](Loop *L) -> Value * {
    return L && !L->getBlocks().empty() ? static_cast<Value *>(L->getHeader()) : F;
  };
  for (Loop *L : Loops->getLoopsInPreorder()) {
    Pairs.append({Named(L), Named(L->getParentLoop())});
    for (BasicBlock *Block : L->blocks())
      Pairs.append({Block, Named(L)});
  }
  for (BasicBlock &Block : *F)
    Pairs.append({&Block, Named(Loops->getLoopFor(&Block))});
  return list<Value *>(Pairs);
}

SHIM rust::Vec<Value *> irh_CachedAnalyses_relation(FunctionAnalysisManager *Cache, Function *F,
                                                    rust::Relation Which) {
  if (Which == rust::Relation::Dominators)
    return pairsOf<false>(Cache->getCachedResult<DominatorTreeAnalysis>(*F), F);
  if (Which == rust::Relation::PostDominators)
    return pairsOf<true>(Cache->getCachedResult<PostDominatorTreeAnalysis>(*F), F);
  return pairsOf(Cache->getCachedResult<LoopAnalysis>(*F), F);
}

SHIM rust::Vec<Value *> irh_Func_fresh_relation(Function *F, rust::Relation Which) {
  if (Which == rust::Relation::PostDominators) {
    PostDominatorTree Tree(*F);
    return pairsOf<true>(&Tree, F);
  }
  DominatorTree Tree(*F);
  if (Which == rust::Relation::Dominators)
    return pairsOf<false>(&Tree, F);
  LoopInfo Loops(Tree);
  return pairsOf(&Loops, F);
}

SHIM uint64_t irh_Func_structural_hash(Function *F) { return StructuralHash(*F, true); }

SHIM void irh_CachedAnalyses_fill_evolution(FunctionAnalysisManager *Cache, Function *F) {
  auto &Evolution = Cache->getResult<ScalarEvolutionAnalysis>(*F);
  for (BasicBlock &Block : *F)
    for (Instruction &I : Block)
      if (Evolution.isSCEVable(I.getType()))
        Evolution.getSCEV(&I);
  for (Loop *L : Cache->getResult<LoopAnalysis>(*F).getLoopsInPreorder())
    Evolution.getBackedgeTakenCount(L);
}

SHIM void irh_CachedAnalyses_fill_others(FunctionAnalysisManager *Cache, Function *F) {
  Cache->getResult<PostDominatorTreeAnalysis>(*F);
  Cache->getResult<MemorySSAAnalysis>(*F).getMSSA().ensureOptimizedUses();
}

SHIM void irh_CachedAnalyses_verify_evolution(FunctionAnalysisManager *Cache, Function *F) {
  if (auto *Evolution = Cache->getCachedResult<ScalarEvolutionAnalysis>(*F))
    Evolution->verify();
}

SHIM MemorySSA *irh_CachedAnalyses_memory_ssa(FunctionAnalysisManager *Cache, Function *F) {
  auto *Result = Cache->getCachedResult<MemorySSAAnalysis>(*F);
  return Result ? &Result->getMSSA() : nullptr;
}

SHIM MemorySSA *irh_CachedAnalyses_fresh_memory_ssa(FunctionAnalysisManager *Cache, Function *F) {
  return new MemorySSA(*F, &Cache->getResult<AAManager>(*F),
                       &Cache->getResult<DominatorTreeAnalysis>(*F));
}

SHIM void irh_MemorySsa_delete(MemorySSA *Form) { delete Form; }
SHIM MemoryAccess *irh_MemorySsa_on_entry(MemorySSA *Form) { return Form->getLiveOnEntryDef(); }

SHIM MemoryAccess *irh_MemorySsa_phi_of(MemorySSA *Form, BasicBlock *Block) {
  return Form->getMemoryAccess(Block);
}

SHIM MemoryAccess *irh_MemorySsa_access_of(MemorySSA *Form, Instruction *I) {
  return Form->getMemoryAccess(I);
}

SHIM rust::Vec<MemoryAccess *> irh_MemorySsa_accesses_in(MemorySSA *Form, BasicBlock *Block) {
  SmallVector<MemoryAccess *> Accesses;
  if (auto *All = Form->getBlockAccesses(Block))
    for (const MemoryAccess &Access : *All)
      Accesses.push_back(const_cast<MemoryAccess *>(&Access));
  return list<MemoryAccess *>(Accesses);
}

SHIM bool irh_Access_is_definition(MemoryAccess *Access) { return isa<MemoryDef>(Access); }

SHIM MemoryAccess *irh_Access_defining(MemoryAccess *Access) {
  return cast<MemoryUseOrDef>(Access)->getDefiningAccess();
}

SHIM MemoryAccess *irh_Access_incoming_from(MemoryAccess *Access, BasicBlock *Block) {
  auto *Phi = cast<MemoryPhi>(Access);
  int Index = Phi->getBasicBlockIndex(Block);
  return Index < 0 ? nullptr : Phi->getIncomingValue(Index);
}
