#include "shim.h"

#include "llvm-c/Core.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Intrinsics.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace rust {
using Opcode = LLVMOpcode;
using Ordering = LLVMAtomicOrdering;
using Predicate = CmpInst::Predicate;
} // namespace rust

using Values = rust::Slice<Value *>;

// The C API numbers opcodes in its own way.
template <class Kind> static Kind native(LLVMOpcode Opcode) {
  switch (Opcode) {
#define HANDLE_BINARY_INST(Number, Name, Class) HANDLE_CAST_INST(Number, Name, Class)
#define HANDLE_CAST_INST(Number, Name, Class)                                                      \
  case LLVM##Name:                                                                                 \
    return Kind(Number);
#include "llvm/IR/Instruction.def"
  default:
    return Kind();
  }
}

static SmallVector<OperandBundleDef, 1> bundles(Instruction *Funclet) {
  if (!Funclet)
    return {};
  return {OperandBundleDef("funclet", ArrayRef<Value *>(Funclet))};
}

static Value *padOrNone(LLVMContext *Context, Instruction *Pad) {
  return Pad ? static_cast<Value *>(Pad) : ConstantTokenNone::get(*Context);
}

SHIM Instruction *irh_Val_new_binary(Value *Left, LLVMOpcode Opcode, Value *Right) {
  return BinaryOperator::Create(native<Instruction::BinaryOps>(Opcode), Left, Right);
}

SHIM Instruction *irh_Val_new_compare(Value *Left, CmpInst::Predicate Predicate, Value *Right) {
  auto Opcode = CmpInst::isIntPredicate(Predicate) ? Instruction::ICmp : Instruction::FCmp;
  return CmpInst::Create(Opcode, Predicate, Left, Right);
}

SHIM Instruction *irh_Val_new_cast(Value *V, LLVMOpcode Opcode, Type *To) {
  return CastInst::Create(native<Instruction::CastOps>(Opcode), V, To);
}

SHIM Instruction *irh_Val_new_fneg(Value *V) { return UnaryOperator::CreateFNeg(V); }
SHIM Instruction *irh_Val_new_freeze(Value *V) { return new FreezeInst(V); }
SHIM Instruction *irh_Val_new_va_arg(Value *List, Type *T) { return new VAArgInst(List, T); }
SHIM Instruction *irh_Val_new_resume(Value *V) { return ResumeInst::Create(V); }

SHIM Instruction *irh_Val_new_select(Value *Condition, Value *Yes, Value *No) {
  return SelectInst::Create(Condition, Yes, No);
}

SHIM Instruction *irh_Val_new_extract_value(Value *V, rust::Slice<uint32_t> Path) {
  return ExtractValueInst::Create(V, Path.ref());
}

SHIM Instruction *irh_Val_new_insert_value(Value *V, Value *Part, rust::Slice<uint32_t> Path) {
  return InsertValueInst::Create(V, Part, Path.ref());
}

SHIM Instruction *irh_Val_new_extract_element(Value *V, Value *Index) {
  return ExtractElementInst::Create(V, Index);
}

SHIM Instruction *irh_Val_new_insert_element(Value *V, Value *Element, Value *Index) {
  return InsertElementInst::Create(V, Element, Index);
}

SHIM Instruction *irh_Val_new_shuffle(Value *Left, Value *Right, Value *Mask) {
  return new ShuffleVectorInst(Left, Right, Mask);
}

SHIM Instruction *irh_Val_new_gep(Value *Base, Type *T, Values Indices) {
  return GetElementPtrInst::Create(T, Base, Indices.ref());
}

SHIM Instruction *irh_Mod_new_alloca(Module *M, Type *T, Value *Count) {
  const DataLayout &Layout = M->getDataLayout();
  return new AllocaInst(T, Layout.getAllocaAddrSpace(), Count, Layout.getPrefTypeAlign(T));
}

SHIM Instruction *irh_Mod_new_load(Module *M, Type *T, Value *Address) {
  return new LoadInst(T, Address, "", false, M->getDataLayout().getABITypeAlign(T));
}

SHIM Instruction *irh_Mod_new_store(Module *M, Value *V, Value *Address) {
  return new StoreInst(V, Address, false, M->getDataLayout().getABITypeAlign(V->getType()));
}

SHIM uint64_t irh_Mod_size_of(Module *M, Type *T) {
  return M->getDataLayout().getTypeStoreSize(T).getKnownMinValue();
}

SHIM rust::String irh_Ctx_rmw_operation_name(LLVMContext *, uint32_t Operation) {
  if (Operation > AtomicRMWInst::LAST_BINOP)
    return nullptr;
  return text(AtomicRMWInst::getOperationName(AtomicRMWInst::BinOp(Operation)));
}

