// A small dependence analysis, written as for any LLVM pass. It knows nothing of its tests.
#pragma once

#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"

// Answers questions about two loads or stores in a loop, within one iteration of each loop around
// that one. It assumes that no address wraps, as `inbounds` promises.
class Dependences {
public:
  Dependences(llvm::ScalarEvolution &SE, llvm::AAResults &AA) : SE(SE), AA(AA) {}

  // Whether they may touch the same memory in different iterations of `L`.
  bool isCarriedBy(llvm::Instruction *From, llvm::Instruction *To, const llvm::Loop *L);

  // How many iterations of `L` after `From` the access `To` touches the same memory. Null unless
  // that is always the same number.
  const llvm::SCEV *distance(llvm::Instruction *From, llvm::Instruction *To, const llvm::Loop *L);

  // Each dependence that `L` carries, from a store to a load.
  void print(llvm::raw_ostream &OS, const llvm::Loop *L);

private:
  struct Access {
    const llvm::SCEV *Address;
    int64_t Bytes;
  };

  Access access(llvm::Instruction *I);
  bool haveSeparateArrays(const Access &A, const Access &B);
  bool liesBelow(const Access &Low, const Access &High, const llvm::Loop *L);
  const llvm::SCEV *extreme(const llvm::SCEV *Address, const llvm::Loop *L, bool Highest);

  llvm::ScalarEvolution &SE;
  llvm::AAResults &AA;
  llvm::DenseMap<llvm::Instruction *, Access> Accesses;
};
