#include "shim.h"

#include "llvm/IR/Function.h"
#include "llvm/IR/Instructions.h"

// An instruction's last operands lie before it.
static void prefetchAround(const void *Node) {
  for (int Offset : {-32, 24, 72})
    __builtin_prefetch(static_cast<const char *>(Node) + Offset);
}

SHIM void irh_Inst_prefetch(llvm::Instruction *I) { prefetchAround(I); }

// Walks many linked lists in turns, so that their cache misses overlap.
template <class Node, class Visitor>
static void walkInTurns(llvm::SmallVectorImpl<Node *> &Queue, size_t Limit, Visitor NextOf) {
  for (size_t At = 0; At != Queue.size() && At != Limit; ++At)
    if (Node *Next = NextOf(Queue[At])) {
      prefetchAround(Next);
      Queue.push_back(Next);
    }
}

SHIM void irh_Mod_prefetch(llvm::Module *, rust::Slice<llvm::Function *> Functions) {
  constexpr size_t Limit = 2048;
  llvm::SmallVector<llvm::BasicBlock *, 256> Blocks;
  llvm::SmallVector<llvm::Instruction *, 2048> Instructions;
  for (llvm::Function *F : Functions.ref())
    Blocks.push_back(&F->front());
  walkInTurns(Blocks, Limit, [&](llvm::BasicBlock *Block) {
    if (!Block->empty()) {
      __builtin_prefetch(&Block->front());
      __builtin_prefetch(&Block->back());
      Instructions.push_back(&Block->front());
    }
    return Block->getNextNode();
  });
  walkInTurns(Instructions, 2 * Limit, [](llvm::Instruction *I) { return I->getNextNode(); });
}
