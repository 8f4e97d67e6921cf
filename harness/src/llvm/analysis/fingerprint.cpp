#include "shim.h"

#include "llvm-c/Core.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ValueHandle.h"

#include <deque>

using namespace llvm;

namespace {
// An instruction keeps its predicate, alignment, ordering and the like in this protected field.
struct SubclassData : Value {
  static unsigned of(const Value &V) { return (V.*&SubclassData::getSubclassDataFromValue)(); }
};
} // namespace

// Copies out each field that an analysis can read. It compares nothing and decides nothing.
struct Fingerprint {
  SmallVector<uintptr_t, 256> Words;
  SmallVector<Value *, 32> Values;
  SmallVector<Value *> Tables;
  bool EntersTables = false, HasGlobal = false, HasBrokenBlock = false;
  size_t WordsBeforeEnd = 0;
  Instruction *Stray = nullptr;

  SmallVector<PointerUnion<Constant *, MDTuple *>> Pending;
  SmallPtrSet<void *, 16> Seen;

  void clear() {
    Words.clear(), Values.clear(), Tables.clear(), Seen.clear();
    EntersTables = HasGlobal = HasBrokenBlock = false, WordsBeforeEnd = 0, Stray = nullptr;
  }

  template <class... Fields> void put(Fields... Field) { (Words.push_back(uintptr_t(Field)), ...); }
  void putText(StringRef Text) { put(size_t(hash_value(Text))); }

  void refer(Value *V) {
    put(V);
    if (auto *C = dyn_cast_or_null<Constant>(V);
        C && !isa<ConstantData>(C) && Seen.insert(C).second)
      Pending.push_back(C);
  }

  void refer(Metadata *Data) {
    put(Data);
    if (auto *Tuple = dyn_cast_or_null<MDTuple>(Data); Tuple && Seen.insert(Tuple).second)
      Pending.push_back(Tuple);
  }

  template <class Holder> void putAttachments(Holder &H) {
    SmallVector<std::pair<unsigned, MDNode *>, 4> Attachments;
    H.getAllMetadata(Attachments);
    for (auto [Kind, Node] : Attachments)
      if (Kind != LLVMContext::MD_dbg)
        put(Kind), refer(Node);
  }

  void putGlobal(GlobalValue &G) {
    put(G.getLinkage(), G.getVisibility(), G.getUnnamedAddr(), G.isDSOLocal(), G.isDeclaration(),
        G.getThreadLocalMode(), G.getValueType(), G.getValueType()->isSized());
    putText(G.getName());
    HasGlobal = true;
    if (auto *F = dyn_cast<Function>(&G))
      put(F->getAttributes().getRawPointer(), F->getCallingConv(), encode(F->getAlign()));
    if (auto *V = dyn_cast<GlobalVariable>(&G))
      put(V->isConstant(), V->isExternallyInitialized(), encode(V->getAlign()), V->hasSection());
    if (auto *Object = dyn_cast<GlobalObject>(&G))
      putAttachments(*Object);
  }

  void putConstant(Constant &C) {
    Values.push_back(&C);
    if (auto *G = dyn_cast<GlobalValue>(&C))
      putGlobal(*G);
    auto *Variable = dyn_cast<GlobalVariable>(&C);
    if (isa<Function>(C) || (Variable && !Variable->isConstant()))
      return;
    for (Value *Operand : C.operands())
      if (Variable && !EntersTables && !isa<ConstantData>(Operand))
        put(Operand), Values.push_back(Operand), Tables.push_back(Operand);
      else
        refer(Operand);
  }

  void putPending() {
    while (!Pending.empty())
      if (auto Next = Pending.pop_back_val(); auto *C = dyn_cast<Constant *>(Next))
        putConstant(*C);
      else
        for (Metadata *Operand : cast<MDTuple *>(Next)->operands())
          refer(Operand);
  }

  void putLocal(Value &V, Function &F) {
    put(&V, V.getType());
    // No analysis holds on to a `ret`, and a proxy sequence replaces its own.
    if (!isa<ReturnInst>(V))
      Values.push_back(&V);
    for (User *U : V.users())
      if (auto *I = dyn_cast<Instruction>(U); I && (!I->getParent() || I->getFunction() != &F))
        Stray = I;
  }

  void putInstruction(Instruction &I) {
    put(I.getValueID(), I.getRawSubclassOptionalData(), SubclassData::of(I), I.getNumOperands());
    for (Value *Operand : I.operands())
      refer(Operand);
    if (auto *Phi = dyn_cast<PHINode>(&I))
      for (BasicBlock *Incoming : Phi->blocks())
        put(Incoming);
    else if (auto *Call = dyn_cast<CallBase>(&I))
      put(Call->getAttributes().getRawPointer(), Call->getFunctionType());
    else if (auto *GEP = dyn_cast<GetElementPtrInst>(&I))
      put(GEP->getSourceElementType());
    else if (auto *Alloca = dyn_cast<AllocaInst>(&I))
      put(Alloca->getAllocatedType());
    else if (auto *Shuffle = dyn_cast<ShuffleVectorInst>(&I))
      put(Shuffle->getShuffleMaskForBitcode());
    else if (auto *Switch = dyn_cast<SwitchInst>(&I))
      for (auto Case : Switch->cases())
        put(Case.getCaseValue());
    if (I.hasMetadataOtherThanDebugLoc())
      putAttachments(I);
  }

