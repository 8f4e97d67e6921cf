#include "shim.h"

#include "llvm/IR/Module.h"

using namespace llvm;

namespace rust {
using NamedNode = NamedMDNode *;
} // namespace rust

SHIM rust::Vec<NamedMDNode *> irh_Mod_named_nodes(Module *M) {
  return list<NamedMDNode *>(make_pointer_range(M->named_metadata()));
}

SHIM rust::Vec<Type *> irh_Mod_named_structs(Module *M) {
  return list<Type *>(M->getIdentifiedStructTypes());
}

SHIM rust::String irh_Mod_assembly(Module *M) { return text(M->getModuleInlineAsm()); }
SHIM void irh_Mod_set_assembly(Module *M, rust::str Text) { M->setModuleInlineAsm(Text.ref()); }

SHIM void irh_Mod_erase_unused_comdats(Module *M) {
  for (auto &Entry : make_early_inc_range(M->getComdatSymbolTable()))
    if (Entry.second.getUsers().empty())
      M->getComdatSymbolTable().erase(Entry.first());
}

SHIM uint32_t irh_NamedNode_length(NamedMDNode *Node) { return Node->getNumOperands(); }
SHIM void irh_NamedNode_erase(NamedMDNode *Node) { Node->eraseFromParent(); }

SHIM void irh_NamedNode_truncate(NamedMDNode *Node, uint32_t Length) {
  SmallVector<MDNode *> Kept(Node->op_begin(), std::next(Node->op_begin(), Length));
  Node->clearOperands();
  for (MDNode *Operand : Kept)
    Node->addOperand(Operand);
}
