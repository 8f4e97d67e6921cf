//! Running IR as machine code, on LLVM's JIT and with the real unwinder.
//!
//! Start from [`IrWorld::jit`]. The traits here say which Rust types can be passed to that code, and
//! which closures can stand for its external functions. Machine code does not show poison or
//! undefined behaviour; the [interpreter](crate::interpret) does.
//!
//! [`IrWorld::jit`]: crate::IrWorld::jit

/// Calls a macro with from one to twelve type parameters, each with its position.
macro_rules! for_each_arity {
    ($macro:ident) => {
        for_each_arity!($macro [] A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9, K 10, L 11,);
    };
    ($macro:ident [$($done:tt)*]) => {};
    ($macro:ident [$($done:tt)*] $ty:ident $index:tt, $($rest:tt)*) => {
        $macro!($($done)* $ty $index);
        for_each_arity!($macro [$($done)* $ty $index,] $($rest)*);
    };
}

mod bind;
mod builder;
mod closure;
mod compile;
mod convention;
mod datum;
mod guards;
mod jit;
mod loans;
mod memory;
mod native;
mod reference;
mod target;
mod thunks;
mod variable;

pub use ir_harness_macros::Datum;

pub use self::builder::JitBuilder;
pub(crate) use self::closure::External;
pub use self::closure::{Caller, Closure, ClosureResult};
pub(crate) use self::compile::Setup;
pub use self::datum::{Argument, Arguments, Datum};
pub(crate) use self::datum::{Passed, Received};
pub use self::jit::Jit;
pub use self::memory::Memory;
pub(crate) use self::memory::{Backend, Contents};
pub use self::native::{CType, NativeFunction};
pub use self::reference::Data;
pub(crate) use self::reference::Reference;
pub(crate) use self::variable::{Supplied, Variable, no_such_variable};
pub use crate::llvm::exec::{Exception, Plain, UncheckedFunction};
pub(crate) use crate::llvm::exec::{Kind, Signature, all_stand_for, listed};

/// What `#[derive(Datum)]` expands to.
#[doc(hidden)]
pub mod support {
    pub use super::datum::{Passed, Received};
    pub use crate::llvm::exec::Kind;
}
