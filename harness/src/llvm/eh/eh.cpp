#include "shim.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/EHPersonalities.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace rust {
using CallSite = CallBase *;
using LandingPad = LandingPadInst *;
using PhiNode = PHINode *;
using ScopePad = Instruction *;
// As in function.rs.
enum class Personality : u32 { Other, GnuC, GnuCxx, Rust, MsvcCxx, MsvcSeh, CoreClr, Wasm };
enum class Platform : u32 { Other, Msvc, GnuOnSeh, SetJump, Wasm, Ps5, Aix, Zos };
} // namespace rust

SHIM Value *irh_Val_behind_aliases(Value *V) {
  return isa<Function>(V) ? V : V->stripPointerCastsAndAliases();
}

SHIM Value *irh_CallSite_target(CallBase *Call) {
  return irh_Val_behind_aliases(Call->getCalledOperand());
}

SHIM bool irh_CallSite_is_nounwind(CallBase *Call) { return Call->doesNotThrow(); }
SHIM bool irh_CallSite_is_noreturn(CallBase *Call) { return Call->doesNotReturn(); }

SHIM Instruction *irh_CallSite_funclet(CallBase *Call) {
  auto Bundle = Call->getOperandBundle(LLVMContext::OB_funclet);
  return Bundle ? cast<Instruction>(Bundle->Inputs[0]) : nullptr;
}

SHIM Function *irh_CallSite_called_intrinsic(CallBase *Call) {
  auto *Callee = dyn_cast<Function>(Call->getCalledOperand());
  return Callee && Callee->isIntrinsic() ? Callee : nullptr;
}

SHIM void irh_CallSite_mark_as_hook_call(CallBase *Call) {
  if (!Call->doesNotThrow())
    Call->setDoesNotThrow();
  if (Call->getFunction()->hasFnAttribute(Attribute::StrictFP))
    Call->addFnAttr(Attribute::StrictFP);
}

SHIM void irh_CallSite_forget_memory_effects(CallBase *Call) {
  Call->removeFnAttr(Attribute::Memory);
  Call->removeFnAttr(Attribute::Speculatable);
}

SHIM void irh_Inst_take_over_from(Instruction *New, Instruction *Old) {
  if (Old->hasMetadata())
    New->copyMetadata(*Old);
  if (Old->hasName())
    New->takeName(Old);
  if (!Old->getType()->isVoidTy())
    Old->replaceAllUsesWith(New);
  Old->eraseFromParent();
}

SHIM Instruction *irh_CallSite_become_invoke(CallBase *Call, BasicBlock *Normal,
                                             BasicBlock *Unwind) {
  SmallVector<Value *, 8> Arguments(Call->args());
  SmallVector<OperandBundleDef, 1> Bundles;
  Call->getOperandBundlesAsDefs(Bundles);
  InvokeInst *Invoke = InvokeInst::Create(Call->getFunctionType(), Call->getCalledOperand(), Normal,
                                          Unwind, Arguments, Bundles, "", Call->getParent());
  Invoke->setCallingConv(Call->getCallingConv());
  Invoke->setAttributes(Call->getAttributes());
  irh_Inst_take_over_from(Invoke, Call);
  // The verifier allows these on a call, but not on an invoke.
  if (Invoke->hasMetadataOtherThanDebugLoc()) {
    Invoke->setMetadata(LLVMContext::MD_tbaa, nullptr);
    Invoke->setMetadata("noalias.addrspace", nullptr);
  }
  return Invoke;
}

SHIM BasicBlock *irh_Inst_cut_block_after(Instruction *I) {
  BasicBlock *Head = I->getParent();
  BasicBlock *Tail =
      BasicBlock::Create(I->getContext(), "", Head->getParent(), Head->getNextNode());
  BasicBlock::iterator First = std::next(I->getIterator());
  // The debug records that follow `I` may speak of its result.
  First.setHeadBit(true);
  Tail->splice(Tail->end(), Head, First, Head->end());
  return Tail;
}

SHIM Instruction *irh_Inst_skip_computation(Instruction *I) {
  while (!I->isTerminator() && !I->isEHPad() && !isa<CallInst, AllocaInst>(I))
    I = &*std::next(I->getIterator());
  return I;
}

SHIM bool irh_Inst_is_static_alloca(Instruction *I) {
  auto *Alloca = dyn_cast<AllocaInst>(I);
  return Alloca && Alloca->isStaticAlloca();
}

SHIM Value *irh_Inst_case_leading_to(Instruction *I, uint32_t Successor) {
  return (cast<SwitchInst>(I)->case_begin() + (Successor - 1))->getCaseValue();
}

SHIM void irh_PhiNode_set_source(PHINode *Phi, uint32_t Edge, BasicBlock *Block) {
  Phi->setIncomingBlock(Edge, Block);
}

SHIM void irh_PhiNode_remove_edge(PHINode *Phi, uint32_t Edge) {
  Phi->removeIncomingValue(Edge, /*DeletePHIIfEmpty=*/false);
}

SHIM Type *irh_LandingPad_selector_type(LandingPadInst *Pad) {
  return ExtractValueInst::getIndexedType(Pad->getType(), {1});
}

SHIM bool irh_Func_is_nounwind(Function *F) { return F->doesNotThrow(); }
SHIM bool irh_Func_is_naked(Function *F) { return F->hasFnAttribute(Attribute::Naked); }
SHIM bool irh_Func_is_unsplit_coroutine(Function *F) { return F->isPresplitCoroutine(); }

SHIM bool irh_Func_declines_sanitizers(Function *F) {
  return F->hasFnAttribute(Attribute::DisableSanitizerInstrumentation);
}

SHIM bool irh_Func_is_resolver(Function *F) {
  return !F->getParent()->ifunc_empty() &&
         any_of(F->users(), [](User *U) { return isa<GlobalIFunc>(U); });
}

SHIM void irh_Func_forget_memory_effects(Function *F) {
  F->removeFnAttr(Attribute::Memory);
  F->removeFnAttr(Attribute::Speculatable);
}

SHIM rust::Personality irh_Val_personality_kind(Value *V) {
  switch (classifyEHPersonality(V)) {
  case EHPersonality::GNU_C:
  case EHPersonality::GNU_C_SjLj:
    return rust::Personality::GnuC;
  case EHPersonality::GNU_CXX:
  case EHPersonality::GNU_CXX_SjLj:
    return rust::Personality::GnuCxx;
  case EHPersonality::Rust:
    return rust::Personality::Rust;
  case EHPersonality::MSVC_CXX:
    return rust::Personality::MsvcCxx;
  case EHPersonality::MSVC_X86SEH:
  case EHPersonality::MSVC_TableSEH:
    return rust::Personality::MsvcSeh;
  case EHPersonality::CoreCLR:
    return rust::Personality::CoreClr;
  case EHPersonality::Wasm_CXX:
    return rust::Personality::Wasm;
  default:
    return rust::Personality::Other;
  }
}

SHIM rust::Platform irh_Mod_platform(Module *M) {
  using P = rust::Platform;
  Triple T(M->getTargetTriple());
  return T.isWindowsMSVCEnvironment()                                      ? P::Msvc
         : T.isOSWindows() && T.getArch() != Triple::x86                   ? P::GnuOnSeh
         : T.isOSDarwin() && (T.isARM() || T.isThumb()) && !T.isWatchABI() ? P::SetJump
         : T.isWasm()                                                      ? P::Wasm
         : T.isPS5()                                                       ? P::Ps5
         : T.isOSAIX()                                                     ? P::Aix
         : T.isOSzOS()                                                     ? P::Zos
                                                                           : P::Other;
}
