// One test of a loop's ScalarEvolution, written as LLVM's own unit tests are.
#pragma once

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

inline std::unique_ptr<Module> parseLoop(LLVMContext &Context, const char *Factor) {
  std::string Text = R"(
    define void @fill(ptr %a, i64 %n) {
    entry:
      %guard = icmp slt i64 0, %n
      br i1 %guard, label %body, label %end
    body:
      %i = phi i64 [ 0, %entry ], [ %next, %body ]
      %k = mul i64 %i, )";
  Text.append(Factor).append(R"(
      %p = getelementptr i64, ptr %a, i64 %k
      store i64 %i, ptr %p
      %next = add nsw i64 %i, 1
      %again = icmp slt i64 %next, %n
      br i1 %again, label %body, label %end
    end:
      ret void
    })");
  SMDiagnostic Error;
  return parseAssemblyString(Text, Error, Context);
}

// The stride of %p, or zero if anything else is wrong.
inline int64_t checkedStride(Module &M) {
  if (verifyModule(M, &errs()))
    return 0;
  Function &F = *M.getFunction("fill");
  TargetLibraryInfoImpl Library(M.getTargetTriple());
  TargetLibraryInfo TLI(Library);
  AssumptionCache Assumptions(F);
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  ScalarEvolution SE(F, TLI, Assumptions, Dominators, Loops);
  auto *P = cast<SCEVAddRecExpr>(SE.getSCEV(F.getValueSymbolTable()->lookup("p")));
  if (isa<SCEVCouldNotCompute>(SE.getBackedgeTakenCount(P->getLoop())))
    return 0;
  return cast<SCEVConstant>(P->getStepRecurrence(SE))->getAPInt().getSExtValue();
}
