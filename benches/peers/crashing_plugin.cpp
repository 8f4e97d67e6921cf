// A pass that crashes where an unsigned division takes the result of a subtraction.
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

using namespace llvm;

struct CrashingPass : PassInfoMixin<CrashingPass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    for (Instruction &I : instructions(F))
      if (I.getOpcode() == Instruction::UDiv)
        if (auto *Dividend = dyn_cast<Instruction>(I.getOperand(0)))
          if (Dividend->getOpcode() == Instruction::Sub)
            abort();
    return PreservedAnalyses::all();
  }
};

static bool parsePass(StringRef Name, FunctionPassManager &Passes,
                      ArrayRef<PassBuilder::PipelineElement>) {
  if (Name == "crashing")
    Passes.addPass(CrashingPass());
  return Name == "crashing";
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "crashing", "1",
          [](PassBuilder &Builder) { Builder.registerPipelineParsingCallback(parsePass); }};
}
