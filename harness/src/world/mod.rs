//! The fixture that owns all IR of a test, and the checked handles into it.
//!
//! Nearly everything starts from a method of [`IrWorld`]. A [`Handle`] refers to one of its values,
//! blocks or functions, and knows when that has been deleted.

mod accessors;
mod builder;
mod edit;
mod erase;
mod graveyard;
mod handle;
mod link;
mod load;
mod local_edit;
mod lookup;
mod modifiers;
mod navigate;
mod parts;
mod revision;
mod sequence;
mod slots;
mod source;
mod source_line;
mod struct_names;
mod target;
mod teardown;
mod verify;
#[expect(clippy::module_inception, reason = "one noun a file")]
mod world;

pub(crate) use self::handle::label;
pub use self::handle::{
    AsFunction, AsValue, BlockHandle, FunctionHandle, Handle, InstructionHandle, ValueHandle,
};
pub(crate) use self::local_edit::LocalEdit;
pub(crate) use self::lookup::{bare, unknown_name};
pub use self::modifiers::Flag;
pub(crate) use self::parts::Part;
pub(crate) use self::revision::Revision;
pub use self::source::IrSource;
pub(crate) use self::verify::stray_user;
pub use self::world::IrWorld;
pub use crate::llvm::{FromValue, ToValue};
