//! Large suites for `scripts/stress` and the benchmark `workers`. Most of `in_turn` fails on purpose.

use std::hint::black_box;
use std::time::Duration;

use ir_harness::prelude::*;

const ADDS_ZERO: &str = "define i32 @f(i32 %x) {\n  %y = add i32 %x, 0\n  ret i32 %y\n}";

fn small_test(world: &IrWorld) -> Result {
    world.parse(ADDS_ZERO)?;
    world.expect_change("instsimplify")?;
    world.filecheck("CHECK: ret i32 %x")
}

#[ir_test]
#[rstest]
fn contained(
    world: &IrWorld,
    #[values(0, 1, 2, 3, 4, 5, 6, 7, 8, 9)] _a: u8,
    #[values(0, 1, 2, 3, 4, 5, 6, 7, 8, 9)] _b: u8,
    #[values(0, 1, 2, 3, 4)] _c: u8,
) -> Result {
    small_test(world)
}

#[rstest]
fn plain(
    #[values(0, 1, 2, 3, 4, 5, 6, 7, 8, 9)] _a: u8,
    #[values(0, 1, 2, 3, 4, 5, 6, 7, 8, 9)] _b: u8,
    #[values(0, 1, 2, 3, 4)] _c: u8,
) -> Result {
    IrWorld::scope(small_test)
}

fn overflow(depth: usize) -> usize {
    let block = black_box(Vec::<u8>::with_capacity(5000));
    if black_box(true) { overflow(depth + 1) + block.len() } else { depth }
}

fn crash(how: u8) {
    match how {
        0 => std::process::abort(),
        1 => _ = overflow(0),
        status => std::process::exit(i32::from(status % 2)),
    }
}

#[ir_test(time_limit = Duration::from_millis(if kind == "hangs" { 20 } else { 5000 }))]
#[rstest]
fn in_turn(
    world: &IrWorld,
    #[values(0, 1, 2, 3, 4, 5, 6, 7, 8, 9)] _a: u8,
    #[values(0, 1, 2, 3, 4, 5, 6, 7, 8, 9)] how: u8,
    #[values(0, 1, 2, 3, 4, 5, 6)] _c: u8,
    #[values("crashes", "hangs", "passes")] kind: &str,
) -> Result {
    small_test(world)?;
    let run = world.run(function_pass(|_| match kind {
        "crashes" => crash(how),
        "hangs" => std::thread::sleep(Duration::MAX),
        _ => {}
    }));
    run.map(drop)
}
