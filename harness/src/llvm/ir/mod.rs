//! Reading and editing IR.

mod block;
mod context;
mod function;
mod inkwell;
mod instruction;
mod marks;
mod module;
mod owner;
mod parse;
mod ty;
mod value;
mod watch;

pub use self::block::Block;
pub use self::context::{Ctx, Diagnostic, Severity};
pub use self::function::Func;
pub use self::inkwell::{FromValue, ToValue};
pub use self::instruction::{Inst, Opcode};
pub use self::marks::Marks;
pub use self::module::Mod;
pub use self::owner::{Owner, Position};
pub use self::parse::{Source, TargetOverride};
pub use self::ty::{Ty, TypeKind};
pub use self::value::Val;
pub use self::watch::Watch;
