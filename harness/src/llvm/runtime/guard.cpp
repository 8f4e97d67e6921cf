#include "shim.h"

#include "llvm/Support/PrettyStackTrace.h"

#include <setjmp.h>

// Rust cannot call a function that returns twice. False if `irh_jump` came back here.
SHIM bool irh_run_with_jump_target(void **Target, void (*Body)(void *), void *Data) {
  sigjmp_buf Buffer;
  const void *PrettyStack = llvm::SavePrettyStackState();
  *Target = &Buffer;
  if (sigsetjmp(Buffer, /*savemask=*/0)) {
    llvm::RestorePrettyStackState(PrettyStack);
    return false;
  }
  Body(Data);
  return true;
}

SHIM void irh_jump(void *Target) { siglongjmp(*static_cast<sigjmp_buf *>(Target), 1); }
