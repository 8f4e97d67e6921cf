// Its class has the name of another plugin's.
#include "llvm/Passes/PassBuilder.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

using namespace llvm;

struct FaultyPass : PassInfoMixin<FaultyPass> {
  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    F.setName("twin");
    return PreservedAnalyses::none();
  }
};

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "twin", "1", [](PassBuilder &Builder) {
            Builder.registerPipelineParsingCallback([](StringRef Name, FunctionPassManager &Passes,
                                                       ArrayRef<PassBuilder::PipelineElement>) {
              if (Name == "twin")
                Passes.addPass(FaultyPass());
              return Name == "twin";
            });
          }};
}
