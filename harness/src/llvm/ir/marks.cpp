#include "shim.h"

#include "llvm-c/Core.h"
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

SHIM rust::String irh_Mod_source_name(Module *M) { return text(M->getSourceFileName()); }
SHIM void irh_Mod_set_source_name(Module *M, rust::str Name) { M->setSourceFileName(Name.ref()); }

SHIM void irh_Mod_set_exact_triple(Module *M, rust::str Name) {
  LLVMSetTarget(wrap(M), Name.ref().str().c_str());
}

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
