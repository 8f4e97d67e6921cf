//! Two passes that ask and edit by turns, and the properties that catch their broken twins. Run
//! them with `cargo test --example textbook_passes`.
#![cfg(test)]

mod licm;
mod load_elimination;
mod memory;

use ir_harness::prelude::*;
use licm::{licm, licm_with};
use load_elimination::{eliminate_loads, eliminate_loads_with};

#[ir_test]
fn an_invariant_leaves_both_loops(world: &IrWorld) -> Result {
    let f = ir!(world, fn f(a: *i64, n: i64) {
        for i in 0..n {
            for j in 0..n {
                let square = n * n;
                let row = square + i;
                a[j] = row;
            }
        }
    });
    world.run("loop-simplify")?;
    world.check_pass(function_pass(licm))?;
    let depth = |value| world.loops(f).containing(value).map(Loop::depth);
    assert_eq!([depth(f.square), depth(f.row)], [None, Some(1)]);
    Ok(())
}

#[ir_test]
fn a_load_is_reused_past_a_store_elsewhere(world: &IrWorld) -> Result {
    let f = ir!(
        world,
        fn f(#[noalias] p: ptr, q: ptr, r: ptr) -> i32 {
            let private = load(i32, p);
            let shared = load(i32, q);
            store(1i32, r);
            let private_again = load(i32, p);
            let shared_again = load(i32, q);
            return private + shared + private_again + shared_again;
        }
    );
    world.check_pass(function_pass(eliminate_loads))?;
    assert!(!f.private_again.is_alive() && f.shared_again.is_alive());
    Ok(())
}

#[ir_test]
fn a_load_with_a_range_does_not_stand_for_one_without(world: &IrWorld) -> Result {
    world.parse(
        "define i8 @f(ptr %p) {
           %narrow = load i8, ptr %p, !range !{i8 0, i8 9}
           %any = load i8, ptr %p
           ret i8 %any
         }",
    )?;
    world.expect_no_change(function_pass(eliminate_loads)).map(drop)
}

/// The property: on any program, the pass keeps what each function does.
fn fuzz(cases: u64, pass: impl Fn(FunctionHandle) -> Result) -> Result {
    Fuzz::new(programs()).seed(1).cases(cases).run(|world, program| {
        program.build(world)?;
        world.check_pass(function_pass(&pass)).map(drop)
    })
}

#[rstest]
#[case::licm(licm)]
#[case::load_elimination(eliminate_loads)]
fn behaviour_is_kept(#[case] pass: fn(FunctionHandle) -> Result) -> Result {
    fuzz(128, pass)
}

#[rstest]
#[case::divisions(|f: FunctionHandle| licm_with(f, Some(licm::Mistake::HoistsDivisions)))]
#[case::writes(|f: FunctionHandle| licm_with(f, Some(licm::Mistake::IgnoresWrites)))]
#[case::aliases(|f: FunctionHandle| eliminate_loads_with(f, Some(load_elimination::Mistake::IgnoresAliases)))]
#[case::volatile(|f: FunctionHandle| eliminate_loads_with(f, Some(load_elimination::Mistake::RemovesVolatileLoads)))]
fn the_same_property_catches_a_broken_twin(#[case] twin: fn(FunctionHandle) -> Result) {
    let fault = fuzz(10_000, twin).expect_err("the twin is wrong").to_string();
    assert!(fault.contains("changed what `@"), "{fault}");
}
