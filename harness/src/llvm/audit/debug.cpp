#include "shim.h"

#include "llvm/IR/DIBuilder.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Debugify.h"

using namespace llvm;

struct Describer {
  DIBuilder Builder;
  DIFile *File;
};

namespace rust {
using Describer = ::Describer *;
#if LLVM_AT_LEAST(19)
using Binding = DbgVariableRecord *;
#else
using Binding = DbgVariableIntrinsic *;
#endif
} // namespace rust

SHIM bool irh_Mod_has_compile_unit(Module *M) { return M->getNamedMetadata("llvm.dbg.cu"); }
SHIM void irh_Mod_remove_debug_info(Module *M) { stripDebugifyMetadata(*M); }

SHIM Describer *irh_Mod_new_describer(Module *M) {
  auto *D = new Describer{DIBuilder(*M), nullptr};
  D->File = D->Builder.createFile("synthetic.c", "/");
  D->Builder.createCompileUnit(dwarf::DW_LANG_C, D->File, "", /*isOptimized=*/true, "", 0);
  M->addModuleFlag(Module::Warning, "Debug Info Version", DEBUG_METADATA_VERSION);
  return D;
}

SHIM void irh_Describer_delete(Describer *D) {
  D->Builder.finalize();
  delete D;
}

SHIM void irh_Describer_add_subprogram(Describer *D, Function *F, uint32_t Line) {
  auto *Signature = D->Builder.createSubroutineType(D->Builder.getOrCreateTypeArray({}));
  F->setSubprogram(D->Builder.createFunction(
      D->File, F->getName(), "", D->File, Line, Signature, Line, DINode::FlagZero,
      DISubprogram::SPFlagDefinition | DISubprogram::SPFlagOptimized));
}

SHIM void irh_Describer_set_line(Describer *, Instruction *I, uint32_t Line) {
  I->setDebugLoc(DILocation::get(I->getContext(), Line, 1, I->getFunction()->getSubprogram()));
}

SHIM void irh_Describer_add_variable(Describer *D, Value *V, uint32_t Line, Instruction *Before) {
  const DataLayout &Layout = Before->getModule()->getDataLayout();
  if (!V->getType()->isSized() || Layout.getTypeAllocSizeInBits(V->getType()).isScalable())
    return;
  uint64_t Bits = Layout.getTypeAllocSizeInBits(V->getType()).getFixedValue();
  DISubprogram *Scope = Before->getFunction()->getSubprogram();
  auto *Variable = D->Builder.createAutoVariable(
      Scope, std::to_string(Line), D->File, Line,
      D->Builder.createBasicType("bits", Bits, dwarf::DW_ATE_unsigned));
  D->Builder.insertDbgValueIntrinsic(V, Variable, D->Builder.createExpression(),
                                     DILocation::get(V->getContext(), Line, 1, Scope), Before);
}

SHIM Instruction *irh_Block_first_free_place(BasicBlock *Block) {
  auto Place = Block->getFirstInsertionPt();
  return Place == Block->end() ? nullptr : &*Place;
}

SHIM Instruction *irh_Block_call_tied_to_return(BasicBlock *Block) {
  CallInst *Call = Block->getTerminatingMustTailCall();
  return Call ? Call : Block->getTerminatingDeoptimizeCall();
}

SHIM bool irh_Func_has_subprogram(Function *F) { return F->getSubprogram(); }

SHIM rust::Vec<Instruction *> irh_Func_instructions_without_location(Function *F) {
  auto LacksOne = [](Instruction &I) { return !I.getDebugLoc(); };
  return list<Instruction *>(make_pointer_range(make_filter_range(instructions(F), LacksOne)));
}

SHIM rust::Vec<rust::Binding> irh_Inst_bindings_before(Instruction *I) {
  SmallVector<rust::Binding> Bindings;
#if LLVM_AT_LEAST(19)
  for (DbgVariableRecord &Record : filterDbgVars(I->getDbgRecordRange()))
    Bindings.push_back(&Record);
#else
  if (auto *Call = dyn_cast<DbgVariableIntrinsic>(I))
    Bindings.push_back(Call);
#endif
  return list<rust::Binding>(Bindings);
}

SHIM bool irh_Binding_is_plain_value(rust::Binding B) {
#if LLVM_AT_LEAST(19)
  return B->getType() == DbgVariableRecord::LocationType::Value;
#else
  return B->getIntrinsicID() == Intrinsic::dbg_value;
#endif
}

SHIM bool irh_Binding_is_killed(rust::Binding B) { return B->isKillLocation(); }
SHIM rust::String irh_Binding_name(rust::Binding B) { return text(B->getVariable()->getName()); }
SHIM uint32_t irh_Binding_line(rust::Binding B) { return B->getVariable()->getLine(); }

SHIM rust::String irh_Binding_subprogram(rust::Binding B) {
  return text(B->getVariable()->getScope()->getSubprogram()->getName());
}

SHIM rust::Vec<Value *> irh_Binding_operands(rust::Binding B) {
  return list<Value *>(B->location_ops());
}

SHIM uint32_t irh_Binding_word_count(rust::Binding B) {
  return B->getExpression()->getNumElements();
}

SHIM uint64_t irh_Binding_word(rust::Binding B, uint32_t Index) {
  return B->getExpression()->getElement(Index);
}
