//! What a failing property leaves behind.

use std::fs;
use std::num::NonZero;

use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of, llvm_tool, stdout_of};

pub fn shrunk_shape(report: &str) -> Shape {
    report.split_once("let shape = \"").unwrap().1.split_once('"').unwrap().0.parse().unwrap()
}

fn file_after(report: &str, label: &str) -> String {
    report.lines().find_map(|line| line.strip_prefix(label)).unwrap().to_owned()
}

fn on_switch(fault: fn(FunctionHandle) -> Result) -> impl Fn(&IrWorld, Shape) -> Result + Sync {
    move |world, shape| {
        shape.build(world);
        world
            .run(function_pass(
                |f| if f.with_opcode("switch").is_empty() { Ok(()) } else { fault(f) },
            ))
            .map(drop)
    }
}

#[rstest]
#[case::error(|_: FunctionHandle| Err(Error::new("no switches")), "no switches")]
#[case::panic(|_: FunctionHandle| panic!("no switches"), "no switches\n  at tests/shape/failures.rs")]
#[case::crash(|_: FunctionHandle| std::process::abort(), "crashed with SIGABRT")]
#[case::invalid_ir(|f: FunctionHandle| f.world().erase(f.with_opcode("switch")[0]), "made invalid IR")]
fn every_kind_of_failure_shrinks(
    #[case] fault: fn(FunctionHandle) -> Result,
    #[case] message: &str,
) {
    let report = error_of(Fuzz::new(shapes()).run(on_switch(fault)));
    assert_contains(&report, message);
    assert_eq!(shrunk_shape(&report).to_string(), "v1 { switch 0 0 { } }");
}

#[test]
fn the_failure_is_the_same_on_any_number_of_threads() {
    let report = |threads| {
        let fuzz = Fuzz::new(shapes().size(1..=3)).seed(7).threads(NonZero::new(threads).unwrap());
        error_of(fuzz.run(on_switch(|_| panic!("no switches"))))
    };
    assert_eq!(report(1), report(8));
}

#[test]
fn a_failure_leaves_ir_and_a_picture_with_the_path() -> Result {
    let report = error_of(Fuzz::new(shapes()).run(|world, shape| {
        let trace = shape.execute(world, shape.build(world))?;
        if shape.features().contains(&Feature::Diamond) && trace.calls("shape.note") {
            trace.check_balance("shape.note", "never")
        } else {
            Ok(())
        }
    }));
    stdout_of(llvm_tool("opt").args([
        "-passes=verify",
        "-disable-output",
        &file_after(&report, "IR for opt: "),
    ]));
    let picture = fs::read_to_string(file_after(&report, "picture: "))?;
    let edges = || picture.lines().filter(|line| line.contains(" -> "));
    assert_eq!(
        (edges().count(), edges().filter(|edge| edge.contains("red")).count()),
        (4, 2),
        "{picture}"
    );
    Ok(())
}

#[test]
fn a_saved_case_runs_first() -> Result {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("new folder/cases.txt");
    let test = on_switch(|_| panic!("no switches"));
    assert_contains(
        error_of(Fuzz::new(shapes()).saved_in(&file).run(&test)),
        "runs first from now on",
    );
    let saved = fs::read_to_string(&file)?;
    let never_a_switch = Fuzz::new(shapes().without(Feature::Switch)).cases(1).saved_in(&file);
    assert_contains(error_of(never_a_switch.run(&test)), "a saved case fails: no switches");
    assert_eq!(fs::read_to_string(&file)?, saved);
    never_a_switch.run(on_switch(|_| Ok(())))
}

#[rstest]
#[case::format_1(
    "# a comment\nformat 1\n\nseed 5\nshape shape v1 { switch 0 0 { } }\n",
    "a saved case fails"
)]
#[case::as_windows_saves_it(
    "\u{feff}format 1\r\nseed 5\r\nshape shape v1 { switch 0 0 { } }",
    "a saved case fails"
)]
#[case::renamed_parameter(
    "format 1\nseed 5\nshape old v1 { switch 0 0 { } }",
    "a saved case fails"
)]
#[case::later_format("format 2\n", "cases.txt:1: this release reads `format 1`")]
#[case::merge_conflict("format 1\n<<<<<<< HEAD\n", "cases.txt:2: expected `seed NUMBER`")]
fn saved_files_open_or_say_why_not(#[case] text: &str, #[case] message: &str) -> Result {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("cases.txt");
    fs::write(&file, text)?;
    let fuzz = Fuzz::new(shapes().size(0..=0)).saved_in(file);
    assert_contains(error_of(fuzz.run(on_switch(|_| panic!("no switches")))), message);
    Ok(())
}
