//! Unit tests for code that builds, analyses or transforms LLVM IR, inside plain `cargo test`.

#![deny(unsafe_code)]
#![warn(missing_docs)]

#[macro_use]
mod error;
mod artifacts;
mod files;
mod fnv;
mod ir_text;
#[allow(unsafe_code)]
mod llvm;
mod random;
mod tally;

pub mod analysis;
pub mod balance;
mod case;
pub mod check;
mod coverage;
pub mod eh_cleanup;
mod emit;
pub mod exec;
pub mod interpret;
#[cfg(feature = "lit")]
pub mod lit;
pub mod oracle;
pub mod pass;
pub mod process;
pub mod program;
pub mod runner;
pub mod shape;
pub mod world;

pub use {inkwell, insta, proptest};

pub use crate::error::{Error, ErrorKind, Outcome, Result};
pub use crate::files::{ir_files_under, write_file};
pub use crate::llvm::{LLVM_MAJOR, llvm_bin_dir};
pub use crate::world::IrWorld;

/// What a test file needs: `use ir_harness::prelude::*;`.
pub mod prelude {
    pub use inkwell::{AtomicOrdering, IntPredicate};
    pub use ir_harness_macros::{ir, ir_test};
    pub use rstest::rstest;

    pub use crate::analysis::{AddRec, Alias, Expr, ExprKind, Loop, Scev};
    pub use crate::balance::Balance;
    pub use crate::check::{FileCheck, NormalForm, assert_ir_snapshot};
    pub use crate::eh_cleanup::{EhCleanup, LeftAlone};
    pub use crate::exec::Exception;
    pub use crate::oracle::{PassCheck, Promise};
    pub use crate::pass::{Pass, Pipeline, function_pass, module_pass};
    pub use crate::program::{Program, corpus, programs};
    pub use crate::runner::Fuzz;
    pub use crate::shape::{Feature, Shape, Shapes, shapes};
    pub use crate::world::{
        BlockHandle, Flag, FunctionHandle, Handle, InstructionHandle, IrWorld, ValueHandle,
    };
    pub use crate::{Error, Result};
}

/// What the macros expand to. Not for direct use.
#[doc(hidden)]
pub mod __support {
    pub use crate::analysis::cpp_call::support as cpp;
    pub use crate::emit::script;
    pub use crate::runner::support::*;
}
