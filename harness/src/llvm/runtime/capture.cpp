#include "shim.h"

#include <cstdio>

SHIM void irh_flush_outputs() {
  llvm::outs().flush();
  std::fflush(nullptr);
}
