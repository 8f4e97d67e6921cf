// It is in this folder because that parses these headers anyway.
#include "shim.h"

#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Passes/PassBuilder.h"

using namespace llvm;

namespace rust {
using CostModel = TargetTransformInfo *;
using Machine = TargetMachine *;
} // namespace rust

SHIM rust::CostModel irh_Func_cost_model(Function *F, rust::Machine Machine) {
  PassBuilder Builder(Machine);
  FunctionAnalysisManager Analyses;
  Builder.registerFunctionAnalyses(Analyses);
  return new TargetTransformInfo(std::move(Analyses.getResult<TargetIRAnalysis>(*F)));
}

SHIM void irh_CostModel_delete(rust::CostModel Model) { delete Model; }
