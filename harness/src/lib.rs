//! Unit tests for code that builds, analyses or transforms LLVM IR, inside plain `cargo test`.
//!
//! The harness can tell you that a pass is wrong without your writing down what it should print. It
//! interprets each function before and after the pass, with LLVM's rules for poison and undefined
//! behaviour, and shows a small input on which they differ.
//!
//! It needs Linux, a C++ compiler, and LLVM 22 with its headers and shared library. For LLVM 18 to
//! 21, turn off the default features and choose one of `llvm18-1` to `llvm21-1`.
//!
//! # A first test
//!
//! Mark a test with [`#[ir_test]`](prelude::ir_test). It then runs in a process of its own, so that
//! a crash or a hang fails only that test. It gets an [`IrWorld`], which owns an LLVM context and a
//! module. The module is verified at the end, and printed if the test fails.
//!
//! ```test_harness
//! use ir_harness::prelude::*;
//!
//! #[ir_test]
//! fn a_product_becomes_a_shift(world: &IrWorld) -> Result {
//!     world.parse("define i32 @f(i32 %x) { %y = mul i32 %x, 8  ret i32 %y }")?;
//!     world.run("instcombine")?;
//!     world.filecheck("CHECK: shl i32 %x, 3")
//! }
//! ```
//!
//! The examples below, and those of each method, are bodies of such a test.
//!
//! # Writing IR, and asking about it
//!
//! [`ir!`](prelude::ir) builds IR from code with loops and conditions. It returns a checked
//! [handle](world::Handle) for each name, which you can pass to LLVM's [analyses](analysis).
//!
//! ```
//! # use ir_harness::prelude::*;
//! # let world = &IrWorld::new();
//! let f = ir!(world, fn clear(a: *f64, n: i64) {
//!     for i in 0..n {
//!         let p = &a[2 * i];
//!         *p = 0.0;
//!     }
//! });
//! let address = world.scev(f).of(f.p).as_add_rec().unwrap();
//! assert_eq!(address.step().as_constant(), Some(16));
//! ```
//!
//! # Running it
//!
//! [`IrWorld::interpret`] runs a function, and reports undefined behaviour as an error.
//! [`IrWorld::jit`] runs it as machine code.
//!
//! ```
//! # use ir_harness::prelude::*;
//! # let world = &IrWorld::new();
//! let f = ir!(world, fn divide(x: i32, y: i32) -> i32 { x / y });
//! assert_eq!(world.interpret(f).call((7, 2))?.result::<i32>()?, 3);
//! let error = world.interpret(f).call((7, 0)).unwrap_err();
//! assert!(error.to_string().contains("undefined behaviour"));
//! # Ok::<(), Error>(())
//! ```
//!
//! # Finding a miscompile
//!
//! [`IrWorld::check_pass`] runs a pass and checks that it is correct. A pass is a pipeline string, a
//! closure, or a type of [your own](pass::Pass); [`IrWorld::load_plugin`] adds passes in C++. This
//! one sets `nsw` on every sum, which is wrong where the sum can overflow:
//!
//! ```
//! # use ir_harness::prelude::*;
//! # let world = &IrWorld::new();
//! ir!(world, fn f(x: i8) -> i8 { x + 1 });
//! let add_nsw = function_pass(|f| {
//!     for sum in f.with_opcode("add") {
//!         sum.set_no_signed_wrap_flag(true).unwrap();
//!     }
//! });
//! let message = world.check_pass(add_nsw).unwrap_err().to_string();
//! assert!(message.contains("with %x = i8 127"));
//! assert!(message.contains("before: returns -128"));
//! assert!(message.contains("after:  returns poison"));
//! ```
//!
//! The check tries many inputs but not all, so its success is not a proof.
//!
//! # Fuzzing
//!
//! A parameter with a `#[strategy]` makes a test run on many generated values.
//! [`programs`](program::programs) generates modules, and [`corpus`](program::corpus) mutates your
//! own files. A failing module is reduced and saved, and runs first from then on.
//!
//! ```test_harness
//! # use ir_harness::prelude::*;
//! #[ir_test(cases = 32)]
//! fn on_any_program(world: &IrWorld, #[strategy = programs()] program: Program) -> Result {
//!     program.build(world)?;
//!     world.check_pass("early-cse")?;
//!     Ok(())
//! }
//! ```
//!
//! # Where to go next
//!
//! | To | See |
//! |---|---|
//! | Compare IR with a stored copy | [`assert_ir_snapshot!`] |
//! | Check an analysis against execution | [`IrWorld::claims`] |
//! | Call an analysis that is written in C++ | [`include_cpp!`] |
//! | Check an instrumentation pass | [`PassCheck`](oracle::PassCheck), [`balance`], [`shape`] |
//! | Fuzz on every core | [`Fuzz`](runner::Fuzz) |
//! | Run files with `RUN:` lines | The module `lit`, with the feature of that name |
//! | Do all this without writing Rust | The `ir-harness` program, in the crate `ir-harness-cli` |
//!
//! The repository's `docs/` folder has two tutorials and a page on each topic.
//!
//! # Safety
//!
//! Distributed builds of LLVM have their assertions off, so a wrong argument is undefined behaviour
//! there. The harness checks before it calls LLVM, and its safe API guarantees the following:
//!
//! - A handle, an expression or a loop does not dangle. Using one after it was deleted, after an
//!   edit has made it stale, or with another world, is an error or a panic. One that outlives its
//!   world does not compile.
//! - A pass, an analysis or an execution is only given IR that verifies.
//! - Interpreted code cannot reach the test's memory. It works on copies of its arguments.
//!
//! These are trusted, although using them takes no `unsafe`:
//!
//! - **LLVM and inkwell.** A plain inkwell value, such as `*handle`, follows inkwell's rules, and
//!   dangles once a pass has deleted it. The analyses notice edits that are made with inkwell, except
//!   one that reaches a function through the uses of a constant, or that is undone inside
//!   [`IrWorld::bulk_query`].
//! - **Your C++.** A plugin, or a function behind [`include_cpp!`], can do whatever C++ can.
//! - **Code on the JIT.** The types of a call are checked, but the code is native, and a stray store
//!   in it corrupts the process.
//!
//! Under `#[ir_test]` such damage stays in the process of one test. In a plain `#[test]` it can reach
//! the other tests. Neither is a sandbox for hostile code.
//!
//! Three items are `unsafe`, and say what they require: [`exec::Plain`],
//! [`exec::UncheckedFunction::new`] and [`analysis::RawExpr::new`].

#![deny(unsafe_code)]
#![warn(missing_docs, unnameable_types)]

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

pub use crate::emit::script::{Built, LabelledLoop};
pub use crate::error::{Error, ErrorKind, Outcome, Result};
pub use crate::files::{ir_files_under, write_file};
pub use crate::llvm::{LLVM_MAJOR, llvm_bin_dir};
pub use crate::world::IrWorld;

/// What a test file needs: `use ir_harness::prelude::*;`.
pub mod prelude {
    pub use inkwell::{AtomicOrdering, IntPredicate};
    #[doc = include_str!("emit/ir.md")]
    #[doc(inline)]
    pub use ir_harness_macros::ir;
    #[doc = include_str!("runner/ir_test.md")]
    #[doc(inline)]
    pub use ir_harness_macros::ir_test;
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
