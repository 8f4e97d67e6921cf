// Passes that keep what a function does, and break another promise. `careful-NAME` keeps it.
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/MemorySSAUpdater.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

using namespace llvm;

struct CarelessPass : PassInfoMixin<CarelessPass> {
  std::string Rewrite;
  bool IsCareful;

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &Analyses) {
    auto Named = [&](StringRef Name) {
      return cast<Instruction>(F.getValueSymbolTable()->lookup(Name));
    };
    Instruction *Next = Named("next"), *Sum = Named("sum");
    Instruction *Store = cast<Instruction>(Sum->user_back());
    PreservedAnalyses Kept;

    if (Rewrite == "dominators") {
      // It never asks for the tree.
      SplitBlock(Next->getParent(), Next);
      if (!IsCareful)
        Kept.preserveSet<CFGAnalyses>();
    } else if (Rewrite == "loops") {
      auto &Tree = Analyses.getResult<DominatorTreeAnalysis>(F);
      auto &Loops = Analyses.getResult<LoopAnalysis>(F);
      SplitBlock(Next->getParent(), Next, &Tree, IsCareful ? &Loops : nullptr);
      Kept.preserve<DominatorTreeAnalysis>();
      Kept.preserve<LoopAnalysis>();
    } else if (Rewrite == "evolution") {
      // `(start + 1) + 1` becomes `(start + 2) + 0`.
      Instruction *First = Named("first"), *Last = Named("last");
      if (IsCareful)
        Analyses.getResult<ScalarEvolutionAnalysis>(F).forgetValue(First);
      First->setOperand(1, ConstantInt::get(First->getType(), 2));
      Last->setOperand(1, ConstantInt::get(Last->getType(), 0));
      Kept.preserveSet<CFGAnalyses>();
      Kept.preserve<ScalarEvolutionAnalysis>();
    } else if (Rewrite == "memory") {
      MemorySSA &Form = Analyses.getResult<MemorySSAAnalysis>(F).getMSSA();
      Instruction *Again = Store->clone();
      Again->insertAfter(Store);
      if (IsCareful) {
        MemorySSAUpdater Updater(&Form);
        auto *Access = Updater.createMemoryAccessAfter(Again, nullptr, Form.getMemoryAccess(Store));
        Updater.insertDef(cast<MemoryDef>(Access), /*RenameUses=*/true);
      }
      Kept.preserveSet<CFGAnalyses>();
      Kept.preserve<MemorySSAAnalysis>();
    } else if (Rewrite == "claim") {
      cast<BinaryOperator>(Sum)->swapOperands();
      return IsCareful ? Kept : PreservedAnalyses::all();
    } else if (Rewrite == "order") {
      SmallVector<Instruction *> Values;
      for (Instruction &I : *Sum->getParent())
        if (I.getType()->isIntegerTy())
          Values.push_back(&I);
      if (!IsCareful)
        llvm::sort(Values);
      for (Instruction *I : Values)
        IRBuilder<>(Sum->getParent()->getTerminator()).CreateFreeze(I);
    } else if (Rewrite == "count") {
      // A counter that outlives the run is no fault.
      static int Runs;
      Sum->setName("sum." + Twine(Runs++));
      outs() << "counted\n";
    } else if (Rewrite == "debug") {
      if (IsCareful || !F.getSubprogram())
        cast<BinaryOperator>(Sum)->swapOperands();
    } else if (Rewrite == "location" || Rewrite == "leak") {
      Instruction *Copy = Sum->clone();
      Copy->insertAfter(Sum);
      Sum->replaceAllUsesWith(Copy);
      if (!IsCareful && Rewrite == "location")
        Copy->setDebugLoc(DebugLoc());
      Sum->dropAllReferences();
      Sum->removeFromParent();
      if (IsCareful || Rewrite != "leak")
        Sum->deleteValue();
    } else if (Rewrite == "hoist") {
      Instruction *First = Named("first"), *Copy = First->clone();
      Copy->insertAfter(Named("start"));
      Copy->dropLocation();
      First->replaceAllUsesWith(Copy);
      First->eraseFromParent();
    } else if (Rewrite == "variable") {
      auto *Test = cast<ICmpInst>(Named("more"));
      auto *Branch = cast<BranchInst>(Test->user_back());
      if (IsCareful) {
        Test = cast<ICmpInst>(Test->clone());
        Test->insertAfter(Named("more"));
        Branch->setCondition(Test);
      }
      Test->setPredicate(Test->getInversePredicate());
      Branch->swapSuccessors();
    }
    return Kept;
  }
};

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  auto Parse = [](StringRef Name, FunctionPassManager &Passes,
                  ArrayRef<PassBuilder::PipelineElement>) {
    bool IsCareful = Name.consume_front("careful-");
    if (!IsCareful && !Name.consume_front("careless-"))
      return false;
    Passes.addPass(CarelessPass{{}, Name.str(), IsCareful});
    return true;
  };
  static auto *Callback = +Parse;
  return {LLVM_PLUGIN_API_VERSION, "careless", "1",
          [](PassBuilder &Builder) { Builder.registerPipelineParsingCallback(Callback); }};
}
