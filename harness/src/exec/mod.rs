//! Running IR on the JIT, with the real unwinder.

mod compile;
mod convention;
mod guards;
mod jit;
mod reference;
mod scalar;
mod signature;
mod target;
mod thunks;

pub(crate) use self::compile::{External, Setup};
pub use self::jit::{Jit, JitBuilder};
pub use self::reference::Data;
pub(crate) use self::scalar::Passed;
pub use self::scalar::{Argument, Arguments, Closure, ClosureResult, Scalar};
pub(crate) use self::signature::{Kind, Signature};
pub use crate::llvm::exec::{Exception, Plain};
