//! Unit tests for code that builds, analyses or transforms LLVM IR, inside plain `cargo test`.

#![deny(unsafe_code)]
#![warn(missing_docs)]
#![allow(dead_code, unused_imports)]

#[macro_use]
mod error;
mod artifacts;
#[allow(unsafe_code)]
mod llvm;

pub mod analysis;
pub mod balance;
pub mod check;
pub mod eh_cleanup;
mod emit;
pub mod exec;
#[cfg(feature = "lit")]
pub mod lit;
pub mod pass;
pub mod runner;
pub mod shape;
pub mod world;

pub use {inkwell, insta, proptest};

pub use crate::error::{Error, Outcome, Result};
pub use crate::llvm::{LLVM_MAJOR, llvm_bin_dir};
pub use crate::world::IrWorld;

/// What a test file needs: `use ir_harness::prelude::*;`.
pub mod prelude {
    pub use ir_harness_macros::*;
    pub use rstest::rstest;

    pub use crate::analysis::*;
    pub use crate::balance::*;
    pub use crate::check::*;
    pub use crate::eh_cleanup::*;
    pub use crate::exec::*;
    pub use crate::pass::*;
    pub use crate::runner::Fuzz;
    pub use crate::shape::*;
    pub use crate::world::*;
    pub use crate::{Error, Result};
}

/// What the macros expand to. Not for direct use.
#[doc(hidden)]
pub mod __support {
    pub use crate::emit::*;
    pub use crate::runner::support::*;
}
