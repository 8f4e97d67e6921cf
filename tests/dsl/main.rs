//! The `ir!` language.

// What `ir!` expands to must draw no lint, even from those who ask for all.
#![warn(clippy::pedantic, unused, unused_qualifications, unused_lifetimes)]

#[path = "../common/mod.rs"]
#[allow(clippy::pedantic, reason = "it has no `ir!` in it")]
mod common;

mod against_clang;
mod exact_cfg;
mod exceptions;
mod failures;
mod from_rust;
mod insertions;
mod instructions;
mod items;
mod metadata;
mod names;
mod sequences;
mod structs;
mod structure;

use ir_harness::prelude::*;

/// Asserts that the function's instructions are `expected`, one a line, but for a final `ret void`.
#[track_caller]
fn assert_code(function: FunctionHandle, expected: &str) {
    let printed =
        function.instructions().iter().map(ToString::to_string).collect::<Vec<_>>().join("\n");
    let lines = |text: &str| text.trim().lines().map(str::trim).collect::<Vec<_>>().join("\n");
    let printed = lines(printed.strip_suffix("ret void").unwrap_or(&printed));
    assert!(printed == lines(expected), "the code is:\n{printed}");
}

/// The messages are the same for every LLVM.
#[cfg(feature = "llvm22-1")]
#[test]
fn mistakes_are_compile_errors() {
    trybuild::TestCases::new().compile_fail("tests/dsl/compile_fail/*.rs");
}
