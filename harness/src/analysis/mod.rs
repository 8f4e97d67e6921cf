//! ScalarEvolution, loops, dominators and aliasing, always about the IR as it is now.
//!
//! Start from [`IrWorld::scev`], [`IrWorld::loops`], [`IrWorld::dominators`],
//! [`IrWorld::post_dominators`] or [`IrWorld::aliases`]. These stay good across edits. An
//! [`Expr`] or a [`Loop`] describes one state of a function, and is refused once that has changed.
//!
//! A query panics on what can only be a mistake in the test: a function that does not verify, a
//! stale expression, a value of another function, or operands whose types do not fit.
//!
//! [`IrWorld::scev`]: crate::IrWorld::scev
//! [`IrWorld::loops`]: crate::IrWorld::loops
//! [`IrWorld::dominators`]: crate::IrWorld::dominators
//! [`IrWorld::post_dominators`]: crate::IrWorld::post_dominators
//! [`IrWorld::aliases`]: crate::IrWorld::aliases

mod add_rec;
mod algebra;
mod aliases;
mod analyses;
mod array_access;
mod bounds;
mod counts;
pub(crate) mod cpp_call;
mod dominators;
mod evidence;
mod expr;
mod facts;
mod loops;
mod names;
mod natural_loop;
mod query;
mod raw;
mod scev;
mod session;
mod structure;
mod subject;
mod tables;
mod typing;

pub use self::add_rec::AddRec;
pub use self::algebra::IntoExpr;
pub use self::aliases::{Alias, Aliases, ModRef};
pub use self::array_access::ArrayAccess;
pub use self::bounds::Bounds;
pub use self::dominators::Dominators;
pub use self::expr::{Expr, WrapFlags};
pub use self::loops::Loops;
pub use self::natural_loop::Loop;
pub use self::raw::RawAnalyses;
pub use self::scev::Scev;
pub use crate::llvm::analysis::{ExprKind, RawExpr};
