// The types that the files of this folder share.
#pragma once

#include "shim.h"

#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/IR/Dominators.h"

struct Facts {
  llvm::TargetLibraryInfo Library;
  llvm::AssumptionCache Assumptions;
};

namespace rust {
using DomTree = llvm::DominatorTree *;
using Facts = ::Facts *;
using LoopForest = llvm::LoopInfo *;
using LoopNode = const llvm::Loop *;
} // namespace rust
