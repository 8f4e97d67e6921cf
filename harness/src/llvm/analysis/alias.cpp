#include "analyses.h"

#include "llvm/Analysis/BasicAliasAnalysis.h"
#include "llvm/Analysis/ScopedNoAliasAA.h"
#include "llvm/Analysis/TypeBasedAliasAnalysis.h"
#include "llvm/IR/Module.h"

using namespace llvm;

// The function-level part of `opt`'s default stack.
struct AliasStack {
  BasicAAResult Basic;
  ScopedNoAliasAAResult Scoped;
#if LLVM_AT_LEAST(20)
  TypeBasedAAResult Typed{/*UsingTypeSanitizer=*/false};
#else
  TypeBasedAAResult Typed;
#endif
  AAResults All;

  AliasStack(Facts &Known, Function &F, DominatorTree *Tree)
      : Basic(F.getParent()->getDataLayout(), F, Known.Library, Known.Assumptions, Tree),
        All(Known.Library) {
    All.addAAResult(Basic), All.addAAResult(Scoped), All.addAAResult(Typed);
  }
};

namespace rust {
using Address = void *;
using AliasStack = ::AliasStack *;
using Extent = MemoryLocation *;
} // namespace rust

SHIM AliasStack *irh_Facts_alias_stack(Facts *Known, Function *F, DominatorTree *Tree) {
  return new AliasStack(*Known, *F, Tree);
}

SHIM rust::Address irh_AliasStack_address(AliasStack *Stack) { return &Stack->All; }
SHIM void irh_AliasStack_delete(AliasStack *Stack) { delete Stack; }

SHIM uint32_t irh_AliasStack_alias(AliasStack *Stack, MemoryLocation *A, MemoryLocation *B) {
  return AliasResult::Kind(Stack->All.alias(*A, *B));
}

SHIM uint32_t irh_AliasStack_mod_ref(AliasStack *Stack, Instruction *I, MemoryLocation *Extent) {
  return uint32_t(Stack->All.getModRefInfo(I, *Extent));
}

SHIM MemoryLocation *irh_Val_extent_around(Value *Pointer) {
  return new MemoryLocation(MemoryLocation::getBeforeOrAfter(Pointer));
}

SHIM MemoryLocation *irh_Val_extent_of_size(Value *Pointer, uint64_t Bytes) {
  return new MemoryLocation(Pointer, LocationSize::precise(Bytes));
}

SHIM MemoryLocation *irh_Inst_accessed_extent(Instruction *I) {
  auto Extent = MemoryLocation::getOrNone(I);
  return Extent ? new MemoryLocation(*Extent) : nullptr;
}

SHIM void irh_Extent_delete(MemoryLocation *Extent) { delete Extent; }
