// unit_test REPETITIONS parse|build
#include "loop_test.h"
#include "timing.h"

#include "llvm/IR/IRBuilder.h"

static std::unique_ptr<Module> buildLoop(LLVMContext &Context) {
  auto M = std::make_unique<Module>("test", Context);
  IRBuilder<> B(Context);
  auto *Signature = FunctionType::get(B.getVoidTy(), {B.getPtrTy(), B.getInt64Ty()}, false);
  Function *F = Function::Create(Signature, Function::ExternalLinkage, "fill", *M);
  Value *A = F->getArg(0), *N = F->getArg(1);
  A->setName("a");
  N->setName("n");
  BasicBlock *Entry = BasicBlock::Create(Context, "entry", F);
  BasicBlock *Body = BasicBlock::Create(Context, "body", F);
  BasicBlock *End = BasicBlock::Create(Context, "end", F);
  B.SetInsertPoint(Entry);
  B.CreateCondBr(B.CreateICmpSLT(B.getInt64(0), N, "guard"), Body, End);
  B.SetInsertPoint(Body);
  PHINode *I = B.CreatePHI(B.getInt64Ty(), 2, "i");
  B.CreateStore(I, B.CreateGEP(B.getInt64Ty(), A, B.CreateMul(I, B.getInt64(3), "k"), "p"));
  Value *Next = B.CreateNSWAdd(I, B.getInt64(1), "next");
  B.CreateCondBr(B.CreateICmpSLT(Next, N, "again"), Body, End);
  I->addIncoming(B.getInt64(0), Entry);
  I->addIncoming(Next, Body);
  B.SetInsertPoint(End);
  B.CreateRetVoid();
  return M;
}

int main(int, char **Arguments) {
  bool Parses = StringRef(Arguments[2]) == "parse";
  measure(std::atol(Arguments[1]), [&] {
    LLVMContext Context;
    auto M = Parses ? parseLoop(Context, "3") : buildLoop(Context);
    require(checkedStride(*M) == 24, "the stride");
  });
}
