#include "shim.h"

#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/CodeGen/StackProtector.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace rust {
using CallSite = CallBase *;
using LandingPad = LandingPadInst *;
using PhiNode = PHINode *;
using ScopePad = Instruction *;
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
  if (!cast<Function>(Call->getCalledOperand())->doesNotThrow())
    Call->setDoesNotThrow();
  if (Call->getFunction()->hasFnAttribute(Attribute::StrictFP))
    Call->addFnAttr(Attribute::StrictFP);
}

SHIM bool irh_CallSite_has_bundles(CallBase *Call) { return Call->hasOperandBundles(); }

SHIM bool irh_CallSite_has_bundle(CallBase *Call, rust::str Tag) {
  return Call->countOperandBundlesOfType(Tag.ref());
}

SHIM bool irh_CallSite_is_untracked_jump(CallBase *Call) {
  return Call->isIndirectCall() && Call->doesNoCfCheck();
}

SHIM bool irh_Func_must_not_be_called(Function *F) { return F->hasFnAttribute("dontcall-error"); }

// As listed in attributes.rs.
static constexpr Attribute::AttrKind EffectLimits[] = {
    Attribute::Memory,    Attribute::Speculatable, Attribute::NoSync,    Attribute::NoFree,
    Attribute::NoRecurse, Attribute::NoCallback,   Attribute::WillReturn};

static bool limitsEffects(AttributeList Attributes) {
  // A set is sorted, with its strings last.
  for (Attribute A : Attributes.getFnAttrs()) {
    if (A.isStringAttribute())
      break;
    if (is_contained(EffectLimits, A.getKindAsEnum()))
      return true;
  }
  return false;
}

static AttributeMask effectLimits() {
  AttributeMask Mask;
  for (auto Kind : EffectLimits)
    Mask.addAttribute(Kind);
  return Mask;
}

SHIM bool irh_Func_limits_effects(Function *F) { return limitsEffects(F->getAttributes()); }
SHIM void irh_Func_forget_effect_limits(Function *F) { F->removeFnAttrs(effectLimits()); }

static constexpr unsigned AliasClaims[] = {LLVMContext::MD_tbaa, LLVMContext::MD_alias_scope,
                                           LLVMContext::MD_noalias};

SHIM bool irh_CallSite_limits_effects(CallBase *Call) {
  return (!Call->getAttributes().isEmpty() && limitsEffects(Call->getAttributes())) ||
         (Call->hasMetadataOtherThanDebugLoc() &&
          any_of(AliasClaims, [&](unsigned Kind) { return Call->hasMetadata(Kind); }));
}

SHIM void irh_CallSite_forget_effect_limits(CallBase *Call) {
  Call->removeFnAttrs(effectLimits());
  for (unsigned Kind : AliasClaims)
    Call->setMetadata(Kind, nullptr);
}

SHIM void irh_Func_forget_nounwind(Function *F) { F->removeFnAttr(Attribute::NoUnwind); }
SHIM void irh_CallSite_forget_nounwind(CallBase *Call) { Call->removeFnAttr(Attribute::NoUnwind); }

SHIM rust::Vec<Function *> irh_Mod_library_functions(Module *M, rust::Slice<Function *> Among) {
  TargetLibraryInfoImpl Library{Triple(M->getTargetTriple())};
  return list<Function *>(make_filter_range(Among.ref(), [&](Function *F) {
    LibFunc Which;
    return Library.getLibFunc(*F, Which);
  }));
}

SHIM bool irh_Inst_touches_memory(Instruction *I) { return I->mayReadOrWriteMemory(); }

SHIM bool irh_Val_is_own_copy(Value *V) {
  auto *Parameter = dyn_cast<Argument>(V);
  return Parameter && Parameter->hasByValAttr();
}

