// One test of a loop's ScalarEvolution, written as LLVM's own unit tests are.
#pragma once

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;

inline std::unique_ptr<Module> parseLoop(LLVMContext &Context) {
  SMDiagnostic Error;
  return parseAssemblyString(R"(
    define void @fill(ptr %a, i64 %n) {
    entry:
      %guard = icmp slt i64 0, %n
      br i1 %guard, label %body, label %end
    body:
      %i = phi i64 [ 0, %entry ], [ %next, %body ]
      %k = mul i64 %i, 3
      %p = getelementptr i64, ptr %a, i64 %k
      store i64 %i, ptr %p
      %next = add nsw i64 %i, 1
      %again = icmp slt i64 %next, %n
      br i1 %again, label %body, label %end
    end:
      ret void
    })",
                             Error, Context);
}

inline std::unique_ptr<Module> buildLoop(LLVMContext &Context) {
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

// The stride of %p, or zero if anything else is wrong.
inline int64_t checkedStride(Module &M) {
  if (verifyModule(M, &errs()))
    return 0;
  Function &F = *M.getFunction("fill");
  TargetLibraryInfoImpl Library(M.getTargetTriple());
  TargetLibraryInfo TLI(Library);
  AssumptionCache Assumptions(F);
  DominatorTree Dominators(F);
  LoopInfo Loops(Dominators);
  ScalarEvolution SE(F, TLI, Assumptions, Dominators, Loops);
  auto *P = cast<SCEVAddRecExpr>(SE.getSCEV(F.getValueSymbolTable()->lookup("p")));
  if (isa<SCEVCouldNotCompute>(SE.getBackedgeTakenCount(P->getLoop())))
    return 0;
  return cast<SCEVConstant>(P->getStepRecurrence(SE))->getAPInt().getSExtValue();
}
