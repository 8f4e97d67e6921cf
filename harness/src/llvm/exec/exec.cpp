#include "shim.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

#include <cstdarg>
#include <cstdio>

using namespace llvm;

namespace rust {
using Machine = TargetMachine *;
} // namespace rust

SHIM void irh_Val_privatize(Value *V) {
  auto *Global = cast<GlobalValue>(V);
  Global->setThreadLocal(false);
  Global->setVisibility(GlobalValue::DefaultVisibility);
  if (auto *Object = dyn_cast<GlobalObject>(Global))
    Object->setComdat(nullptr);
  if (Global->isDeclarationForLinker())
    Global->setDSOLocal(false);
  else if (!Global->hasAppendingLinkage() && !Global->hasPrivateLinkage())
    Global->setLinkage(GlobalValue::InternalLinkage);
}

SHIM bool irh_Val_is_weak_declaration(Value *V) {
  return cast<GlobalValue>(V)->hasExternalWeakLinkage();
}

SHIM Value *irh_Val_constant_element(Value *V, uint32_t Index) {
  auto *Variable = dyn_cast<GlobalVariable>(V);
  Constant *Aggregate = Variable ? Variable->getInitializer() : cast<Constant>(V);
  return Aggregate->getAggregateElement(Index);
}

SHIM void irh_Val_define_as_bytes(Value *V, rust::Slice<uint8_t> Bytes) {
  auto *Old = cast<GlobalVariable>(V);
  Module &M = *Old->getParent();
  Constant *Data = ConstantDataArray::get(M.getContext(), Bytes.ref());
  auto *New = new GlobalVariable(M, Data->getType(), false, GlobalValue::InternalLinkage, Data, "",
                                 nullptr, GlobalValue::NotThreadLocal, Old->getAddressSpace());
  New->setAlignment(std::max(Old->getPointerAlignment(M.getDataLayout()), Align(16)));
  New->takeName(Old);
  Old->replaceAllUsesWith(New);
  Old->eraseFromParent();
}

SHIM rust::String irh_Func_spell_attribute(Function *F, uint32_t Index, rust::str Name) {
  AttributeSet Set = F->getAttributes().getAttributes(Index);
  Attribute::AttrKind Kind = Attribute::getAttrKindFromName(Name.ref());
  Attribute Found = Kind == Attribute::None ? Set.getAttribute(Name.ref()) : Set.getAttribute(Kind);
  return Found.isValid() ? text(Found.getAsString()) : nullptr;
}

SHIM Type *irh_Func_copied_type(Function *F, uint32_t Position) {
  return F->getParamByValType(Position);
}

SHIM void irh_Func_copy_attributes_to_calls(Function *F) {
  for (User *U : F->users())
    if (auto *Call = dyn_cast<CallBase>(U); Call && Call->getCalledFunction() == F)
      Call->setAttributes(
          AttributeList::get(F->getContext(), {F->getAttributes(), Call->getAttributes()}));
}

SHIM uint64_t irh_Mod_abi_alignment(Module *M, Type *T) {
  return M->getDataLayout().getABITypeAlign(T).value();
}

SHIM uint64_t irh_Mod_allocation_size(Module *M, Type *T) {
  return M->getDataLayout().getTypeAllocSize(T).getKnownMinValue();
}

// LLVM has no setter, and with assertions it rejects a module whose layout is not the machine's.
SHIM void irh_Machine_adopt_layout_of(TargetMachine *Machine, Module *M) {
  struct Exposed : TargetMachine {
    using TargetMachine::DL;
  };
  const_cast<DataLayout &>(Machine->*&Exposed::DL) = M->getDataLayout();
}

SHIM void irh_Block_split_edge_from(BasicBlock *To, BasicBlock *From) {
  SplitBlockPredecessors(To, {From}, ".edge");
}

SHIM bool irh_Val_is_emitted_variable(Value *V) {
  auto *Variable = dyn_cast<GlobalVariable>(V);
  return Variable && Variable->hasName() && !Variable->isDeclarationForLinker() &&
         Variable->getAddressSpace() == 0 && !Variable->getName().starts_with("llvm.") &&
         Variable->getSection() != "llvm.metadata";
}

SHIM uint64_t irh_Func_pointee_size(Function *F, uint32_t Position) {
  Argument *Parameter = F->getArg(Position);
  Type *Pointee = Parameter->getPointeeInMemoryValueType();
  const DataLayout &Layout = F->getParent()->getDataLayout();
  uint64_t Size = Pointee ? Layout.getTypeStoreSize(Pointee).getKnownMinValue() : 0;
  return std::max(Size, F->getParamDereferenceableBytes(Position));
}

SHIM bool irh_Inst_is_plain_variadic_call_of(Instruction *I, Function *F) {
  auto *Call = dyn_cast<CallBase>(I);
  return Call && F->isVarArg() && Call->getCalledFunction() == F && !Call->isMustTailCall();
}

SHIM Function *irh_Inst_declare_callee(Instruction *I) {
  auto *Call = cast<CallBase>(I);
  SmallVector<Type *> Parameters;
  for (Value *Argument : Call->args())
    Parameters.push_back(Argument->getType());
  Function *Callee = Function::Create(FunctionType::get(Call->getType(), Parameters, false),
                                      GlobalValue::ExternalLinkage, "", Call->getModule());
  Callee->setAttributes(Call->getAttributes());
  Callee->setCallingConv(Call->getCallingConv());
  return Callee;
}

SHIM void irh_Inst_call_instead(Instruction *I, Function *Callee) {
  cast<CallBase>(I)->setCalledFunction(Callee);
}

// Stand-ins for the C library, which Rust cannot define because they take `...` or a `va_list`.
SHIM FILE *irh_standard_output();
SHIM FILE *irh_captured_file(int Descriptor);

SHIM int irh_vprintf(const char *Format, va_list List) {
  return vfprintf(irh_standard_output(), Format, List);
}

SHIM int irh_vprintf_chk(int, const char *Format, va_list List) {
  return irh_vprintf(Format, List);
}

SHIM int irh_vdprintf(int Descriptor, const char *Format, va_list List) {
  FILE *File = irh_captured_file(Descriptor);
  return File ? vfprintf(File, Format, List) : vdprintf(Descriptor, Format, List);
}

#define RETURN_WITH_LIST(call)                                                                     \
  va_list List;                                                                                    \
  va_start(List, Format);                                                                          \
  int Result = call;                                                                               \
  va_end(List);                                                                                    \
  return Result

SHIM int irh_printf(const char *Format, ...) { RETURN_WITH_LIST(irh_vprintf(Format, List)); }

SHIM int irh_printf_chk(int, const char *Format, ...) {
  RETURN_WITH_LIST(irh_vprintf(Format, List));
}

SHIM int irh_dprintf(int Descriptor, const char *Format, ...) {
  RETURN_WITH_LIST(irh_vdprintf(Descriptor, Format, List));
}
