// It is in this folder because that parses these headers anyway.
#include "shim.h"

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

// The order of the members is the one that their destructors need.
struct AliasStack {
  PassBuilder Builder;
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  AAResults *All;

  AliasStack(Function &F, TargetMachine *Machine) : Builder(Machine) {
    Builder.registerFunctionAnalyses(Functions);
    Builder.registerModuleAnalyses(Modules);
    Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
    All = &Functions.getResult<AAManager>(F);
  }
};

namespace rust {
using Address = void *;
using AliasStack = ::AliasStack *;
using Extent = MemoryLocation *;
using Machine = TargetMachine *;
} // namespace rust

SHIM AliasStack *irh_Func_alias_stack(Function *F, TargetMachine *Machine) {
  return new AliasStack(*F, Machine);
}

SHIM void irh_AliasStack_follow_growth(AliasStack *Stack, Function *F) {
  Stack->Functions.getResult<DominatorTreeAnalysis>(*F).recalculate(*F);
  Stack->Functions.getResult<AssumptionAnalysis>(*F).clear();
}

SHIM rust::Address irh_AliasStack_address(AliasStack *Stack) { return Stack->All; }
SHIM void irh_AliasStack_delete(AliasStack *Stack) { delete Stack; }

SHIM uint32_t irh_AliasStack_alias(AliasStack *Stack, MemoryLocation *A, MemoryLocation *B) {
  return AliasResult::Kind(Stack->All->alias(*A, *B));
}

SHIM uint32_t irh_AliasStack_mod_ref(AliasStack *Stack, Instruction *I, MemoryLocation *Extent) {
  return uint32_t(Stack->All->getModRefInfo(I, *Extent));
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
