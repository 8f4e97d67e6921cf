#include "shim.h"

#include "llvm/IR/Constants.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace rust {
using Attr = void *;
using MetadataNode = MDNode *;
} // namespace rust

SHIM rust::Vec<Type *> irh_Ty_contained_types(Type *T) { return list<Type *>(T->subtypes()); }
SHIM bool irh_Ty_is_scalable(Type *T) { return T->isScalableTy(); }

SHIM uint64_t irh_Ty_element_count(Type *T) {
  if (auto *Vector = dyn_cast<VectorType>(T))
    return Vector->getElementCount().getKnownMinValue();
  return T->getArrayNumElements();
}

SHIM bool irh_Mod_is_big_endian(Module *M) { return M->getDataLayout().isBigEndian(); }

SHIM uint32_t irh_Mod_pointer_width(Module *M, uint32_t Space) {
  return M->getDataLayout().getPointerSizeInBits(Space);
}

SHIM uint32_t irh_Mod_index_width(Module *M, uint32_t Space) {
  return M->getDataLayout().getIndexSizeInBits(Space);
}

SHIM uint64_t irh_Mod_store_size(Module *M, Type *T) {
  return M->getDataLayout().getTypeStoreSize(T).getKnownMinValue();
}

SHIM uint64_t irh_Mod_stride(Module *M, Type *T) {
  return M->getDataLayout().getTypeAllocSize(T).getKnownMinValue();
}

SHIM uint64_t irh_Mod_field_offset(Module *M, Type *T, uint32_t Field) {
  auto *Layout = M->getDataLayout().getStructLayout(cast<StructType>(T));
  return Layout->getElementOffset(Field).getKnownMinValue();
}

SHIM uint64_t irh_Mod_known_alignment(Module *M, Value *Global) {
  return Global->getPointerAlignment(M->getDataLayout()).value();
}

SHIM rust::ConstantKind irh_Val_constant_kind(Value *V) {
  using Kind = rust::ConstantKind;
  return isa<PoisonValue>(V)                                                     ? Kind::Poison
         : isa<UndefValue>(V)                                                    ? Kind::Undef
         : isa<ConstantInt, ConstantFP>(V)                                       ? Kind::Number
         : isa<ConstantAggregateZero, ConstantPointerNull, ConstantTokenNone>(V) ? Kind::Zero
         : isa<ConstantDataSequential>(V)                                        ? Kind::Numbers
         : isa<ConstantAggregate>(V)                                             ? Kind::Aggregate
         : isa<ConstantExpr>(V)                                                  ? Kind::Expression
         : isa<Function>(V)                                                      ? Kind::Function
         : isa<GlobalVariable>(V)                                                ? Kind::Variable
         : isa<GlobalAlias, DSOLocalEquivalent, NoCFIValue>(V)                   ? Kind::Alias
         : isa<BlockAddress>(V)    ? Kind::BlockAddress
         : isa<MetadataAsValue>(V) ? Kind::Metadata
         : isa<InlineAsm>(V)       ? Kind::Assembly
                                   : Kind::Other;
}

SHIM uint64_t irh_Val_number_word(Value *V, uint32_t Index) {
  if (auto *Int = dyn_cast<ConstantInt>(V))
    return Int->getValue().getRawData()[Index];
  return cast<ConstantFP>(V)->getValueAPF().bitcastToAPInt().getRawData()[Index];
}

SHIM uint64_t irh_Val_element_word(Value *V, uint32_t Index) {
  auto *Data = cast<ConstantDataSequential>(V);
  if (Data->getElementType()->isIntegerTy())
    return Data->getElementAsInteger(Index);
  return Data->getElementAsAPFloat(Index).bitcastToAPInt().getZExtValue();
}

SHIM rust::Vec<Value *> irh_Val_all_operands(Value *V) {
  return list<Value *>(cast<User>(V)->operand_values());
}

SHIM Value *irh_Val_addressed_block(Value *V) { return cast<BlockAddress>(V)->getBasicBlock(); }
SHIM bool irh_Block_is_addressed(BasicBlock *Block) { return Block->hasAddressTaken(); }

SHIM rust::String irh_Val_operand_text(Value *V) {
  if (auto *Assembly = dyn_cast<InlineAsm>(V))
    return text(Assembly->getAsmString());
  auto *String = dyn_cast<MDString>(cast<MetadataAsValue>(V)->getMetadata());
  return String ? text(String->getString()) : nullptr;
}

