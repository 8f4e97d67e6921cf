// An out-of-tree pass that turns a multiplication by a power of two into a shift.
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Passes/PassBuilder.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

using namespace llvm;

struct MulToShiftPass : PassInfoMixin<MulToShiftPass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    auto &Remarks = Analyses.getResult<OptimizationRemarkEmitterAnalysis>(F);
    bool Changed = false;
    for (Instruction &Product : make_early_inc_range(instructions(F))) {
      if (Product.getOpcode() != Instruction::Mul)
        continue;
      auto *Factor = dyn_cast<ConstantInt>(Product.getOperand(1));
      if (!Factor || !Factor->getValue().isPowerOf2()) {
        OptimizationRemarkMissed Remark("mul-to-shift", "NoPowerOfTwo", &Product);
        Remark << "the factor is no power of two";
        Remarks.emit(Remark);
        continue;
      }
      Value *Shift =
          IRBuilder<>(&Product).CreateShl(Product.getOperand(0), Factor->getValue().logBase2());
      Shift->takeName(&Product);
      Product.replaceAllUsesWith(Shift);
      Product.eraseFromParent();
      Changed = true;
    }
    return Changed ? PreservedAnalyses::none() : PreservedAnalyses::all();
  }
};

static bool parsePass(StringRef Name, FunctionPassManager &Passes,
                      ArrayRef<PassBuilder::PipelineElement>) {
  if (Name == "mul-to-shift")
    Passes.addPass(MulToShiftPass());
  return Name == "mul-to-shift";
}

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "mul-to-shift", "1",
          [](PassBuilder &Builder) { Builder.registerPipelineParsingCallback(parsePass); }};
}