SHIM rust::Vec<Value *> irh_Val_pointees(Value *V) {
  SmallVector<const Value *, 2> Objects;
  getUnderlyingObjects(V, Objects, nullptr, /*MaxLookup=*/32);
  return list<Value *>(map_range(Objects, [](const Value *O) { return const_cast<Value *>(O); }));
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

static rust::Site siteOf(Instruction *I) {
  using Site = rust::Site;
  switch (I->getOpcode()) {
  case Instruction::Call:
    return Site::Call;
  case Instruction::Invoke:
    return Site::Invoke;
  case Instruction::Alloca:
    return cast<AllocaInst>(I)->isStaticAlloca() ? Site::StaticAlloca : Site::Other;
  case Instruction::Ret:
    return Site::Return;
  case Instruction::Resume:
    return Site::Resume;
  case Instruction::LandingPad:
    return Site::LandingPad;
  case Instruction::CleanupPad:
    return Site::CleanupPad;
  case Instruction::CleanupRet:
    return Site::CleanupReturn;
  case Instruction::CatchSwitch:
    return Site::CatchSwitch;
  default:
    return Site::Other;
  }
}

SHIM rust::Site irh_Inst_site(Instruction *I) { return siteOf(I); }

static Instruction *siteFrom(BasicBlock *Block, BasicBlock::iterator At) {
  while (true) {
    for (; At != Block->end(); ++At)
      if (siteOf(&*At) != rust::Site::Other)
        return &*At;
    if (!(Block = Block->getNextNode()))
      return nullptr;
    At = Block->begin();
  }
}

SHIM Instruction *irh_Func_first_site(Function *F) {
  return siteFrom(&F->front(), F->front().begin());
}

SHIM Instruction *irh_Func_after_allocas(Function *F) {
  auto IsSkipped = [](Instruction &I) { return isa<AllocaInst, DbgInfoIntrinsic>(I); };
  return &*find_if_not(F->front(), IsSkipped);
}

SHIM Instruction *irh_Inst_next_site(Instruction *I) {
  return siteFrom(I->getParent(), std::next(I->getIterator()));
}

SHIM Value *irh_Inst_case_leading_to(Instruction *I, uint32_t Successor) {
  return (cast<SwitchInst>(I)->case_begin() + (Successor - 1))->getCaseValue();
}

SHIM void irh_PhiNode_set_source(PHINode *Phi, uint32_t Edge, BasicBlock *Block) {
  Phi->setIncomingBlock(Edge, Block);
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

SHIM bool irh_Func_returns_twice(Function *F) { return F->hasFnAttribute(Attribute::ReturnsTwice); }

SHIM bool irh_Func_gets_stack_protector(Function *F) {
  return StackProtector::requiresStackProtector(F);
}

SHIM rust::String irh_Func_collector(Function *F) {
  return F->hasGC() ? text(F->getGC()) : nullptr;
}

SHIM rust::String irh_Func_target_features(Function *F) {
  return text(F->getFnAttribute("target-features").getValueAsString());
}

SHIM bool irh_Mod_has_asynchronous_exceptions(Module *M) { return M->getModuleFlag("eh-asynch"); }

SHIM rust::Platform irh_Mod_platform(Module *M) {
  using P = rust::Platform;
  Triple T(M->getTargetTriple());
  if (T.getArch() == Triple::r600)
    return P::NoCalls;
  if (T.isBPF() || T.isSPIRV() || T.isDXIL() ||
      is_contained({Triple::arc, Triple::avr, Triple::lanai, Triple::msp430, Triple::xtensa},
                   T.getArch()))
    return P::NoLandingPads;
  if (T.isOSBinFormatCOFF() && (T.isWindowsMSVCEnvironment() || T.getOSName() == "uefi"))
    return T.isX86() || T.isAArch64() ? P::Msvc : P::NoLandingPads;
  if (T.isWasm())
    return T.isOSEmscripten() ? P::Emscripten : P::Wasm;
  return T.str().empty()                                                   ? P::Unspecified
         : T.isOSBinFormatCOFF() && T.getArch() != Triple::x86             ? P::GnuOnSeh
         : T.isOSDarwin() && (T.isARM() || T.isThumb()) && !T.isWatchABI() ? P::SetJump
         : T.isPS5()                                                       ? P::Ps5
         : T.isOSAIX()                                                     ? P::Aix
         : T.isOSzOS()                                                     ? P::Zos
                                                                           : P::Other;
}

SHIM bool irh_Mod_lacks_return_address(Module *M) {
  Triple T(M->getTargetTriple());
  return T.isBPF() || T.isSPIRV() || T.isDXIL() || (T.isWasm() && !T.isOSEmscripten()) ||
         is_contained({Triple::avr, Triple::m68k}, T.getArch());
}

SHIM bool irh_Mod_defaults_to_libstdcxx(Module *M) {
  Triple T(M->getTargetTriple());
  return T.str().empty() || (T.isOSLinux() && !T.isAndroid() && !T.isOHOSFamily()) ||
         T.isOSCygMing() || T.isOSSolaris() || T.isOSHurd();
}

SHIM bool irh_Mod_has_narrow_pointers(Module *M) {
  return Triple(M->getTargetTriple()).isArch64Bit() && M->getDataLayout().getPointerSize() < 8;
}

SHIM uint32_t irh_Ctx_intrinsic_limit(LLVMContext *) { return Intrinsic::num_intrinsics; }

SHIM bool irh_Ctx_is_nounwind_intrinsic(LLVMContext *Context, uint32_t ID) {
#if LLVM_AT_LEAST(21)
  return Intrinsic::getFnAttributes(*Context, ID).hasAttribute(Attribute::NoUnwind);
#else
  return Intrinsic::getAttributes(*Context, ID).hasFnAttr(Attribute::NoUnwind);
#endif
}
