#include "shim.h"

#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace rust {
using Operand = Use *;
} // namespace rust

SHIM uint32_t irh_Operand_index(Use *U) { return U->getOperandNo(); }
SHIM bool irh_Inst_must_not_be_poison(Instruction *I) { return programUndefinedIfPoison(I); }
SHIM bool irh_Inst_is_volatile_access(Instruction *I) { return I->isVolatile(); }

SHIM void irh_Inst_move_before(Instruction *I, Instruction *Next) {
  I->moveBefore(*Next->getParent(), Next->getIterator());
}

// A plain access can have no scope, and the C API sets the ordering of a `cmpxchg` elsewhere.
SHIM void irh_Inst_change_ordering(Instruction *I, uint32_t Number) {
  auto Ordering = AtomicOrdering(Number);
  auto Scope = Number ? getAtomicSyncScopeID(I).value_or(SyncScope::System) : SyncScope::System;
  if (auto *Load = dyn_cast<LoadInst>(I))
    Load->setAtomic(Ordering, Scope);
  else if (auto *Store = dyn_cast<StoreInst>(I))
    Store->setAtomic(Ordering, Scope);
  else if (auto *Update = dyn_cast<AtomicRMWInst>(I))
    Update->setOrdering(Ordering);
  else if (auto *Exchange = dyn_cast<AtomicCmpXchgInst>(I))
    Exchange->setSuccessOrdering(Ordering);
  else
    cast<FenceInst>(I)->setOrdering(Ordering);
}
