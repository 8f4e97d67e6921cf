#include "dependences.h"

#include "llvm/Analysis/ScalarEvolutionDivision.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

static std::optional<int64_t> number(const SCEV *S) {
  auto *Constant = dyn_cast<SCEVConstant>(S);
  return Constant ? Constant->getAPInt().trySExtValue() : std::nullopt;
}

Dependences::Access Dependences::access(Instruction *I) {
  auto [Known, IsNew] = Accesses.try_emplace(I);
  if (IsNew) {
    TypeSize Bytes = I->getModule()->getDataLayout().getTypeStoreSize(getLoadStoreType(I));
    Known->second = {SE.getSCEV(getLoadStorePointerOperand(I)), int64_t(Bytes.getFixedValue())};
  }
  return Known->second;
}

bool Dependences::isCarriedBy(Instruction *From, Instruction *To, const Loop *L) {
  Access A = access(From), B = access(To);
  if (haveSeparateArrays(A, B) || liesBelow(A, B, L) || liesBelow(B, A, L))
    return false;
  const SCEV *Distance = distance(From, To, L);
  return !Distance || !Distance->isZero();
}

// Two accesses that advance in step stay a fixed number of steps apart.
const SCEV *Dependences::distance(Instruction *From, Instruction *To, const Loop *L) {
  Access A = access(From), B = access(To);
  auto *Walk = dyn_cast<SCEVAddRecExpr>(A.Address);
  const SCEV *Gap = SE.getMinusSCEV(A.Address, B.Address);
  if (!Walk || Walk->getLoop() != L || isa<SCEVCouldNotCompute>(Gap) || !SE.isLoopInvariant(Gap, L))
    return nullptr;
  const SCEV *Step = Walk->getStepRecurrence(SE), *Steps, *Rest;
  if (std::abs(number(Step).value_or(0)) < std::max(A.Bytes, B.Bytes))
    return nullptr;
  SCEVDivision::divide(SE, Gap, Step, &Steps, &Rest);
  return Rest->isZero() ? Steps : nullptr;
}

bool Dependences::haveSeparateArrays(const Access &A, const Access &B) {
  auto *First = dyn_cast<SCEVUnknown>(SE.getPointerBase(A.Address));
  auto *Second = dyn_cast<SCEVUnknown>(SE.getPointerBase(B.Address));
  return First && Second && isIdentifiedObject(First->getValue()) &&
         isIdentifiedObject(Second->getValue()) &&
         AA.isNoAlias(First->getValue(), Second->getValue());
}

// The bounds may depend on the loops around `L`, and that is what decides a triangular nest.
bool Dependences::liesBelow(const Access &Low, const Access &High, const Loop *L) {
  const SCEV *Top = extreme(Low.Address, L, /*Highest=*/true);
  const SCEV *Bottom = extreme(High.Address, L, /*Highest=*/false);
  return Top && Bottom && number(SE.getMinusSCEV(Bottom, Top)).value_or(0) >= Low.Bytes;
}

// The highest or lowest address in a whole run of `L`, or null.
const SCEV *Dependences::extreme(const SCEV *Address, const Loop *L, bool Highest) {
  if (SE.isLoopInvariant(Address, L))
    return Address;
  auto *Walk = dyn_cast<SCEVAddRecExpr>(Address);
  std::optional<int64_t> Step = Walk ? number(Walk->getStepRecurrence(SE)) : std::nullopt;
  if (!Step)
    return nullptr;
  if ((*Step > 0) != Highest)
    return extreme(Walk->getStart(), L, Highest);
  const SCEV *Last = SE.getBackedgeTakenCount(Walk->getLoop());
  if (isa<SCEVCouldNotCompute>(Last))
    return nullptr;
  return extreme(Walk->evaluateAtIteration(Last, SE), L, Highest);
}

void Dependences::print(raw_ostream &OS, const Loop *L) {
  SmallVector<Instruction *> Stores, Loads;
  for (BasicBlock *Block : L->blocks())
    for (Instruction &I : *Block)
      if (isa<StoreInst, LoadInst>(I))
        (isa<StoreInst>(I) ? Stores : Loads).push_back(&I);
  for (Instruction *Store : Stores)
    for (Instruction *Load : Loads)
      if (isCarriedBy(Store, Load, L))
        OS << "store to %" << getLoadStorePointerOperand(Store)->getName() << " -> %"
           << Load->getName() << "\n";
}
