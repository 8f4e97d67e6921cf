//! Runs a call on the JIT and in the interpreter, which must agree.

use std::fmt::Debug;

use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of};

/// `on_both!(world, "f", (1,), .define(..))` gives the two results.
macro_rules! on_both {
    ($world:expr, $name:expr, $arguments:expr $(, $($setup:tt)*)?) => {[
        $world.jit()$($($setup)*)?.compile().and_then(|jit| jit.call($name, $arguments)),
        $world.interpret($name)$($($setup)*)?.call($arguments).and_then(|run| run.result()),
    ]};
}

#[track_caller]
pub fn assert_both_give<T: PartialEq + Debug>(results: [Result<T>; 2], expected: T) {
    for (engine, result) in ["the JIT", "the interpreter"].into_iter().zip(results) {
        assert_eq!(result.expect(engine), expected, "on {engine}");
    }
}

#[track_caller]
pub fn assert_both_fail<T>(results: [Result<T>; 2], message: &str) {
    for result in results {
        assert_contains(error_of(result), message);
    }
}

/// This machine's alignment of 64-bit integers, which LLVM's default layout lacks.
pub fn lay_out_as_rust_does(world: &IrWorld) -> Result {
    world.set_data_layout("e-i64:64")
}
