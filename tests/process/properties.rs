use std::collections::BTreeSet;
use std::num::NonZero;
use std::sync::{Mutex, mpsc};
use std::time::Duration;
use std::{fs, thread};

use ir_harness::prelude::*;
use ir_harness::process::Settings;
use ir_harness::proptest::test_runner::TestCaseError;
use ir_harness::runner::label_case;

use crate::common::{assert_contains, error_of};
use crate::victims::{for_ever, in_a_pass, recurse};

#[ir_test]
#[rstest]
#[case::exit(|| std::process::exit(0), "ended the process")]
#[case::overflow(|| _ = recurse(&|n| Vec::<u8>::with_capacity(5000).len() + n, 0), "crashed with SIGSEGV")]
#[case::hang(for_ever, "did not end, and was stopped after 300ms")]
fn a_case_that_ends_its_worker_is_shrunk(#[case] fault: fn(), #[case] part: &str) {
    let mut settings = Settings::default();
    settings.pass_time_limit = Some(Duration::from_millis(300));
    let report = error_of(Fuzz::new(shapes()).settings(settings).run(|world, shape| {
        shape.build(world);
        let has_switch = |f: FunctionHandle| !f.with_opcode("switch").is_empty();
        world.run(function_pass(|f| _ = has_switch(f).then(fault))).map(drop)
    }));
    assert_contains(&report, part);
    assert_contains(&report, "it was running on `@shape`");
    assert_contains(&report, "let shape = \"v1 { switch 0 0 { } }\"");
    assert_contains(&report, "its input is in ");
}

#[ir_test]
fn a_failure_that_does_not_repeat_is_still_shown() -> Result {
    let folder = tempfile::tempdir()?;
    let fuzz = Fuzz::new(shapes().size(1..=2)).threads(NonZero::<usize>::MIN);
    let report = error_of(fuzz.run(|world, shape| {
        shape.build(world);
        world.parse("declare void @added()")?;
        assert!(fs::create_dir(folder.path().join("seen")).is_err(), "THE FIRST MESSAGE");
        Ok(())
    }));
    for part in ["THE FIRST MESSAGE", "passes when it is run again", "let shape = ", "@added"] {
        assert_contains(&report, part);
    }
    Ok(())
}

#[ir_test]
fn rejected_cases_are_replaced_alike_by_any_number_of_workers() -> Result {
    let passed = |workers| {
        let fuzz = Fuzz::new(0..u32::MAX).cases(500).threads(NonZero::new(workers).unwrap());
        let tally = fuzz.tally(|_, n| match n % 3 {
            0 => label_case(&n.to_string()),
            _ => std::panic::resume_unwind(Box::new(TestCaseError::reject("no multiple"))),
        })?;
        Ok::<_, Error>(tally.iter().map(|(label, _)| label.to_owned()).collect::<BTreeSet<_>>())
    };
    assert_eq!(passed(1)?.len(), 500);
    assert_eq!(passed(1)?, passed(5)?);
    Ok(())
}

#[ir_test]
fn each_case_runs_once_after_a_crash_that_it_expects() -> Result {
    let tally = Fuzz::new(0..9u8).cases(20).tally(|world, n| {
        label_case("ran");
        assert_eq!(in_a_pass(world, || _ = (n < 3).then(|| std::process::abort())).is_err(), n < 3);
    })?;
    assert_eq!(tally.count("ran"), 20);
    Ok(())
}

#[test]
fn a_lock_of_another_thread_is_no_hang() -> Result {
    static LOCK: Mutex<()> = Mutex::new(());
    let (sender, is_held) = mpsc::channel();
    thread::spawn(move || {
        let _held = LOCK.lock();
        sender.send(()).unwrap();
        thread::sleep(Duration::from_millis(200));
    });
    is_held.recv()?;
    Fuzz::new(0..9).cases(4).run(|_, _| drop(LOCK.lock()))
}

#[ir_test(time_limit = Duration::from_secs(1))]
fn the_time_limit_of_a_test_is_for_each_case_of_its_fuzz() -> Result {
    let fuzz = Fuzz::new(0..9u8).cases(15).threads(NonZero::<usize>::MIN);
    fuzz.run(|_, _| thread::sleep(Duration::from_millis(100)))
}

#[ir_test]
fn what_a_failure_leaves_does_not_mislead_shrinking() {
    static LOCK: Mutex<()> = Mutex::new(());
    let report = error_of(Fuzz::new(0..1000u32).run(|_, n| {
        let _held = LOCK.lock().unwrap();
        assert!(n < 100);
    }));
    assert_contains(&report, "the shrunk case:");
    assert_contains(&report, " = 100;");
}
