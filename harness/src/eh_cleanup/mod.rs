//! The transform that calls one hook when a function is entered, and another when it is left.
//!
//! It first looks for a function that it must refuse. Nothing after that can fail, so an error
//! leaves the module untouched. Then it reads each function into a plan, and carries that out while
//! the function is still in the processor's cache.

mod funclets;
mod hooks;
mod inserter;
mod personality;
mod plan;
mod refusal;
mod report;
mod rewrite;
mod split;
mod transform;

pub use self::report::{EhReport, LeftAlone};
pub use self::transform::EhCleanup;
