//! Running IR on the JIT, with the real unwinder.

mod compile;
mod jit;
mod scalar;
mod signature;
mod thunks;

pub(crate) use self::compile::{External, Setup};
pub use self::jit::{Jit, JitBuilder};
pub use self::scalar::{Argument, Arguments, Closure, ClosureResult, Scalar};
pub(crate) use self::signature::{Kind, Signature};
pub use crate::llvm::exec::Exception;
