#include "shim.h"

#include "llvm/Analysis/ScalarEvolution.h"

namespace llvm {
// `ScalarEvolution` names this class as a friend, and leaves it to a test program to define.
class ScalarEvolutionsTest {
public:
  static BumpPtrAllocator &allocator(ScalarEvolution &SE) { return SE.SCEVAllocator; }
};
} // namespace llvm

SHIM bool irh_Evolution_has_allocated(llvm::ScalarEvolution *SE, size_t Address) {
  auto &Allocator = llvm::ScalarEvolutionsTest::allocator(*SE);
  return Allocator.identifyObject(reinterpret_cast<const void *>(Address)).has_value();
}

SHIM const llvm::SCEV *irh_Evolution_could_not_compute(llvm::ScalarEvolution *SE) {
  return SE->getCouldNotCompute();
}
