#include "shim.h"

#include "llvm/Support/PrettyStackTrace.h"

#include <setjmp.h>
#include <sys/syscall.h>
#include <unistd.h>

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

// `exit` runs handlers and `_exit` does not, so the program has its own. Weak, as a sanitizer's
// runtime may have one too.
SHIM int irh_status_at_exit(int Status);

SHIM __attribute__((weak)) void _exit(int Status) {
  syscall(SYS_exit_group, irh_status_at_exit(Status));
  __builtin_unreachable();
}

SHIM __attribute__((weak)) void _Exit(int Status) noexcept { _exit(Status); }
