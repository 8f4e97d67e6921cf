//! LLVM's side of `emit`.
