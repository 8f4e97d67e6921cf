//! LLVM's side of `check`.
