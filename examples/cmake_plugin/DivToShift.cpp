// Turns a division by a power of two into a shift, where the two round alike.
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Passes/PassBuilder.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

using namespace llvm;
using namespace llvm::PatternMatch;

static Value *shiftFor(Instruction &Division) {
  Value *Dividend;
  const APInt *Divisor;
  if (!match(&Division, m_IDiv(m_Value(Dividend), m_Power2(Divisor))))
    return nullptr;
  IRBuilder<> Builder(&Division);
  if (Division.getOpcode() == Instruction::UDiv)
    return Builder.CreateLShr(Dividend, Divisor->logBase2(), "", Division.isExact());
  // Drop either condition, and `ctest` shows an input on which the shift is wrong.
  if (Division.isExact() && !Divisor->isNegative())
    return Builder.CreateAShr(Dividend, Divisor->logBase2(), "", /*isExact=*/true);
  return nullptr;
}

struct DivToShiftPass : PassInfoMixin<DivToShiftPass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    PreservedAnalyses Preserved = PreservedAnalyses::all();
    for (Instruction &Division : make_early_inc_range(instructions(F))) {
      if (Value *Shift = shiftFor(Division)) {
        Division.replaceAllUsesWith(Shift);
        Division.eraseFromParent();
        Preserved = PreservedAnalyses::none();
      }
    }
    return Preserved;
  }
};

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "DivToShift", "1", [](PassBuilder &Builder) {
            Builder.registerPipelineParsingCallback(
                [](StringRef Name, FunctionPassManager &Passes, auto) {
                  if (Name != "div-to-shift")
                    return false;
                  Passes.addPass(DivToShiftPass());
                  return true;
                });
          }};
}
