//! A pass that calls one hook when a function is entered, and another when it returns or unwinds.
//!
//! Give an [`EhCleanup`] to [`IrWorld::run`]. The module [`balance`](crate::balance) checks its
//! output, or that of any such pass.
//!
//! The pass reads each function into a plan, and looks for a plan that it must refuse. Nothing after
//! that can fail, so an error leaves the module untouched.
//!
//! [`IrWorld::run`]: crate::IrWorld::run

mod effects;
mod funclets;
mod hooks;
mod inserter;
mod pads;
mod personality;
mod plan;
mod refusal;
mod report;
mod rewrite;
mod split;
mod transform;
mod unwinding;

pub use self::report::{EhReport, LeftAlone};
pub use self::transform::EhCleanup;
