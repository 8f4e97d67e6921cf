#include "shim.h"

#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;

namespace rust {
using DomTree = DominatorTree *;
using Predicate = CmpInst::Predicate;
using f64 = double;
} // namespace rust

SHIM uint32_t irh_Ty_lane_bits(Type *T) { return T->getScalarSizeInBits(); }

SHIM uint64_t irh_Ty_part_count(Type *T) {
  if (auto *Vector = dyn_cast<FixedVectorType>(T))
    return Vector->getNumElements();
  return T->isArrayTy() ? T->getArrayNumElements() : T->isStructTy() ? T->getStructNumElements() : 0;
}

template <class Number> static Number *uniform(Value *V) {
  auto *C = dyn_cast<Constant>(V);
  return dyn_cast_or_null<Number>(C && C->getType()->isVectorTy() ? C->getSplatValue() : C);
}

SHIM bool irh_Val_is_uniform_int(Value *V) { return uniform<ConstantInt>(V); }
SHIM bool irh_Val_is_uniform_float(Value *V) { return uniform<ConstantFP>(V); }

SHIM uint64_t irh_Val_uniform_int_half(Value *V, bool High) {
  return uniform<ConstantInt>(V)->getValue().sextOrTrunc(128).getRawData()[High];
}

SHIM double irh_Val_rounded_uniform_float(Value *V) {
  APFloat Number = uniform<ConstantFP>(V)->getValueAPF();
  bool Lost;
  Number.convert(APFloat::IEEEdouble(), APFloat::rmNearestTiesToEven, &Lost);
  return Number.convertToDouble();
}

SHIM bool irh_Val_is_all_zeros(Value *V) {
  return isa<Constant>(V) && cast<Constant>(V)->isNullValue();
}

SHIM CmpInst::Predicate irh_Inst_tested_predicate(Instruction *I) {
  return cast<CmpInst>(I)->getPredicate();
}

SHIM void irh_Inst_test_predicate(Instruction *I, CmpInst::Predicate Predicate) {
  cast<CmpInst>(I)->setPredicate(Predicate);
}

SHIM bool irh_Inst_takes_any_operand_at(Instruction *I, uint32_t Index) {
  return canReplaceOperandWithVariable(I, Index);
}

SHIM bool irh_Inst_has_side_effects(Instruction *I) { return I->mayHaveSideEffects(); }
SHIM bool irh_Inst_is_exception_pad(Instruction *I) { return I->isEHPad(); }
SHIM bool irh_Inst_marks_lifetime(Instruction *I) { return I->isLifetimeStartOrEnd(); }

SHIM uint64_t irh_Inst_reserved_bytes(Instruction *I) {
  auto Size = cast<AllocaInst>(I)->getAllocationSize(I->getModule()->getDataLayout());
  return Size ? Size->getKnownMinValue() : 0;
}

SHIM void irh_Inst_attach_constants(Instruction *I, rust::str Kind, rust::Slice<Value *> Constants) {
  SmallVector<Metadata *, 2> Operands;
  for (Value *C : Constants.ref())
    Operands.push_back(ValueAsMetadata::get(C));
  I->setMetadata(Kind.ref(), MDNode::get(I->getContext(), Operands));
}

static auto attachments(Instruction *I) {
  SmallVector<std::pair<unsigned, MDNode *>> All;
  I->getAllMetadata(All);
  return All;
}

SHIM uint32_t irh_Inst_attachment_count(Instruction *I) { return attachments(I).size(); }

SHIM void irh_Inst_remove_attachment(Instruction *I, uint32_t Index) {
  I->setMetadata(attachments(I)[Index].first, nullptr);
}

// Before LLVM 19 the records are calls.
SHIM bool irh_Inst_follows_debug_records(Instruction *I) {
#if LLVM_AT_LEAST(19)
  return I->hasDbgRecords();
#else
  return false;
#endif
}

SHIM void irh_Inst_remove_debug_records(Instruction *I) {
#if LLVM_AT_LEAST(19)
  I->dropDbgRecords();
#endif
}

