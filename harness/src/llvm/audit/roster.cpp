#include "shim.h"

#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/ValueHandle.h"

#include <deque>

using namespace llvm;

struct Roster {
  struct Entry final : CallbackVH {
    BasicBlock *Block;
    Type *Result;
    unsigned Opcode;
    bool HadLocation;
    Value *Replacement = nullptr;

    Entry(Instruction &I)
        : CallbackVH(&I), Block(I.getParent()), Result(I.getType()), Opcode(I.getOpcode()),
          HadLocation(I.getDebugLoc()) {}
    void allUsesReplacedWith(Value *New) override { Replacement = New; }
    Instruction *get() const { return cast_or_null<Instruction>(getValPtr()); }
  };
  std::deque<Entry> Entries;
};

namespace rust {
using Member = ::Roster::Entry *;
using Roster = ::Roster *;
} // namespace rust

SHIM Roster *irh_Ctx_new_roster(LLVMContext *) { return new Roster; }
SHIM void irh_Roster_delete(Roster *R) { delete R; }

SHIM void irh_Roster_add(Roster *R, Function *F) {
  for (Instruction &I : instructions(F))
    R->Entries.emplace_back(I);
}

SHIM rust::Vec<rust::Member> irh_Roster_members(Roster *R) {
  return list<rust::Member>(make_pointer_range(R->Entries));
}

SHIM Instruction *irh_Roster_first_detached(Roster *R) {
  for (Roster::Entry &Entry : R->Entries)
    if (Instruction *I = Entry.get(); I && !(I->getParent() && I->getFunction()))
      return I;
  return nullptr;
}

SHIM Instruction *irh_Member_survivor(rust::Member Entry) { return Entry->get(); }
SHIM BasicBlock *irh_Member_former_block(rust::Member Entry) { return Entry->Block; }
SHIM Type *irh_Member_result_type(rust::Member Entry) { return Entry->Result; }
SHIM uint32_t irh_Member_operation(rust::Member Entry) { return Entry->Opcode; }
SHIM bool irh_Member_had_location(rust::Member Entry) { return Entry->HadLocation; }
SHIM Value *irh_Member_replacement(rust::Member Entry) { return Entry->Replacement; }
SHIM uint32_t irh_Inst_operation_number(Instruction *I) { return I->getOpcode(); }
