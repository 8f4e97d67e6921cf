//! Runs that are too long for CI. `just stress` runs them, one at a time, in release.

use std::sync::OnceLock;

use ir_harness::prelude::*;

const HOOKS: [&str; 2] = ["enter", "leave"];

fn resident_megabytes() -> u64 {
    let status = std::fs::read_to_string("/proc/self/status").unwrap();
    let line = status.lines().find_map(|line| line.strip_prefix("VmRSS:")).unwrap();
    line.trim().trim_end_matches(" kB").parse::<u64>().unwrap() / 1024
}

/// Also checks that the last nine tenths of the run add almost no memory.
fn run(cases: u64, test: impl Fn(&IrWorld, Shape) -> Result + Sync) -> Result {
    let (early, late) = (OnceLock::new(), OnceLock::new());
    let fuzz = Fuzz::new(shapes().with_exceptions()).cases(cases).seed(2027).on_progress(|done| {
        if done == cases / 10 || done == cases - 10 {
            if done == cases / 10 { &early } else { &late }.get_or_init(resident_megabytes);
        }
    });
    fuzz.run(test)?;
    let (early, late) = (early.get().unwrap(), late.get().unwrap());
    println!("{cases} cases: {early} MB after a tenth, {late} MB at the end");
    assert!(*late <= early + 16 && *late < 300);
    Ok(())
}

#[test]
#[ignore = "long"]
fn worlds_leave_memory_flat() -> Result {
    run(100_000, |_, _| {
        // A world of its own, as the clone that is left in it would not verify.
        let world = &IrWorld::new();
        let s = ir!(world, {
            let m = proxy(i64) * 4;
        });
        assert!(world.scev(s).of(s.m).as_constant().is_none());
        world.handle(s.m.as_instruction().unwrap().explicit_clone());
        Ok(())
    })
}

#[test]
#[ignore = "long"]
fn the_transform_balances() -> Result {
    run(1_000_000, |world, shape| {
        shape.build(world);
        world.run(EhCleanup::new(HOOKS[0], HOOKS[1]))?;
        world.check_module_balance(HOOKS[0], HOOKS[1]).map(drop)
    })
}

#[test]
#[ignore = "long"]
fn the_transform_keeps_behaviour() -> Result {
    run(50_000, |world, shape| {
        let f = shape.build(world);
        let before = shape.execute(world, f)?;
        world.run(EhCleanup::new(HOOKS[0], HOOKS[1]))?;
        world.expect_no_change(EhCleanup::new(HOOKS[0], HOOKS[1]))?;
        world.run("default<O2>")?;
        let after = shape.execute(world, f)?;
        after.check_balance(HOOKS[0], HOOKS[1])?;
        assert_eq!(after.without(HOOKS), before);
        Ok(())
    })
}

#[rstest]
#[ignore = "long"]
fn sound_pipelines_raise_no_alarm(
    #[values("simplifycfg", "default<O2>")] pipeline: &str,
) -> Result {
    run(20_000, |world, shape| {
        let f = shape.build(world);
        let before = shape.execute(world, f)?;
        world.run(pipeline)?;
        assert_eq!(shape.execute(world, f)?, before);
        Ok(())
    })
}

#[test]
#[ignore = "long"]
fn the_interpreter_agrees_with_the_jit() -> Result {
    run(100_000, |world, shape| {
        let f = shape.build(world);
        assert_eq!(shape.execute(world, f)?, shape.execute_on_jit(world, f)?);
        Ok(())
    })
}
