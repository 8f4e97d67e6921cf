//! LLVM's side of `pass`.
