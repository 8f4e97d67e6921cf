#include "shim.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/ValueHandle.h"

using namespace llvm;

namespace rust {
using PhiNode = PHINode *;
} // namespace rust

SHIM bool irh_Val_wraps_a_global(Value *V) { return isa<DSOLocalEquivalent, NoCFIValue>(V); }

SHIM rust::Vec<Value *> irh_Val_constituents(Value *V) {
  return list<Value *>(cast<Constant>(V)->operand_values());
}

SHIM void irh_Inst_set_gep_target(Instruction *I, Type *Target) {
  cast<GetElementPtrInst>(I)->setResultElementType(Target);
}

SHIM void irh_Block_empty_into(BasicBlock *Block, Function *Holder) {
  Block->dropAllReferences();
#if LLVM_AT_LEAST(19)
  for (Instruction &I : *Block)
    I.dropDbgRecords();
#endif
  while (!Block->empty())
    Block->back().eraseFromParent();
  if (Block->hasValueHandle())
    ValueHandleBase::ValueIsDeleted(Block);
  if (Block->getParent())
    Block->removeFromParent();
  Block->setName("");
  Block->insertInto(Holder);
}

SHIM void irh_PhiNode_remove_first_edge_from(PHINode *Phi, BasicBlock *Block) {
  if (int Edge = Phi->getBasicBlockIndex(Block); Edge >= 0)
    Phi->removeIncomingValue(Edge, /*DeletePHIIfEmpty=*/false);
}

SHIM void irh_PhiNode_remove_edges_from(PHINode *Phi, Function *F) {
  Phi->removeIncomingValueIf(
      [&](unsigned Edge) { return Phi->getIncomingBlock(Edge)->getParent() == F; },
      /*DeletePHIIfEmpty=*/false);
}
