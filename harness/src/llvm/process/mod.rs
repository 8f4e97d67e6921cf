//! LLVM's side of `process`.
