//! A suite for a C++ pass plugin. Run it with `cargo test --example plugin_pass`.
#![cfg(test)]

mod build_plugin;

use ir_harness::prelude::*;

fn load(world: &IrWorld) -> Result {
    world.load_plugin(build_plugin::build("examples/plugin_pass/mul_to_shift.cpp"))
}

#[ir_test]
#[rstest]
#[case(2, 1)]
#[case(1024, 10)]
fn a_power_of_two_becomes_a_shift(
    world: &IrWorld,
    #[case] factor: i32,
    #[case] bits: u32,
) -> Result {
    load(world)?;
    ir!(world, fn scale(x: i32) -> i32 {
        let y = x * #factor;
        return y;
    });
    world.expect_change("mul-to-shift")?;
    world.filecheck(format!("CHECK: %y = shl i32 %x, {bits}"))
}

#[ir_test]
fn another_factor_gets_a_remark(world: &IrWorld) -> Result {
    load(world)?;
    ir!(
        world,
        fn scale(x: i32) -> i32 {
            return x * 3;
        }
    );
    let run = world.expect_no_change("mul-to-shift")?;
    assert_eq!(run.remarks[0].name, "NoPowerOfTwo");
    Ok(())
}

#[ir_test]
fn behaviour_is_kept(world: &IrWorld, #[strategy = programs()] program: Program) -> Result {
    load(world)?;
    program.build(world)?;
    world.check_pass("mul-to-shift").map(drop)
}
