//! LLVM's side of `eh`.
