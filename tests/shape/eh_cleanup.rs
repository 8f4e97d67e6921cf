//! The transform's properties. `just stress` runs the same ones for long.

use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of};

fn hooks() -> EhCleanup {
    EhCleanup::new("enter", "leave")
}

#[ir_test(cases = 500)]
#[rstest]
#[case::landing_pads(shapes().with_exceptions())]
#[case::funclets(shapes().with_funclets())]
fn balances_and_is_idempotent(
    world: &IrWorld,
    #[case] shapes: Shapes,
    #[strategy = shapes] shape: Shape,
) -> Result {
    shape.build(world);
    world.run(hooks())?;
    assert_eq!(world.check_module_balance("enter", "leave")?, world.functions().len());
    world.expect_no_change(hooks()).map(drop)
}

#[ir_test(cases = 100)]
#[rstest]
#[case::landing_pads(shapes().with_exceptions())]
#[case::funclets(shapes().with_funclets())]
fn keeps_behaviour_and_survives_inlining(
    world: &IrWorld,
    #[case] shapes: Shapes,
    #[strategy = shapes] shape: Shape,
) -> Result {
    let f = shape.build(world);
    let before = shape.execute(world, f)?;
    world.run(hooks())?;
    let hooked = shape.execute(world, f)?;
    hooked.check_balance("enter", "leave")?;
    assert_eq!(hooked.without(["enter", "leave"]), before);
    world.run("default<O2>")?;
    assert_eq!(shape.execute(world, f)?, hooked);
    Ok(())
}

#[rstest]
fn the_exit_that_tsan_misses_is_found_and_shrunk(#[values(0, 1, 2, 3)] machine: u64) {
    for seed in machine * 5..machine * 5 + 5 {
        let failure = Fuzz::new(shapes().with_exceptions()).seed(seed).run(|world, shape| {
            let f = shape.build(world);
            world.run("function(tsan)")?;
            let is_hooked = f.calls_to("__tsan_func_entry").is_ok_and(|calls| !calls.is_empty());
            if is_hooked {
                world.check_balance(f, "__tsan_func_entry", "__tsan_func_exit")
            } else {
                Ok(())
            }
        });
        let report = failure.unwrap_err().to_string();
        let world = IrWorld::new();
        let f = crate::failures::shrunk_shape(&report).build(&world);
        assert!(f.blocks().len() <= 6, "{report}");
        assert_contains(report, "landingpad");
    }
}

#[ir_test]
fn a_trace_refuses_hooks_that_it_never_saw(world: &IrWorld) -> Result {
    let shape: Shape = "v1 { note 0 }".parse()?;
    let f = shape.build(world);
    world.run(hooks())?;
    let trace = shape.execute(world, f)?;
    trace.check_balance("@enter", "@leave")?;
    assert_contains(
        error_of(trace.without(["@leave"]).check_balance("@enter", "@leave")),
        "1 more times",
    );
    assert_contains(error_of(trace.check_balance("in", "out")), "nothing to check");
    assert_contains(error_of(trace.check_balance("enter", "enter")), "nothing to check");
    Ok(())
}
