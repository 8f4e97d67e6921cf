//! The interpreter against the JIT and its unwinder. `just stress` runs these for long.

use ir_harness::prelude::*;
use proptest::strategy::Strategy;

#[ir_test(cases = 100)]
fn agrees_with_the_jit(
    world: &IrWorld,
    #[strategy = shapes().with_exceptions()] shape: Shape,
) -> Result {
    let f = shape.build(world);
    assert_eq!(shape.execute(world, f)?, shape.execute_on_jit(world, f)?);
    Ok(())
}

#[ir_test(cases = 40)]
fn agrees_with_the_jit_when_optimised(
    world: &IrWorld,
    #[strategy = shapes().with_exceptions()] shape: Shape,
) -> Result {
    let f = shape.build(world);
    world.run("default<O2>")?;
    assert_eq!(shape.execute(world, f)?, shape.execute_on_jit(world, f)?);
    Ok(())
}

/// No unwinder for funclets runs here, but one program must do the same with either kind of pad.
#[ir_test(cases = 200)]
fn funclets_do_what_landing_pads_do(
    world: &IrWorld,
    #[strategy = shapes().with_funclets().prop_filter("funclets have none", has_no_filter)]
    shape: Shape,
) -> Result {
    let twin: Shape = shape.to_string().replacen(" funclets", "", 1).parse()?;
    let other = IrWorld::new();
    assert_eq!(
        shape.execute(world, shape.build(world))?,
        twin.execute(&other, twin.build(&other))?
    );
    Ok(())
}

fn has_no_filter(shape: &Shape) -> bool {
    !shape.to_string().contains("filter")
}
