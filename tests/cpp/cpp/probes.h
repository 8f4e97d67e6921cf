// A function for each way in which LLVM's authors take an argument or return a result.
#pragma once

#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/PostDominators.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/DataLayout.h"

#include <numeric>
#include <stdexcept>
#include <thread>

namespace probes {
using namespace llvm;

inline int scale(int64_t X, const unsigned &By, int Plus = 1) { return X * By + Plus; }
inline double halve(double X) { return X / 2; }
inline CmpInst::Predicate swapped(CmpInst::Predicate P) { return CmpInst::getSwappedPredicate(P); }

inline std::optional<int64_t> total(ArrayRef<int64_t> Numbers) {
  if (Numbers.empty())
    return std::nullopt;
  return std::accumulate(Numbers.begin(), Numbers.end(), int64_t(0));
}

inline std::vector<uint8_t> digits(uint64_t Number) {
  std::vector<uint8_t> Digits;
  for (; Number; Number /= 10)
    Digits.insert(Digits.begin(), Number % 10);
  return Digits;
}

inline std::string greet(StringRef Name, const std::string &Mark) {
  return GREETING " " + Name.str() + Mark;
}

inline SmallVector<StringRef> words(StringRef Text) {
  SmallVector<StringRef> Words;
  SplitString(Text, Words);
  return Words;
}

inline std::optional<StringRef> nameOf(const Value *V) {
  return V ? std::optional(V->getName()) : std::nullopt;
}

inline void describe(raw_ostream &OS, const Value &V) { OS << "value " << V.getName() << "\xff"; }
inline void describe(raw_ostream &OS, const SCEV *S) { OS << "expression " << *S; }

inline const SCEV *stride(ScalarEvolution &SE, const SCEVAddRecExpr *Address) {
  return Address->getStepRecurrence(SE);
}

inline const SCEV *difference(ScalarEvolution *SE, const SCEV *Left, const SCEV *Right) {
  return SE->getMinusSCEV(Left, Right);
}

inline const SCEV *sum(ScalarEvolution &SE, const SmallVectorImpl<const SCEV *> &Terms) {
  SmallVector<const SCEV *> Copy(Terms.begin(), Terms.end());
  return SE.getAddExpr(Copy);
}

inline ArrayRef<const SCEV *> operands(const SCEV *S) { return S->operands(); }
inline Value *pointerOf(StoreInst &Store) { return Store.getPointerOperand(); }
inline Loop *loopOf(const LoopInfo &LI, Instruction *I) { return LI.getLoopFor(I->getParent()); }
inline unsigned depthOf(const Loop *Scope) { return Scope ? Scope->getLoopDepth() : 0; }

inline SmallVector<BasicBlock *> headers(ArrayRef<const Loop *> Loops) {
  return to_vector(map_range(Loops, [](const Loop *L) { return L->getHeader(); }));
}

inline size_t countLoads(const std::vector<Value *> &Values) {
  return count_if(Values, [](Value *V) { return isa<LoadInst>(V); });
}

inline std::array<size_t, 2> argumentCount(Function &F, Function *Other) {
  return {F.arg_size(), Other->arg_size()};
}

inline uint64_t vectorBits(const TargetTransformInfo &TTI) {
  return TTI.getRegisterBitWidth(TargetTransformInfo::RGK_FixedWidthVector).getFixedValue();
}

inline bool isLibraryCall(const TargetLibraryInfo &TLI, const CallBase &Call) {
  LibFunc Which;
  return TLI.getLibFunc(Call, Which) && TLI.has(Which);
}

inline bool areSeparate(AAResults &AA, Value *A, Value *B) { return AA.isNoAlias(A, B); }
inline auto assumptions(AssumptionCache &AC) { return AC.assumptions(); }
inline unsigned pointerBits(const DataLayout &DL) { return DL.getPointerSizeInBits(); }

inline std::array<bool, 2> dominate(DominatorTree &DT, PostDominatorTree &PDT, Instruction *A,
                                    Instruction *B) {
  return {DT.dominates(A, B), PDT.dominates(A, B)};
}

inline const char *yesOrNull(bool Yes) { return Yes ? "yes" : nullptr; }
inline std::array<Value *, 2> withGap(Value *V) { return {V, nullptr}; }

// Each is a cache that has forgotten which function it was for.
inline const SCEV *firstExpr(const SCEV *S) {
  static const SCEV *First = S;
  return First;
}

inline const Loop *firstLoop(const Loop *L) {
  static const Loop *First = L;
  return First;
}

inline const SCEV *fromOwnEvolution(Function &F, TargetLibraryInfo &TLI, AssumptionCache &AC,
                                    DominatorTree &DT, LoopInfo &LI, Value *V) {
  return ScalarEvolution(F, TLI, AC, DT, LI).getSCEV(V);
}

inline void giveUp(bool WithReason) {
  if (WithReason)
    throw std::out_of_range("no such loop");
  throw 7;
}

struct Doomed {
  ~Doomed() { abort(); }
};

inline void erase(Instruction *I) { I->eraseFromParent(); }
inline void crash() { abort(); }
inline void hang() { std::this_thread::sleep_for(std::chrono::hours(1)); }

inline thread_local std::vector<std::string> Epitaphs;
inline std::vector<std::string> takeEpitaphs() { return std::exchange(Epitaphs, {}); }

class Memory {
  ScalarEvolution &SE;
  LoopInfo &LI;
  DominatorTree &DT;
  AssumptionCache &AC;
  std::string Name;
  std::vector<const SCEV *> Held;

public:
  Memory(ScalarEvolution &SE, LoopInfo &LI, DominatorTree &DT, AssumptionCache &AC, StringRef Name)
      : SE(SE), LI(LI), DT(DT), AC(AC), Name(Name) {}
  Memory(Memory &&) = delete;

  // It reads the analyses, which must outlive it.
  ~Memory() {
    size_t Terms = 0;
    for (const SCEV *S : Held)
      Terms += S->getExpressionSize();
    Epitaphs.push_back(Name + ": " + utostr(LI.getLoopsInPreorder().size()) + " loops, " +
                       utostr(Terms) + " terms");
  }

  static std::unique_ptr<Memory> create(ScalarEvolution &SE, LoopInfo &LI, DominatorTree &DT,
                                        AssumptionCache &AC, StringRef Name) {
    return Name.empty() ? nullptr : std::make_unique<Memory>(SE, LI, DT, AC, Name);
  }

  void remember(const SCEV *S) { Held.push_back(S); }
  const std::vector<const SCEV *> &recall() const { return Held; }
  bool holds(Value *V) const { return is_contained(Held, SE.getSCEV(V)); }
  bool sharesWith(const Memory &Other) const { return Held == Other.Held; }
  size_t assumptionCount() { return AC.assumptions().size(); }

  bool isLikeFresh(Function &F, PostDominatorTree &PDT) const {
    DominatorTree Tree(F);
    LoopInfo Loops(Tree);
    std::string Kept, Fresh;
    raw_string_ostream KeptOut(Kept), FreshOut(Fresh);
    LI.print(KeptOut), Loops.print(FreshOut);
    auto HasItsDepth = [&](BasicBlock &B) { return LI.getLoopDepth(&B) == Loops.getLoopDepth(&B); };
    return Kept == Fresh && all_of(F, HasItsDepth) && !DT.compare(Tree) &&
           !PDT.compare(PostDominatorTree(F));
  }

  struct First {
    const Memory &Of;
    const SCEV *expr() const { return Of.Held.front(); }
    ~First() { Epitaphs.push_back("the first of " + Of.Name); }
  };
  First first() const { return {*this}; }
};
} // namespace probes
