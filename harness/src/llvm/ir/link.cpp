#include "shim.h"

#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Support/MemoryBuffer.h"

using namespace llvm;

namespace rust {
using Linker = llvm::Linker *;
} // namespace rust

SHIM Linker *irh_Mod_new_linker(Module *M) { return new Linker(*M); }
SHIM void irh_Linker_delete(Linker *L) { delete L; }

SHIM bool irh_Linker_fails_to_link(Linker *L, Module *Source) {
  return L->linkInModule(std::unique_ptr<Module>(Source));
}

SHIM MemoryBuffer *irh_write_bitcode(Module *M) {
  std::string Bytes;
  raw_string_ostream Out(Bytes);
  WriteBitcodeToFile(*M, Out, /*ShouldPreserveUseListOrder=*/true);
  return MemoryBuffer::getMemBufferCopy(Bytes).release();
}

SHIM rust::String irh_Mod_name(Module *M) { return text(M->getModuleIdentifier()); }

SHIM bool irh_Mod_has_globals(Module *M) { return !M->global_values().empty(); }

SHIM bool irh_Val_is_sole_definition(Value *V) {
  auto *Global = cast<GlobalValue>(V);
  return Global->hasExternalLinkage() && !Global->isDeclaration() && !Global->hasComdat();
}

SHIM void irh_Mod_add_outline_of(Module *M, Value *V) {
  auto *Global = cast<GlobalValue>(V);
  auto *Variable = dyn_cast<GlobalVariable>(Global);
  Type *Content = Global->getValueType();
  // Bytes, since the linker renames the structs that it meets.
  if (!Global->hasAppendingLinkage()) {
    const DataLayout &Layout = Global->getParent()->getDataLayout();
    uint64_t Size = Content->isSized() ? Layout.getTypeAllocSize(Content).getKnownMinValue() : 0;
    Content = ArrayType::get(Type::getInt8Ty(M->getContext()), Size);
  }
  auto *Outline = new GlobalVariable(
      *M, Content, Variable && Variable->isConstant(), Global->getLinkage(),
      Global->isDeclaration() ? nullptr : Constant::getNullValue(Content), Global->getName(),
      nullptr, GlobalValue::NotThreadLocal, Global->getAddressSpace());
  if (Variable)
    Outline->copyAttributesFrom(Variable);
  if (const Comdat *Group = Global->getComdat()) {
    Outline->setComdat(M->getOrInsertComdat(Group->getName()));
    Outline->getComdat()->setSelectionKind(Group->getSelectionKind());
  }
}

SHIM void irh_Mod_add_exclusive_flags_of(Module *M, Module *Other) {
  SmallVector<Module::ModuleFlagEntry> Flags;
  Other->getModuleFlagsMetadata(Flags);
  for (auto &Flag : Flags)
    if (Flag.Behavior != Module::Append && Flag.Behavior != Module::AppendUnique)
      M->addModuleFlag(Flag.Behavior, Flag.Key->getString(), Flag.Val);
}
