//! Makes a program smaller while a test still fails on it.
//!
//! Each step lists what it could remove or simplify. It is offered all of that at once, then each
//! half, and so on down to each item. Rounds of all steps go on until one gains nothing.

mod blocks;
mod globals;
mod instructions;
mod outline;
mod parameters;
mod pipeline;
mod reduction;
mod selection;

pub(super) use self::globals::keep_only;
pub(crate) use self::pipeline::cut_pipeline;
pub(crate) use self::reduction::Reducible;
pub use self::reduction::Reduction;