SHIM bool irh_Val_has_local_linkage(Value *V) { return cast<GlobalValue>(V)->hasLocalLinkage(); }
SHIM bool irh_Val_is_discardable(Value *V) { return cast<GlobalValue>(V)->isDiscardableIfUnused(); }
SHIM bool irh_Val_is_interposable(Value *V) { return cast<GlobalValue>(V)->isInterposable(); }

SHIM bool irh_Val_has_unnamed_address(Value *V) {
  return cast<GlobalValue>(V)->hasAtLeastLocalUnnamedAddr();
}

SHIM rust::String irh_Func_intrinsic_stem(Function *F) {
  Intrinsic::ID Id = F->getIntrinsicID();
  return Id == Intrinsic::not_intrinsic ? nullptr : text(Intrinsic::getBaseName(Id));
}

SHIM rust::Vec<void *> irh_Val_attributes_at(Value *V, uint32_t Index) {
  auto *F = dyn_cast<Function>(V);
  AttributeList All = F ? F->getAttributes() : cast<CallBase>(V)->getAttributes();
  AttributeSet Set = All.getAttributes(Index);
  return list<void *>(map_range(Set, [](Attribute A) { return A.getRawPointer(); }));
}

SHIM rust::String irh_Attr_spelling(void *A) {
  return text(Attribute::fromRawPointer(A).getAsString());
}

SHIM uint64_t irh_Attr_integer(void *Raw) {
  Attribute A = Attribute::fromRawPointer(Raw);
  return A.isIntAttribute() ? A.getValueAsInt() : 0;
}

SHIM Type *irh_Attr_held_type(void *Raw) {
  Attribute A = Attribute::fromRawPointer(Raw);
  return A.isTypeAttribute() ? A.getValueAsType() : nullptr;
}

SHIM bool irh_Inst_has_metadata(Instruction *I) { return I->hasMetadataOtherThanDebugLoc(); }

SHIM MDNode *irh_Inst_metadata_of_kind(Instruction *I, rust::str Kind) {
  return I->getMetadata(Kind.ref());
}

SHIM rust::Vec<Value *> irh_MetadataNode_constants(MDNode *Node) {
  SmallVector<Value *> Constants;
  for (const MDOperand &Operand : Node->operands())
    if (auto *C = mdconst::dyn_extract_or_null<Constant>(Operand))
      Constants.push_back(C);
  return list<Value *>(Constants);
}

SHIM rust::Vec<MDNode *> irh_MetadataNode_nodes(MDNode *Node) {
  SmallVector<MDNode *> Nodes;
  for (const MDOperand &Operand : Node->operands())
    if (auto *Inner = dyn_cast_or_null<MDNode>(Operand.get()))
      Nodes.push_back(Inner);
  return list<MDNode *>(Nodes);
}

SHIM rust::String irh_Val_operator_name(Value *V) {
  return text(Instruction::getOpcodeName(Operator::getOpcode(V)));
}

SHIM uint32_t irh_Val_operator_flags(Value *V) {
  uint32_t Flags = 0;
  auto Set = [&](unsigned Bit, bool On) { Flags |= uint32_t(On) << Bit; };
  if (auto *Op = dyn_cast<OverflowingBinaryOperator>(V))
    Set(0, Op->hasNoUnsignedWrap()), Set(1, Op->hasNoSignedWrap());
  if (auto *Op = dyn_cast<PossiblyExactOperator>(V))
    Set(2, Op->isExact());
  if (auto *Op = dyn_cast<PossiblyDisjointInst>(V))
    Set(3, Op->isDisjoint());
  if (auto *Op = dyn_cast<PossiblyNonNegInst>(V))
    Set(4, Op->hasNonNeg());
  if (auto *Op = dyn_cast<GEPOperator>(V))
    Set(6, Op->isInBounds()), Set(1, Op->isInBounds());
#if LLVM_AT_LEAST(19)
  if (auto *Op = dyn_cast<TruncInst>(V))
    Set(0, Op->hasNoUnsignedWrap()), Set(1, Op->hasNoSignedWrap());
  if (auto *Op = dyn_cast<GEPOperator>(V))
    Set(0, Op->hasNoUnsignedWrap()), Set(1, Op->hasNoUnsignedSignedWrap());
#endif
#if LLVM_AT_LEAST(20)
  if (auto *Op = dyn_cast<ICmpInst>(V))
    Set(5, Op->hasSameSign());
#endif
  if (auto *Op = dyn_cast<FPMathOperator>(V)) {
    Set(7, Op->hasNoNaNs()), Set(8, Op->hasNoInfs()), Set(9, Op->hasNoSignedZeros());
    Set(10, Op->hasAllowReciprocal()), Set(11, Op->hasAllowContract());
    Set(12, Op->hasApproxFunc()), Set(13, Op->hasAllowReassoc());
  }
  if (auto *I = dyn_cast<Instruction>(V))
    Set(14, I->isVolatile());
  if (auto *I = dyn_cast<AtomicCmpXchgInst>(V))
    Set(15, I->isWeak());
  if (auto *I = dyn_cast<CallInst>(V))
    Set(16, I->isTailCall()), Set(17, I->isMustTailCall());
  return Flags;
}

