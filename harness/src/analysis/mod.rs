//! ScalarEvolution, loops, dominators and aliasing, always about the IR as it is now.
//!
//! Start from [`IrWorld::scev`], [`IrWorld::loops`], [`IrWorld::dominators`],
//! [`IrWorld::post_dominators`] or [`IrWorld::aliases`]. These stay good across edits. An
//! [`Expr`] is refused once its function has changed, and a [`Loop`] once the control flow has.
//!
//! A query panics on what can only be a mistake in the test: a function that does not verify, a
//! stale expression, a value of another function, or operands whose types do not fit. Loops and
//! dominators need only the blocks and their terminators to be valid.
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
mod dependence;
mod dominators;
mod entry;
mod evidence;
mod expr;
mod facts;
mod flow;
mod loops;
mod names;
mod natural_loop;
mod order;
mod query;
mod raw;
mod scev;
mod session;
mod structure;
mod subject;
mod tables;
mod trees;
mod typing;
mod unverified;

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
