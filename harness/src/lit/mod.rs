//! Runs the `RUN:` lines of test files, as LLVM's `lit` does, with each file a test of its own.
//!
//! Start from [`Suite`]. `opt` and `FileCheck` run inside the harness, so a pipeline can also name
//! your Rust passes. [`OptCall`] reads a file's pipelines without running its lines.
//!
//! # How it works
//!
//! There are five kinds of process. The program itself only reports, on libtest's threads. Each
//! thread has a *worker*, which reads a file, splits its lines into commands and keeps the time.
//! A worker runs no pass, so it cannot crash, and each *tool host* that it forks starts clean.
//! A host is `opt`, `FileCheck`, `llvm-as` and `llvm-dis` under one set of LLVM's options,
//! which it never changes.
//! A *launcher* starts real programs and waits for them, so that the worker never blocks.
//! A *keeper* stands between a thread and its worker, and replaces one that is stuck all the same.

mod condition;
mod configuration;
mod conversion;
mod discovery;
mod failure;
mod filecheck;
mod flags;
mod hint;
mod host;
mod junit;
mod keeper;
mod line;
mod opt;
mod opt_call;
mod outcome;
mod pass_check;
mod paths;
mod plan;
mod review;
mod run;
mod scratch;
mod script;
mod shell;
mod streams;
mod substitution;
mod suite;
mod summary;
mod update;
mod watch;
mod worker;

/// libtest's flags, for a program that parses its own command line with clap.
pub use libtest_mimic::Arguments;

pub use self::opt_call::OptCall;
pub use self::suite::Suite;