SHIM Instruction *irh_Val_new_rmw(Value *Address, uint32_t Operation, Value *V, uint64_t Alignment,
                                  LLVMAtomicOrdering Ordering) {
  return new AtomicRMWInst(AtomicRMWInst::BinOp(Operation), Address, V, Align(Alignment),
                           AtomicOrdering(Ordering), SyncScope::System);
}

SHIM Instruction *irh_Val_new_cmpxchg(Value *Address, Value *Expected, Value *New,
                                      uint64_t Alignment, LLVMAtomicOrdering Success,
                                      LLVMAtomicOrdering Failure) {
  return new AtomicCmpXchgInst(Address, Expected, New, Align(Alignment), AtomicOrdering(Success),
                               AtomicOrdering(Failure), SyncScope::System);
}

SHIM Instruction *irh_Ctx_new_fence(LLVMContext *Context, LLVMAtomicOrdering Ordering) {
  return new FenceInst(*Context, AtomicOrdering(Ordering));
}

SHIM Instruction *irh_Val_new_call(Value *Callee, Type *Signature, Values Arguments,
                                   Instruction *Funclet) {
  return CallInst::Create(cast<FunctionType>(Signature), Callee, Arguments.ref(), bundles(Funclet));
}

SHIM Instruction *irh_Val_new_invoke(Value *Callee, Type *Signature, Values Arguments,
                                     Instruction *Funclet, BasicBlock *Normal, BasicBlock *Pad) {
  return InvokeInst::Create(cast<FunctionType>(Signature), Callee, Normal, Pad, Arguments.ref(),
                            bundles(Funclet));
}

SHIM Instruction *irh_Ty_new_phi(Type *T) { return PHINode::Create(T, 2); }
SHIM Instruction *irh_Ty_new_landing_pad(Type *T) { return LandingPadInst::Create(T, 2); }
SHIM Instruction *irh_Block_new_br(BasicBlock *To) { return BranchInst::Create(To); }

SHIM Instruction *irh_Val_new_cond_br(Value *Condition, BasicBlock *Yes, BasicBlock *No) {
  return BranchInst::Create(Yes, No, Condition);
}

SHIM Instruction *irh_Val_new_switch(Value *V, BasicBlock *Default) {
  return SwitchInst::Create(V, Default, 2);
}

SHIM Instruction *irh_Val_new_indirect_br(Value *Address) {
  return IndirectBrInst::Create(Address, 2);
}

SHIM Instruction *irh_Ctx_new_ret(LLVMContext *Context, Value *V) {
  return ReturnInst::Create(*Context, V);
}

SHIM Instruction *irh_Ctx_new_unreachable(LLVMContext *Context) {
  return new UnreachableInst(*Context);
}

SHIM Instruction *irh_Ctx_new_catch_switch(LLVMContext *Context, Instruction *Parent,
                                           BasicBlock *Unwind) {
  return CatchSwitchInst::Create(padOrNone(Context, Parent), Unwind, 2);
}

SHIM Instruction *irh_Ctx_new_cleanup_pad(LLVMContext *Context, Instruction *Parent) {
  return CleanupPadInst::Create(padOrNone(Context, Parent));
}

SHIM Instruction *irh_Inst_new_catch_pad(Instruction *Switch, Values Arguments) {
  return CatchPadInst::Create(Switch, Arguments.ref());
}

SHIM Instruction *irh_Inst_new_catch_ret(Instruction *Pad, BasicBlock *To) {
  return CatchReturnInst::Create(Pad, To);
}

SHIM Instruction *irh_Inst_new_cleanup_ret(Instruction *Pad, BasicBlock *Unwind) {
  return CleanupReturnInst::Create(Pad, Unwind);
}

SHIM void irh_Inst_add_phi_edge(Instruction *Phi, Value *V, BasicBlock *From) {
  cast<PHINode>(Phi)->addIncoming(V, From);
}

SHIM rust::Vec<BasicBlock *> irh_Block_incoming_edges(BasicBlock *Block) {
  return list<BasicBlock *>(predecessors(Block));
}

SHIM void irh_Block_move_to_end(BasicBlock *Block) {
  Block->moveAfter(&Block->getParent()->back());
}

SHIM void irh_Val_set_name_with_suffix(Value *V, rust::str Name, rust::str Suffix) {
  V->setName(Name.ref() + Suffix.ref());
}

SHIM void irh_Inst_add_gep_flags(Instruction *I, bool InBounds, bool NUSW, bool NUW) {
#if LLVM_AT_LEAST(19)
  using Flags = GEPNoWrapFlags;
  cast<GetElementPtrInst>(I)->setNoWrapFlags(
      (InBounds ? Flags::inBounds() : Flags::none()) |
      (NUSW ? Flags::noUnsignedSignedWrap() : Flags::none()) |
      (NUW ? Flags::noUnsignedWrap() : Flags::none()));
#else
  cast<GetElementPtrInst>(I)->setIsInBounds(InBounds);
#endif
}

