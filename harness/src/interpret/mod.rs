//! An interpreter of LLVM IR that knows poison, undefined behaviour and exceptions.
//!
//! Start from [`IrWorld::interpret`], which gives an [`Interpreter`] to set up and call. The call
//! returns a [`Run`], with the result and each value that you asked to watch. Undefined behaviour
//! is an error that names the rule and the instruction.
//!
//! [`IrWorld::interpret`]: crate::IrWorld::interpret

mod arguments;
mod attributes;
mod choice;
mod compute;
mod exception;
mod explain;
mod externals;
mod host;
mod inspect;
mod instruction;
mod interpreter;
mod intrinsic;
pub(crate) mod library;
mod lower;
mod machine;
mod memory;
mod number;
mod program;
mod recording;
mod run;
mod stop;
mod ty;
mod value;

pub(crate) use self::attributes::*;
pub(crate) use self::choice::*;
pub(crate) use self::exception::Fundamental;
pub(crate) use self::explain::Explainer;
pub(crate) use self::host::*;
pub(crate) use self::instruction::*;
pub use self::interpreter::Interpreter;
pub(crate) use self::machine::{Machine, Thrown, find_unwinder};
pub(crate) use self::memory::*;
pub(crate) use self::number::*;
pub(crate) use self::program::*;
pub use self::recording::Touch;
pub use self::run::Run;
pub(crate) use self::stop::*;
pub(crate) use self::ty::*;
pub(crate) use self::value::*;
pub use crate::exec::Datum;