  void putModule(Module &M) {
    put(&M);
    putText(M.getDataLayoutStr());
    putText(LLVMGetTarget(wrap(&M)));
    if (NamedMDNode *Flags = M.getModuleFlagsMetadata())
      for (MDNode *Flag : Flags->operands())
        refer(Flag);
  }
};

struct Tripwire {
  struct Wire final : CallbackVH {
    bool &Tripped;
    Wire(Value *V, bool &Tripped) : CallbackVH(V), Tripped(Tripped) {}
    void deleted() override { Tripped = true, setValPtr(nullptr); }
    void allUsesReplacedWith(Value *) override { Tripped = true; }
  };
  bool Tripped = false;
  std::deque<Wire> Wires;
};

namespace rust {
using Fingerprint = ::Fingerprint *;
using Tripwire = ::Tripwire *;
using Words = const uintptr_t *;
} // namespace rust

SHIM Fingerprint *irh_Ctx_new_fingerprint(LLVMContext *) { return new Fingerprint; }
SHIM void irh_Fingerprint_delete(Fingerprint *P) { delete P; }

SHIM void irh_Fingerprint_take_constant(Fingerprint *P, Value *Constant) {
  P->clear();
  P->refer(Constant);
  P->putPending();
}

SHIM void irh_Fingerprint_take_table(Fingerprint *P, Value *Initializer) {
  P->clear();
  P->EntersTables = true;
  P->refer(Initializer);
  P->putPending();
}

SHIM void irh_Fingerprint_take_function(Fingerprint *P, Function *F) {
  P->clear();
  P->putModule(*F->getParent());
  P->refer(F);
  for (Argument &A : F->args())
    P->putLocal(A, *F);
  for (BasicBlock &Block : *F) {
    P->putLocal(Block, *F);
    for (User *Branch : Block.users())
      P->put(Branch);
    for (Instruction &I : Block) {
      P->putPending();
      size_t Start = P->Words.size();
      P->putLocal(I, *F);
      P->putInstruction(I);
      P->WordsBeforeEnd = isa<ReturnInst>(I) ? Start : P->Words.size();
    }
  }
  P->putPending();
  // The personality comes last, because the first `try` that is appended to a sequence sets it.
  for (Value *Operand : F->operands())
    P->refer(Operand);
  P->putPending();
}

SHIM void irh_Fingerprint_take_graph(Fingerprint *P, Function *F) {
  P->clear();
  for (BasicBlock &Block : *F) {
    P->putLocal(Block, *F);
#if LLVM_AT_LEAST(20)
    // A dominator tree finds a block by its number.
    P->put(Block.getNumber());
#endif
    for (User *U : Block.users())
      if (auto *Branch = dyn_cast<Instruction>(U); Branch && Branch->getParent())
        P->put(1), P->HasBrokenBlock |= Branch != Branch->getParent()->getTerminator();
    Instruction *End = Block.getTerminator();
    P->HasBrokenBlock |= !End;
    for (unsigned Edge = 0; End && Edge < End->getNumSuccessors(); ++Edge) {
      auto *Target = dyn_cast_or_null<BasicBlock>(static_cast<Value *>(End->getSuccessor(Edge)));
      P->put(0, Target), P->HasBrokenBlock |= !Target || Target->getParent() != F;
    }
    // Only a `ret` may give way to edges. The small numbers keep the lists apart.
    P->WordsBeforeEnd = P->Words.size() + !isa_and_nonnull<ReturnInst>(End);
    P->put(2);
  }
}

SHIM bool irh_Fingerprint_has_a_broken_block(Fingerprint *P) { return P->HasBrokenBlock; }
SHIM rust::Words irh_Fingerprint_first_word(Fingerprint *P) { return P->Words.data(); }
SHIM size_t irh_Fingerprint_word_count(Fingerprint *P) { return P->Words.size(); }
SHIM size_t irh_Fingerprint_words_before_end(Fingerprint *P) { return P->WordsBeforeEnd; }
SHIM rust::Vec<Value *> irh_Fingerprint_tables(Fingerprint *P) { return list<Value *>(P->Tables); }
SHIM bool irh_Fingerprint_has_a_global(Fingerprint *P) { return P->HasGlobal; }
SHIM Instruction *irh_Fingerprint_stray_user(Fingerprint *P) { return P->Stray; }

SHIM Tripwire *irh_Fingerprint_tripwire(Fingerprint *P) {
  auto *T = new Tripwire;
  for (Value *V : P->Values)
    T->Wires.emplace_back(V, T->Tripped);
  return T;
}

SHIM bool irh_Tripwire_is_tripped(Tripwire *T) { return T->Tripped; }
SHIM void irh_Tripwire_delete(Tripwire *T) { delete T; }