SHIM void irh_Inst_add_same_sign(Instruction *I) {
#if LLVM_AT_LEAST(20)
  cast<ICmpInst>(I)->setSameSign();
#endif
}

SHIM Value *irh_Mod_new_variable(Module *M, Type *T, rust::str Name) {
  return new GlobalVariable(*M, T, false, GlobalValue::ExternalLinkage, nullptr, Name.ref());
}

static void addAttribute(Value *Holder, uint32_t Index, Attribute Added) {
  if (auto *F = dyn_cast<Function>(Holder))
    F->addAttributeAtIndex(Index, Added);
  else
    cast<CallBase>(Holder)->addAttributeAtIndex(Index, Added);
}

SHIM void irh_Val_add_type_attribute(Value *Holder, uint32_t Index, rust::str Name, Type *T) {
  Attribute::AttrKind Kind = Attribute::getAttrKindFromName(Name.ref());
  addAttribute(Holder, Index, Attribute::get(Holder->getContext(), Kind, T));
}

SHIM bool irh_Val_add_plain_attribute(Value *Holder, uint32_t Index, rust::str Name) {
  Attribute::AttrKind Kind = Attribute::getAttrKindFromName(Name.ref());
  if (!Attribute::isEnumAttrKind(Kind) ||
      (Index == AttributeList::FunctionIndex && !Attribute::canUseAsFnAttr(Kind)))
    return false;
  addAttribute(Holder, Index, Attribute::get(Holder->getContext(), Kind));
  return true;
}

SHIM void irh_Val_copy_attributes(Value *To, uint32_t Index, Function *From, uint32_t FromIndex) {
  for (Attribute Copied : From->getAttributes().getAttributes(FromIndex))
    addAttribute(To, Index, Copied);
}

SHIM bool irh_Val_is_negative_int(Value *V) {
  return isa<ConstantInt>(V) && cast<ConstantInt>(V)->isNegative();
}

SHIM Type *irh_Ctx_struct_called(LLVMContext *Context, rust::str Name) {
  return StructType::getTypeByName(*Context, Name.ref());
}

SHIM Type *irh_Ctx_new_opaque_struct(LLVMContext *Context, rust::str Name) {
  return StructType::create(*Context, Name.ref());
}

SHIM void irh_Ty_give_fields(Type *Struct, rust::Slice<Type *> Fields, bool Packed) {
  cast<StructType>(Struct)->setBody(Fields.ref(), Packed);
}

SHIM rust::String irh_Ty_own_name(Type *T) {
  auto *Struct = dyn_cast<StructType>(T);
  return Struct && Struct->hasName() ? text(Struct->getName()) : nullptr;
}

SHIM Type *irh_Ty_lane_type(Type *T) { return T->getScalarType(); }
SHIM Type *irh_Ty_with_lane(Type *T, Type *Lane) { return T->getWithNewType(Lane); }

SHIM Type *irh_Ty_part_at(Type *T, rust::Slice<uint32_t> Path) {
  return ExtractValueInst::getIndexedType(T, Path.ref());
}

SHIM Type *irh_Ty_gep_target(Type *T, Values Indices) {
  return GetElementPtrInst::getIndexedType(T, Indices.ref());
}

SHIM Value *irh_Ty_const_halves(Type *T, uint64_t Low, uint64_t High) {
  return ConstantInt::get(T, APInt(128, {Low, High}).sextOrTrunc(T->getScalarSizeInBits()));
}

SHIM bool irh_Val_can_shuffle(Value *Left, Value *Right, Value *Mask) {
  return ShuffleVectorInst::isValidOperands(Left, Right, Mask);
}

SHIM rust::String irh_Mod_overload_name(Module *M, uint32_t ID, Type *Signature) {
  auto *FT = cast<FunctionType>(Signature);
  SmallVector<Intrinsic::IITDescriptor> Table;
  Intrinsic::getIntrinsicInfoTableEntries(ID, Table);
  ArrayRef<Intrinsic::IITDescriptor> Rest = Table;
  SmallVector<Type *> Overloads;
  if (Intrinsic::matchIntrinsicSignature(FT, Rest, Overloads) ||
      Intrinsic::matchIntrinsicVarArg(FT->isVarArg(), Rest))
    return nullptr;
  return text(Intrinsic::getName(ID, Overloads, M, FT));
}

SHIM rust::String irh_Ctx_intrinsic_base_name(LLVMContext *, uint32_t ID) {
  return text(Intrinsic::getBaseName(ID));
}

SHIM Value *irh_Mod_get_or_declare(Module *M, rust::str Name, Type *Signature) {
  return M->getOrInsertFunction(Name.ref(), cast<FunctionType>(Signature)).getCallee();
}
