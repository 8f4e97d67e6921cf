// Passes that each go wrong in one way.
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

using namespace llvm;

struct FaultyPass : PassInfoMixin<FaultyPass> {
  std::string Fault;

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    if (Fault == "fatal")
      report_fatal_error("the pass gives up");
    if (Fault == "segfault")
      *reinterpret_cast<volatile int *>(8) = 0;
    if (Fault == "error")
      F.getContext().emitError("the input is unsupported");
    if (Fault == "invalid")
      F.getEntryBlock().getTerminator()->eraseFromParent();
    // Not true of the last.
    return PreservedAnalyses::all();
  }
};

extern "C" PassPluginLibraryInfo llvmGetPassPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "faulty", "1", [](PassBuilder &Builder) {
            Builder.registerPipelineParsingCallback([](StringRef Name, FunctionPassManager &Passes,
                                                       ArrayRef<PassBuilder::PipelineElement>) {
              if (!Name.consume_front("faulty-"))
                return false;
              Passes.addPass(FaultyPass{{}, Name.str()});
              return true;
            });
          }};
}
