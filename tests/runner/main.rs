//! `#[ir_test]`, and what it prints.

#[path = "../common/mod.rs"]
mod common;

mod attribute;
mod failures;
mod victims;

/// What must not compile. The messages are the same for every LLVM.
#[cfg(feature = "llvm22-1")]
#[test]
fn mistakes_are_compile_errors() {
    trybuild::TestCases::new().compile_fail("tests/runner/compile_fail/*.rs");
}
