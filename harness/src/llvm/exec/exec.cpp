#include "shim.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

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

SHIM rust::String irh_Func_passing_attributes(Function *F, bool IsResult, uint32_t Index) {
  AttributeList All = F->getAttributes();
  AttributeSet Set = IsResult ? All.getRetAttrs() : All.getParamAttrs(Index);
  return printed([&](raw_ostream &Out) {
    for (auto Kind : {Attribute::SExt, Attribute::ZExt, Attribute::InReg, Attribute::ByVal,
                      Attribute::StructRet, Attribute::Nest})
      Out << Set.getAttribute(Kind).getAsString() << (Set.hasAttribute(Kind) ? " " : "");
  });
}

SHIM void irh_Block_split_edge_from(BasicBlock *To, BasicBlock *From) {
  SplitBlockPredecessors(To, {From}, ".edge");
}
