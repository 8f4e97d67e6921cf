#include "shim.h"

#include "llvm/IR/GetElementPtrTypeIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ValueHandle.h"
#include "llvm/IR/ValueSymbolTable.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/Error.h"
#include "llvm/TargetParser/Triple.h"

using namespace llvm;

namespace rust {
using Cursor = IRBuilder<> *;
using Watch = WeakVH *;
} // namespace rust

SHIM rust::String irh_Val_printed_as_operand(Value *V) {
  return printed([&](raw_ostream &Out) { V->printAsOperand(Out, /*PrintType=*/false); });
}

SHIM void irh_Val_drop_contents(Value *V) {
  if (auto *F = dyn_cast<Function>(V))
    return F->dropAllReferences();
  cast<User>(V)->dropAllReferences();
}

SHIM void irh_Val_erase_global(Value *V) { cast<GlobalValue>(V)->eraseFromParent(); }

SHIM void irh_Val_drop_dead_users(Value *V) { cast<Constant>(V)->removeDeadConstantUsers(); }
SHIM bool irh_Val_is_plain_data(Value *V) { return isa<ConstantData>(V); }

SHIM WeakVH *irh_Val_watch(Value *V) { return new WeakVH(V); }
SHIM Value *irh_Watch_get(WeakVH *Watch) { return *Watch; }
SHIM void irh_Watch_delete(WeakVH *Watch) { delete Watch; }

SHIM rust::String irh_Inst_opcode_name(Instruction *I) { return text(I->getOpcodeName()); }
SHIM void irh_Inst_drop_operands(Instruction *I) { I->dropAllReferences(); }

SHIM void irh_Inst_insert(Instruction *I, BasicBlock *Block, Instruction *Next) {
  I->insertInto(Block, Next ? Next->getIterator() : Block->end());
}

SHIM bool irh_Inst_needs_constant_operand(Instruction *I, uint32_t Index) {
  if (auto *GEP = dyn_cast<GetElementPtrInst>(I))
    return Index > 0 && std::next(gep_type_begin(GEP), Index - 1).isStruct();
  return isa<SwitchInst>(I) && Index > 0 && isa<ConstantInt>(I->getOperand(Index));
}

SHIM Instruction *irh_Block_append_return(BasicBlock *Block) {
  return ReturnInst::Create(Block->getContext(), Block);
}

SHIM void irh_Func_make_opaque(Function *F) {
  F->setDoesNotThrow();
  F->setWillReturn();
  F->setOnlyAccessesInaccessibleMemory();
}

SHIM void irh_Func_forget_inferred_attributes(Function *F) {
  for (auto Kind :
       {Attribute::Memory, Attribute::MustProgress, Attribute::NoFree, Attribute::NoRecurse,
        Attribute::NoReturn, Attribute::NoSync, Attribute::NoUnwind, Attribute::WillReturn})
    F->removeFnAttr(Kind);
}

SHIM Instruction *irh_Func_detached_operand(Function *F) {
  for (BasicBlock &Block : *F)
    for (Instruction &User : Block)
      for (Value *Operand : User.operands())
        if (auto *I = dyn_cast_or_null<Instruction>(Operand); I && !I->getParent())
          return I;
  return nullptr;
}

SHIM uint32_t irh_Func_instruction_count(Function *F) { return F->getInstructionCount(); }

SHIM rust::String irh_Ctx_opcode_names(LLVMContext *) {
  return printed([](raw_ostream &Out) {
    for (unsigned Opcode = Instruction::TermOpsBegin; Opcode != Instruction::OtherOpsEnd; ++Opcode)
      if (Opcode != Instruction::UserOp1 && Opcode != Instruction::UserOp2)
        Out << Instruction::getOpcodeName(Opcode) << ' ';
  });
}

SHIM void irh_Block_delete(BasicBlock *Block) { delete Block; }

SHIM Value *irh_Func_local(Function *F, rust::str Name) {
  return F->getValueSymbolTable()->lookup(Name.ref());
}

SHIM rust::String irh_Func_verify(Function *F) {
  std::string Complaints;
  raw_string_ostream Out(Complaints);
  return verifyFunction(*F, &Out) ? text(Complaints) : nullptr;
}

SHIM rust::String irh_Mod_verify(Module *M) {
  std::string Complaints;
  raw_string_ostream Out(Complaints);
  return verifyModule(*M, &Out) ? text(Complaints) : nullptr;
}

SHIM Value *irh_Mod_global(Module *M, rust::str Name) { return M->getNamedValue(Name.ref()); }

SHIM rust::Vec<Value *> irh_Mod_globals(Module *M) {
  SmallVector<Value *> Globals;
  for (GlobalValue &Global : M->global_values())
    Globals.push_back(&Global);
  return list<Value *>(Globals);
}

SHIM void irh_Mod_add_stand_in(Module *M, Value *Global) {
  new GlobalVariable(*M, Type::getInt8Ty(M->getContext()), false, GlobalValue::ExternalLinkage,
                     nullptr, Global->getName(), nullptr, GlobalValue::NotThreadLocal,
                     Global->getType()->getPointerAddressSpace());
}

SHIM void irh_Mod_add_comdats_of(Module *M, Module *Other) {
  for (auto &Entry : Other->getComdatSymbolTable())
    M->getOrInsertComdat(Entry.first());
}

SHIM void irh_Mod_drop_instruction_operands(Module *M) {
  for (Function &F : *M)
    for (BasicBlock &Block : F)
      Block.dropAllReferences();
}

SHIM void irh_Mod_take_global(Module *M, Value *Global) {
  cast<GlobalValue>(Global)->removeFromParent();
  if (auto *F = dyn_cast<Function>(Global))
    return M->getFunctionList().push_back(F);
  M->insertGlobalVariable(cast<GlobalVariable>(Global));
}

SHIM void irh_Mod_set_triple(Module *M, rust::str Name) {
#if LLVM_AT_LEAST(21)
  M->setTargetTriple(Triple(Triple::normalize(Name.ref())));
#else
  M->setTargetTriple(Triple::normalize(Name.ref()));
#endif
}

SHIM rust::String irh_Mod_set_data_layout(Module *M, rust::str Text) {
  Expected<DataLayout> Layout = DataLayout::parse(Text.ref());
  if (!Layout)
    return text(toString(Layout.takeError()));
  M->setDataLayout(*Layout);
  return nullptr;
}

SHIM Module *irh_Ctx_new_module(LLVMContext *Context, rust::str Name) {
  return new Module(Name.ref(), *Context);
}

SHIM void irh_Ctx_respect_remark_filters(LLVMContext *Context) {
  Context->setDiagnosticHandlerCallBack(Context->getDiagnosticHandlerCallBack(),
                                        Context->getDiagnosticContext(), /*RespectFilters=*/true);
}

// Reads neither the block nor the instruction, which may be deleted.
SHIM Instruction *irh_Cursor_next_instruction(IRBuilder<> *Builder) {
  BasicBlock::iterator Next = Builder->GetInsertPoint();
  return Next == Builder->GetInsertBlock()->end() ? nullptr : &*Next;
}
