// A user's own analysis: what an expression adds in each iteration of a loop.
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"

using namespace llvm;

extern "C" const SCEV *stride(ScalarEvolution *SE, LoopInfo *Loops, const SCEV *Address) {
  auto *Recurrence = dyn_cast<SCEVAddRecExpr>(Address);
  if (!Recurrence || Recurrence->getLoop() != *Loops->begin())
    return SE->getCouldNotCompute();
  return Recurrence->getStepRecurrence(*SE);
}
