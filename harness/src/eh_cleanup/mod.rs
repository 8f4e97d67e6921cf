//! The transform that calls one hook when a function is entered, and another when it is left.
//!
//! It first reads every function into a plan, and only a plan can be refused. Then it carries the
//! plans out, which cannot fail, so an error leaves the module untouched.

mod funclets;
mod hooks;
mod personality;
mod plan;
mod report;
mod rewrite;
mod split;
mod transform;

pub use self::report::{EhReport, LeftAlone};
pub use self::transform::EhCleanup;
