#include "shim.h"

#include "llvm/IR/GlobalObject.h"
#include "llvm/IR/Instruction.h"
#include "llvm/IR/Metadata.h"

using namespace llvm;

namespace rust {
using Md = Metadata *;
} // namespace rust

SHIM Metadata *irh_Ctx_md_string(LLVMContext *Context, rust::str Text) {
  return MDString::get(*Context, Text.ref());
}

SHIM Metadata *irh_Ctx_md_tuple(LLVMContext *Context, rust::Slice<Metadata *> Operands) {
  return MDTuple::get(*Context, Operands.ref());
}

SHIM Metadata *irh_Ctx_md_distinct(LLVMContext *Context, rust::Slice<Metadata *> Operands,
                                   bool NamesItself) {
  MDTuple *Node = MDTuple::getDistinct(*Context, Operands.ref());
  if (NamesItself)
    Node->replaceOperandWith(0, Node);
  return Node;
}

SHIM void irh_Val_attach_md(Value *Holder, rust::str Kind, Metadata *Node) {
  // A global may have several of one kind, such as `!type`.
  if (auto *Global = dyn_cast<GlobalObject>(Holder))
    Global->addMetadata(Kind.ref(), *cast<MDNode>(Node));
  else
    cast<Instruction>(Holder)->setMetadata(Kind.ref(), cast<MDNode>(Node));
}