SHIM void irh_Inst_clear_flags(Instruction *I) {
  I->clearSubclassOptionalData();
  if (auto *Load = dyn_cast<LoadInst>(I))
    Load->setVolatile(false);
  if (auto *Store = dyn_cast<StoreInst>(I))
    Store->setVolatile(false);
  if (auto *Update = dyn_cast<AtomicRMWInst>(I))
    Update->setVolatile(false);
  if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(I)) {
    Exchange->setVolatile(false);
    Exchange->setWeak(false);
  }
}

SHIM BasicBlock *irh_Inst_start_new_block(Instruction *I) {
  return I->getParent()->splitBasicBlock(I->getIterator());
}

SHIM void irh_Inst_remove_case(Instruction *I, uint32_t Successor) {
  SwitchInstProfUpdateWrapper Switch(*cast<SwitchInst>(I));
  Switch.removeCase(Switch->case_begin() + (Successor - 1));
}

SHIM void irh_Inst_remove_handler(Instruction *I, uint32_t Index) {
  auto *Switch = cast<CatchSwitchInst>(I);
  Switch->removeHandler(std::next(Switch->handler_begin(), Index));
}

SHIM void irh_Inst_route_operand(Instruction *I, uint32_t Index, BasicBlock *Source,
                                 Value *Otherwise) {
  SSAUpdater Updater;
  Updater.Initialize(Otherwise->getType(), "");
  Updater.AddAvailableValue(&I->getFunction()->getEntryBlock(), Otherwise);
  Updater.AddAvailableValue(Source, I->getOperand(Index));
  Updater.RewriteUse(I->getOperandUse(Index));
}

SHIM void irh_Block_forget_edge_from(BasicBlock *Block, BasicBlock *Predecessor) {
  Block->removePredecessor(Predecessor, /*KeepOneInputPHIs=*/true);
}

SHIM void irh_Block_remove_unwind_edge(BasicBlock *Block) { removeUnwindEdge(Block); }
SHIM void irh_Block_merge_into_predecessor(BasicBlock *Block) { MergeBlockIntoPredecessor(Block); }
SHIM void irh_Block_bypass(BasicBlock *Block) { TryToSimplifyUncondBranchFromEmptyBlock(Block); }
SHIM void irh_Block_erase_with_contents(BasicBlock *Block) { DeleteDeadBlock(Block); }

SHIM Instruction *irh_Block_new_asm_goto(BasicBlock *Next, BasicBlock *Other) {
  auto *Signature = FunctionType::get(Type::getVoidTy(Next->getContext()), false);
  Value *Code = InlineAsm::get(Signature, "", "!i", /*hasSideEffects=*/true);
  return CallBrInst::Create(Signature, Code, Next, {Other}, {}, Twine());
}

SHIM void irh_Func_erase_unreachable_blocks(Function *F) { EliminateUnreachableBlocks(*F); }
SHIM void irh_Func_remove_personality(Function *F) { F->setPersonalityFn(nullptr); }

SHIM bool irh_DomTree_covers_operand(DominatorTree *Tree, Instruction *User, uint32_t Index) {
  return Tree->dominates(User->getOperand(Index), User->getOperandUse(Index));
}

static AttributeList attributesOf(Value *Holder) {
  auto *F = dyn_cast<Function>(Holder);
  return F ? F->getAttributes() : cast<CallBase>(Holder)->getAttributes();
}

static void setAttributes(Value *Holder, AttributeList List) {
  auto *F = dyn_cast<Function>(Holder);
  F ? F->setAttributes(List) : cast<CallBase>(Holder)->setAttributes(List);
}

static auto eachAttribute(AttributeList List) {
  SmallVector<std::pair<unsigned, Attribute>> All;
  for (unsigned Index : List.indexes())
    for (Attribute One : List.getAttributes(Index))
      All.push_back({Index, One});
  return All;
}

SHIM uint32_t irh_Val_attribute_count(Value *Holder) {
  return eachAttribute(attributesOf(Holder)).size();
}

