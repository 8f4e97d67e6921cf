//! LLVM's side of `analysis`.
