// escape_enumerator REPETITIONS FILE
//
// Adds entry and exit hooks as ThreadSanitizer does. As on our side, the module is read
// and verified before the clock starts.
#include "timing.h"

#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/IRReader/IRReader.h"
#include "llvm/Support/SourceMgr.h"
#include "llvm/Transforms/Utils/EscapeEnumerator.h"

using namespace llvm;

static void addHooks(Module &M) {
  LLVMContext &Context = M.getContext();
  AttributeList NoUnwind = AttributeList().addFnAttribute(Context, Attribute::NoUnwind);
  FunctionCallee Enter = M.getOrInsertFunction("enter", NoUnwind, Type::getVoidTy(Context));
  FunctionCallee Leave = M.getOrInsertFunction("leave", NoUnwind, Type::getVoidTy(Context));
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    IRBuilder<>(&F.getEntryBlock(), F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca())
        .CreateCall(Enter);
    EscapeEnumerator Exits(F);
    while (IRBuilder<> *AtExit = Exits.Next())
      AtExit->CreateCall(Leave);
  }
}

int main(int, char **Arguments) {
  long Repetitions = std::atol(Arguments[1]);
  Clock::duration Total{};
  // The first is a warm-up.
  for (long Done = -1; Done != Repetitions; ++Done) {
    LLVMContext Context;
    SMDiagnostic Error;
    std::unique_ptr<Module> M = parseIRFile(Arguments[2], Error, Context);
    require(M && !verifyModule(*M), "reading the module");
    // As `settle_heap` on our side.
    void *volatile Large = std::malloc(4096);
    std::free(Large);
    Clock::time_point Start = Clock::now();
    addHooks(*M);
    Total += Done < 0 ? Clock::duration{} : Clock::now() - Start;
  }
  report(Total, Repetitions);
}
