//! Programs as the cases of a run.

use std::cell::Cell;
use std::fs;
use std::num::NonZero;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use ir_harness::ErrorKind;
use ir_harness::runner::{Tally, label_case};
use proptest::strategy::Strategy;

use crate::common::{assert_contains, error_of};
use ir_harness::prelude::*;

fn with_pipeline(pipeline: &'static str) -> impl Fn(&IrWorld, Program) -> Result + Sync {
    move |world, program| {
        program.build(world)?;
        world.run(pipeline).map(drop)
    }
}

/// Labels each case with its whole text, so that two tallies are equal only if the cases were.
fn labelled(world: &IrWorld, program: Program) -> Result {
    label_case(program.text());
    with_pipeline("early-cse")(world, program)
}

#[ir_test(cases = 40)]
fn a_property_takes_programs(world: &IrWorld, #[strategy = programs()] program: Program) -> Result {
    with_pipeline("sccp")(world, program)
}

#[test]
fn the_cases_do_not_depend_on_the_number_of_workers() -> Result {
    let tally = |workers| {
        Fuzz::new(programs())
            .cases(500)
            .seed(3)
            .threads(NonZero::new(workers).unwrap())
            .tally(labelled)
    };
    let alone = tally(1)?;
    assert!(alone.iter().count() > 450);
    assert!(tally(2)? == alone && tally(5)? == alone);
    Ok(())
}

#[test]
fn the_search_stays_near_what_the_pass_changes() -> Result {
    let learning = Fuzz::new(programs()).cases(1500).tally(with_pipeline("memcpyopt"))?;
    // A mapped strategy is sampled, and its cases are not mutated.
    let sampling =
        Fuzz::new(programs().prop_map(|it| it)).cases(1500).tally(with_pipeline("memcpyopt"))?;
    assert!(learning.changed() > 3 * sampling.changed(), "{learning}, against {sampling}");
    assert_eq!(
        learning.to_string(),
        format!("1500 cases: {0} changed, {0} decided", learning.changed())
    );
    Ok(())
}

#[test]
fn a_run_in_which_the_pass_changes_nothing_fails() -> Result {
    let error = Fuzz::new(programs()).cases(20).run(with_pipeline("verify")).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Undecided);
    assert_contains(error.to_string(), "the pass changed none of the 20 cases");
    let on_shapes = |run: fn(&IrWorld) -> Result| {
        Fuzz::new(shapes()).cases(20).run(|world, shape| {
            shape.execute(world, shape.build(world))?;
            run(world)
        })
    };
    assert_contains(error_of(on_shapes(|world| world.run("verify").map(drop))), "changed none");
    on_shapes(|world| world.expect_no_change("verify").map(drop))?;
    on_shapes(|world| world.verify())
}

#[test]
fn changes_by_llvm_do_not_stand_in_for_those_of_the_users_pass() -> Result {
    let after_early_cse = |pass: fn(FunctionHandle)| {
        Fuzz::new(programs()).cases(20).tally(move |world, program| {
            program.build(world)?;
            world.register_pass("mine", function_pass(pass));
            world.check_pass("function(early-cse,mine)").map(drop)
        })
    };
    assert_contains(error_of(after_early_cse(|_| {})), "the pass changed none of the 20 cases");
    let tally = after_early_cse(|function| function.as_global_value().set_alignment(64))?;
    assert!(tally.changed() > 15, "{tally}");
    Ok(())
}

#[test]
fn an_undecided_case_is_set_aside_and_counted() -> Result {
    let undecided_above = |bytes| {
        Fuzz::new(programs()).cases(50).tally(move |world, program| {
            with_pipeline("instsimplify")(world, program.clone())?;
            if program.text().len() > bytes {
                Err(Error::undecided("it is too long"))
            } else {
                Ok(())
            }
        })
    };
    let tally = undecided_above(2000)?;
    assert!(0 < tally.decided() && tally.decided() < tally.changed(), "{tally}");
    assert_eq!(
        error_of(undecided_above(0)),
        "none of the 50 cases could be decided, the last because it is too long"
    );
    Ok(())
}

#[test]
fn each_file_of_a_corpus_is_a_case() -> Result {
    let folder = tempfile::tempdir()?;
    let text = |number| format!("define i32 @f{number}() {{\n  ret i32 {number}\n}}\n");
    (0..9).try_for_each(|number| {
        fs::write(folder.path().join(format!("{number}.ll")), text(number))
    })?;
    let tally = Fuzz::new(corpus(folder.path()))
        .cases(18)
        .tally(|_, program| label_case(program.text()))?;
    assert!((0..9).all(|number| tally.count(&text(number)) == 1) && tally.iter().count() == 18);
    Ok(())
}

#[test]
fn a_run_may_be_given_a_time() -> Result {
    let tally = Fuzz::new(programs()).duration(Duration::from_millis(50)).tally(|_, _| {})?;
    assert!(tally.cases() > 0);
    Ok(())
}

/// Also gives the number of the first case that it heard of.
fn resumable(options: &str, interrupted_at: Option<u64>) -> (Option<Tally>, u64) {
    let first = Cell::new(0);
    let fuzz = Fuzz::new(programs()).cases(300).resuming(&[], options).on_progress(|done| {
        first.update(|first| if first == 0 { done } else { first });
        match interrupted_at {
            // A checkpoint is written once a second.
            Some(last) if done == last - 1 => std::thread::sleep(Duration::from_millis(1100)),
            Some(last) if done == last => panic!("interrupted"),
            _ => {}
        }
    });
    let tally = catch_unwind(AssertUnwindSafe(|| fuzz.tally(labelled).unwrap())).ok();
    (tally, first.get())
}

#[test]
fn an_interrupted_run_goes_on_to_the_same_end() {
    let (whole, _) = resumable("", None);
    assert!(whole.is_some() && resumable("", Some(200)) == (None, 1));
    assert!(resumable("", None) == (whole.clone(), 200));
    // That run came to its end, and this one has other options than the interrupted one.
    assert_eq!(resumable("", Some(200)).1, 1);
    assert!(resumable("other", None) == (whole, 1));
}
