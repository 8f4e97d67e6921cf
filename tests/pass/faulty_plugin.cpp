// Passes that each go wrong in one way.
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#if __has_include("llvm/Plugins/PassPlugin.h")
#include "llvm/Plugins/PassPlugin.h"
#else
#include "llvm/Passes/PassPlugin.h"
#endif

#include <csignal>
#include <unistd.h>

using namespace llvm;

static cl::opt<int> Level("faulty-level");

static int recurse(int Depth) { return Depth < 0 ? 0 : recurse(Depth + 1) + 1; }

static void wreckHeap() {
  char *Blocks[64];
  for (char *&Block : Blocks)
    Block = static_cast<char *>(malloc(3000));
  for (char *Block : Blocks)
    memset(Block, 0xa5, 3100);
  for (char *Block : Blocks)
    free(Block);
  abort();
}

struct FaultyPass : PassInfoMixin<FaultyPass> {
  std::string Fault;

  PreservedAnalyses run(Function &F, FunctionAnalysisManager &) {
    if (Fault == "fatal")
      report_fatal_error("the pass gives up");
    if (Fault == "segfault")
      *reinterpret_cast<volatile int *>(8) = 0;
    if (Fault == "error")
      F.getContext().emitError("the input is unsupported");
    if (Fault == "exit")
      exit(0);
    if (Fault == "_exit")
      _exit(0);
    if (Fault == "kill")
      raise(SIGKILL);
    if (Fault == "recurse")
      recurse(0);
    if (Fault == "heap")
      wreckHeap();
    if (Fault == "print") {
      outs() << "FROM LLVM\n";
      printf("FROM C\n");
      errs() << "FROM ERRS\n";
      raise(SIGKILL);
    }
    for (volatile bool Hangs = Fault == "hang"; Hangs;) {
    }
    static int Runs;
    if (Fault == "count")
      F.setName("run" + Twine(++Runs) + "_level" + Twine(Level));
    if (Fault == "stale")
      F.getEntryBlock().splitBasicBlock(F.getEntryBlock().getTerminator());
    if (Fault == "invalid")
      F.getEntryBlock().getTerminator()->eraseFromParent();
    // Not true of the last three.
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
