// fuzz_mutate REPETITIONS BITCODE...
//
// What llvm-opt-fuzzer does for one input, less libFuzzer: its mutator reads, changes and writes a
// module of the corpus, and its target reads that and runs the pipeline.
#include "timing.h"

#include "llvm/FuzzMutate/IRMutator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

static void runPipeline(Module &M) {
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager Components;
  ModuleAnalysisManager Modules;
  PassBuilder Builder;
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(Components);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, Components, Modules);
  ModulePassManager Passes;
  cantFail(Builder.parsePassPipeline(Passes, "simplifycfg"));
  Passes.run(M, Modules);
}

int main(int Count, char **Arguments) {
  std::vector<std::unique_ptr<MemoryBuffer>> Corpus;
  for (int Index = 2; Index != Count; ++Index)
    Corpus.push_back(std::move(*MemoryBuffer::getFile(Arguments[Index])));
  std::vector<std::unique_ptr<IRMutationStrategy>> Strategies;
  Strategies.push_back(std::make_unique<InjectorIRStrategy>(InjectorIRStrategy::getDefaultOps()));
  Strategies.push_back(std::make_unique<InstDeleterIRStrategy>());
  Strategies.push_back(std::make_unique<InstModificationIRStrategy>());
  IRMutator Mutator({Type::getInt1Ty, Type::getInt32Ty, Type::getInt64Ty}, std::move(Strategies));

  std::vector<uint8_t> Mutant(1 << 20);
  int Seed = 0;
  measure(std::atol(Arguments[1]), [&] {
    size_t Size;
    {
      StringRef Input = Corpus[++Seed % Corpus.size()]->getBuffer();
      LLVMContext Context;
      std::unique_ptr<Module> M = parseModule(Input.bytes_begin(), Input.size(), Context);
      Mutator.mutateModule(*M, Seed, Mutant.size());
      if (verifyModule(*M))
        return;
      Size = writeModule(*M, Mutant.data(), Mutant.size());
    }
    LLVMContext Context;
    std::unique_ptr<Module> M = parseAndVerify(Mutant.data(), Size, Context);
    require(M != nullptr, "reading a mutant");
    runPipeline(*M);
    require(!verifyModule(*M), "verifying the result");
  });
}
