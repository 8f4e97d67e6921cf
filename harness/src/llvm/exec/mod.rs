//! LLVM's side of `exec`.
