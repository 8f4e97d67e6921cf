//! Compiles your C++ analysis against LLVM, and binds it for tests with `ir-harness`.
//!
//! Say what the tests call, in a file such as `cpp/strides.rs`:
//!
//! ```text
//! include!("strides.h");
//!
//! fn strideOf(_: ScalarEvolution, address: SCEV, in_loop: Loop) -> Option<SCEV>;
//! ```
//!
//! Compile it in `build.rs`:
//!
//! ```no_run
//! ir_harness_build::cpp("cpp/strides.rs").file("cpp/strides.cpp").compile();
//! ```
//!
//! In a test, `ir_harness::include_cpp!(strides);` then declares the module `strides`, and
//! `strides::strideOf(world, f, scev.of(f.p), a_loop)` is an `Option<Expr>`. The harness supplies
//! the `ScalarEvolution`. The C++ compiler checks each declaration against your header.
//!
//! The calls go through [cxx](https://cxx.rs), which must be a dev-dependency beside `ir-harness`.
//! This crate's features choose the LLVM, as those of `ir-harness` do. The manual's page "Your own
//! C++ analysis" lists all that can be declared.

#![forbid(unsafe_code)]
#![warn(missing_docs)]

mod adapters;
mod bindings;
mod bridge;
mod compile;
mod declarations;
mod depfile;
mod objects;
mod parse;

pub use crate::compile::{Cpp, cpp};
