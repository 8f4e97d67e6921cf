//! Reading and editing IR.

mod block;
mod context;
mod edit;
mod function;
mod inkwell;
mod instruction;
mod link;
mod marks;
mod module;
mod owner;
mod parse;
mod stack;
mod ty;
mod value;
mod watch;

pub(crate) use self::block::Block;
pub(crate) use self::context::Ctx;
pub use self::context::{Diagnostic, Severity};
pub(crate) use self::function::Func;
pub use self::inkwell::{FromValue, ToValue};
pub(crate) use self::instruction::Inst;
pub use self::instruction::Opcode;
pub use self::link::Linker;
pub use self::marks::Marks;
pub(crate) use self::module::Mod;
pub use self::owner::{Owner, Position};
pub use self::parse::{Source, TargetOverride};
pub use self::stack::{with_deep_stack, with_stack_for};
pub(crate) use self::ty::{Ty, TypeKind};
pub(crate) use self::value::Val;
pub use self::watch::Watch;
