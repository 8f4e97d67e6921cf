use std::hint::black_box;

use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of, panic_of};
use crate::running::ADDS_ZERO;

fn recurse(depth: u64) -> u64 {
    if black_box(true) { black_box(recurse(black_box([depth; 64])[1] + 1)) + 1 } else { 0 }
}

#[ir_test]
#[rstest]
#[case::abort(|| std::process::abort(), "SIGABRT")]
#[case::stack_overflow(|| _ = recurse(0), "a stack overflow")]
fn a_crash_abandons_one_world(world: &IrWorld, #[case] crash: fn(), #[case] cause: &str) -> Result {
    world.parse(ADDS_ZERO)?;
    let y = world.function("f")?.value("y")?;
    let message = error_of(world.run(function_pass(|_| crash())));
    assert_contains(&message, "`function_pass` crashed with");
    assert_contains(&message, cause);
    assert_contains(
        error_of(world.verify()),
        "this world was abandoned, because `function_pass` crashed",
    );
    assert_contains(panic_of(|| *y), "abandoned");

    let next = IrWorld::new();
    next.parse(ADDS_ZERO)?;
    next.expect_change("instsimplify").map(drop)
}