SHIM uint32_t irh_Val_predicate_number(Value *V) {
#if !LLVM_AT_LEAST(19)
  if (auto *Expression = dyn_cast<ConstantExpr>(V))
    return Expression->getPredicate();
#endif
  return cast<CmpInst>(V)->getPredicate();
}

SHIM Type *irh_Val_operator_type(Value *V) {
  if (auto *Alloca = dyn_cast<AllocaInst>(V))
    return Alloca->getAllocatedType();
  if (auto *Call = dyn_cast<CallBase>(V))
    return Call->getFunctionType();
  return cast<GEPOperator>(V)->getSourceElementType();
}

SHIM uint64_t irh_Inst_access_alignment(Instruction *I) {
  if (auto *Alloca = dyn_cast<AllocaInst>(I))
    return Alloca->getAlign().value();
  if (auto *Update = dyn_cast<AtomicRMWInst>(I))
    return Update->getAlign().value();
  if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(I))
    return Exchange->getAlign().value();
  return getLoadStoreAlignment(I).value();
}

SHIM uint32_t irh_Inst_ordering_number(Instruction *I) {
  AtomicOrdering Ordering = AtomicOrdering::NotAtomic;
  if (auto *Load = dyn_cast<LoadInst>(I))
    Ordering = Load->getOrdering();
  else if (auto *Store = dyn_cast<StoreInst>(I))
    Ordering = Store->getOrdering();
  else if (auto *Update = dyn_cast<AtomicRMWInst>(I))
    Ordering = Update->getOrdering();
  else if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(I))
    Ordering = Exchange->getMergedOrdering();
  else if (auto *Fence = dyn_cast<FenceInst>(I))
    Ordering = Fence->getOrdering();
  return static_cast<uint32_t>(Ordering);
}

SHIM rust::String irh_Inst_update_name(Instruction *I) {
  return text(AtomicRMWInst::getOperationName(cast<AtomicRMWInst>(I)->getOperation()));
}

static ArrayRef<unsigned> indicesOf(Instruction *I) {
  if (auto *Extract = dyn_cast<ExtractValueInst>(I))
    return Extract->getIndices();
  return cast<InsertValueInst>(I)->getIndices();
}

SHIM uint32_t irh_Inst_immediate_count(Instruction *I) {
  auto *Shuffle = dyn_cast<ShuffleVectorInst>(I);
  return Shuffle ? Shuffle->getShuffleMask().size() : indicesOf(I).size();
}

SHIM int64_t irh_Inst_immediate(Instruction *I, uint32_t Index) {
  auto *Shuffle = dyn_cast<ShuffleVectorInst>(I);
  return Shuffle ? int64_t(Shuffle->getMaskValue(Index)) : int64_t(indicesOf(I)[Index]);
}

SHIM uint32_t irh_Inst_bundle_count(Instruction *I) {
  return cast<CallBase>(I)->getNumOperandBundles();
}

SHIM rust::String irh_Inst_bundle_tag(Instruction *I, uint32_t Index) {
  return text(cast<CallBase>(I)->getOperandBundleAt(Index).getTagName());
}

SHIM uint32_t irh_Inst_bundle_size(Instruction *I, uint32_t Index) {
  return cast<CallBase>(I)->getOperandBundleAt(Index).Inputs.size();
}