SHIM void irh_Val_remove_attribute(Value *Holder, uint32_t Number) {
  AttributeList List = attributesOf(Holder);
  auto [Index, One] = eachAttribute(List)[Number];
  AttributeMask Mask;
  Mask.addAttribute(One);
  setAttributes(Holder, List.removeAttributesAtIndex(Holder->getContext(), Index, Mask));
}

SHIM void irh_Val_adopt_attributes(Value *Holder, uint32_t Index, Function *From,
                                   uint32_t FromIndex) {
  AttrBuilder Copied(From->getContext(), From->getAttributes().getAttributes(FromIndex));
  setAttributes(Holder, attributesOf(Holder).addAttributesAtIndex(From->getContext(), Index, Copied));
}

SHIM void irh_Val_become_declaration(Value *V) {
  auto *Global = cast<GlobalObject>(V);
  if (auto *F = dyn_cast<Function>(V))
    F->deleteBody();
  else
    cast<GlobalVariable>(V)->setInitializer(nullptr);
  Global->setLinkage(GlobalValue::ExternalLinkage);
  Global->setComdat(nullptr);
}

SHIM void irh_Val_become_ordinary(Value *V) {
  auto *Global = cast<GlobalValue>(V);
  Global->setLinkage(GlobalValue::ExternalLinkage);
  Global->setVisibility(GlobalValue::DefaultVisibility);
  Global->setDLLStorageClass(GlobalValue::DefaultStorageClass);
  Global->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
  Global->setDSOLocal(false);
  if (auto *Object = dyn_cast<GlobalObject>(V)) {
    Object->setComdat(nullptr);
    Object->setSection("");
  }
}

SHIM Value *irh_Val_aliased(Value *V) {
  return isa<GlobalAlias>(V) ? cast<GlobalAlias>(V)->getAliasee() : nullptr;
}

SHIM Function *irh_Func_change_signature(Function *Old, Type *Signature, rust::Slice<uint32_t> Kept) {
  auto *New = Function::Create(cast<FunctionType>(Signature), Old->getLinkage(),
                               Old->getAddressSpace());
  Old->getParent()->getFunctionList().insert(Old->getIterator(), New);
  New->copyAttributesFrom(Old);
  New->setComdat(Old->getComdat());
  New->copyMetadata(Old, 0);
  New->takeName(Old);
  AttributeList List = Old->getAttributes();
  SmallVector<AttributeSet> Parameters;
  for (auto [Position, OldPosition] : enumerate(Kept.ref())) {
    Parameters.push_back(List.getParamAttrs(OldPosition));
    New->getArg(Position)->takeName(Old->getArg(OldPosition));
    Old->getArg(OldPosition)->replaceAllUsesWith(New->getArg(Position));
  }
  bool SameResult = New->getReturnType() == Old->getReturnType();
  New->setAttributes(AttributeList::get(Old->getContext(), List.getFnAttrs(),
                                        SameResult ? List.getRetAttrs() : AttributeSet(), Parameters));
  New->splice(New->end(), Old);
  Old->replaceAllUsesWith(New);
  Old->eraseFromParent();
  return New;
}

SHIM uint32_t irh_Mod_named_metadata_count(Module *M) { return M->named_metadata_size(); }

SHIM void irh_Mod_remove_named_metadata(Module *M, uint32_t Index) {
  M->eraseNamedMetadata(&*std::next(M->named_metadata_begin(), Index));
}

SHIM void irh_Mod_empty_compile_units(Module *M) {
  for (DICompileUnit *Unit : M->debug_compile_units()) {
    Unit->replaceEnumTypes(nullptr);
    Unit->replaceRetainedTypes(nullptr);
    Unit->replaceGlobalVariables(nullptr);
    Unit->replaceImportedEntities(nullptr);
    Unit->replaceMacros(nullptr);
  }
}

SHIM void irh_Mod_remove_triple(Module *M) { M->setTargetTriple({}); }
SHIM void irh_Mod_remove_assembly(Module *M) { M->setModuleInlineAsm(""); }

SHIM void irh_Mod_remove_own_name(Module *M) {
  M->setModuleIdentifier("");
  M->setSourceFileName("");
}
