use std::sync::atomic::{AtomicU32, Ordering};
use std::time::Duration;

use ir_harness::prelude::*;
use proptest::prelude::*;
use rstest::fixture;

use crate::common::{assert_contains, error_of, stdout_of};

#[fixture]
fn name() -> String {
    "f".to_owned()
}

#[ir_test]
#[rstest]
#[case::narrow(8)]
#[case::wide(64)]
fn cases_values_and_fixtures(
    #[case] bits: u32,
    world: &IrWorld,
    name: String,
    #[values(0, 1)] n: u8,
) -> Result {
    world.parse(format!("define i{bits} @{name}() {{ ret i{bits} {n} }}"))?;
    assert_eq!(
        world.function(&name)?.instructions()[0].operands()[0].as_constant(),
        Some(n.into())
    );
    drop(name);
    Ok(())
}

#[ir_test(cases = 20)]
#[rstest]
#[case(10)]
fn strategies_beside_cases(
    world: &IrWorld,
    #[case] limit: u8,
    #[strategy = 0..limit] mut n: u8,
    #[strategy = (0..3, 3..6)] (a, b): (i32, i32),
) -> Result {
    prop_assert!(world.functions().is_empty(), "each case has a fresh world");
    world.parse("define void @f() { ret void }")?;
    prop_assume!(n > 0);
    n -= 1;
    proptest::prop_assert_ne!(a, b);
    match n {
        0 => prop_assert_eq!(n, 0),
        _ => prop_assert!(n + 1 < limit),
    }
    Ok(())
}

#[ir_test(cases = 7)]
#[should_panic(expected = "case 7 of 7")]
fn the_case_count_is_kept(#[strategy = Just(())] _unit: ()) {
    static RUNS: AtomicU32 = AtomicU32::new(0);
    prop_assert!(RUNS.fetch_add(1, Ordering::Relaxed) < 6);
}

#[ir_test]
#[should_panic(expected = "let a = 10;\n  let b = 20;")]
fn every_parameter_shrinks(
    #[strategy = shapes()] _shape: Shape,
    #[strategy = 0..99] a: i32,
    #[strategy = 0..99] b: i32,
) -> Result<(), TestCaseError> {
    prop_assert!(a < 10 || b < 20);
    Ok(())
}

#[ir_test(cases = 0)]
#[should_panic(expected = "a property that runs no case checks nothing")]
fn no_case_is_an_error(#[strategy = 0..9] _n: i32) {}

#[ir_test]
#[should_panic(expected = "only 0 of 256 cases ran")]
fn rejecting_every_case_is_an_error(#[strategy = 0..9] n: i32) {
    prop_assume!(n > 9);
}

#[ir_test]
#[should_panic(expected = "at the end of the test, `@f` does not verify")]
fn the_module_is_verified_at_the_end(world: &IrWorld) -> Result {
    world.parse("define void @f() { ret void }")?;
    world.erase(world.function("f")?.instructions()[0])
}

#[ir_test]
#[should_panic(expected = "invalid digit found in string\n  at tests/runner/attribute.rs")]
fn any_error_converts(_world: &IrWorld) -> Result {
    "x".parse::<u8>()?;
    Ok(())
}

#[ir_test]
#[rstest]
#[timeout(Duration::from_secs(600))]
fn a_timeout_moves_no_world(world: &IrWorld) {
    assert!(world.functions().is_empty());
}

#[ir_test(isolated, llvm_options = ["-inline-threshold=-10000"])]
#[rstest]
fn options_reach_an_isolated_test(
    world: &IrWorld,
    #[values("cgscc(inline)")] pipeline: &str,
) -> Result {
    world.parse(
        "define void @g() { ret void }\ndefine void @f() {\n  call void @g()\n  ret void\n}",
    )?;
    world.expect_no_change(pipeline).map(drop)
}

#[ir_test(isolated)]
#[should_panic(expected = "the test's process ended before the test did, with exit status: 0")]
fn an_early_exit_is_no_pass() {
    std::process::exit(0);
}

#[ir_test(isolated)]
#[should_panic(expected = "in the child")]
fn a_panic_crosses_from_the_child() {
    panic!("in the child");
}

#[test]
fn each_test_is_registered_once() -> Result {
    let listing = stdout_of(std::process::Command::new(std::env::current_exe()?).arg("--list"));
    let count = |name: &str| listing.lines().filter(|line| line.contains(name)).count();
    assert_eq!(["::cases_values_and_fixtures", "::any_error_converts"].map(count), [4, 1]);
    Ok(())
}

#[test]
fn a_scope_verifies_and_shows_the_ir() -> Result {
    let count = IrWorld::scope(|world| {
        world.parse("define void @f() { ret void }")?;
        Ok(world.functions().len())
    })?;
    assert_eq!(count, 1);
    let message = error_of(IrWorld::scope(|world| {
        world.parse("define void @f() { ret void }")?;
        world.erase(world.function("f")?.instructions()[0])
    }));
    assert_contains(&message, "`@f` does not verify");
    assert_contains(&message, "the IR at the failure:\ndefine void @f() {");
    Ok(())
}

#[ir_test(cases = 2)]
#[should_panic(expected = "a snapshot for each case")]
fn a_property_cannot_have_a_snapshot_file(world: &IrWorld, #[strategy = 0..2] _n: i32) {
    assert_ir_snapshot!(world);
}
