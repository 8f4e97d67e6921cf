use std::process::Command;

use crate::common::assert_contains;

/// What a user sees of a failing test, less the paths and thread numbers of this run.
fn report_of(victim: &str) -> String {
    let program = std::env::current_exe().unwrap();
    let mut command = Command::new(&program);
    let output = command
        .args(["--ignored", "--exact", &format!("victims::{victim}")])
        .env("RUST_BACKTRACE", "0")
        .output()
        .unwrap();
    assert_eq!(output.status.code(), Some(101));
    let output = String::from_utf8(output.stdout).unwrap();
    let report =
        output.split_once(" stdout ----\n").unwrap().1.split_once("\nfailures:").unwrap().0;
    let target = program.ancestors().nth(3).unwrap().to_str().unwrap();
    let stable = |line: &str| match line.split_once(" panicked at ") {
        Some((_, place)) => format!("panicked at {place}\n"),
        None => line.replace(target, "target") + "\n",
    };
    report.lines().filter(|line| !line.starts_with("note: run with")).map(stable).collect()
}

#[test]
fn a_failed_assertion_shows_the_ir() {
    insta::assert_snapshot!(report_of("wrong_assertion"));
}

#[test]
fn bad_text_shows_its_line() {
    insta::assert_snapshot!(report_of("bad_text"));
}

#[test]
fn a_long_module_is_cut_to_what_the_message_names() {
    let report = report_of("long_module");
    assert_contains(
        &report,
        "target/ir-harness/runner/victims-long_module.ll:\ndefine void @second(i32 %x) {\n  ; 260 lines left out",
    );
    assert_contains(&report, "%v300 = add");
    assert!(report.lines().count() < 100, "{report}");
}

#[test]
fn a_property_prints_only_the_shrunk_case() {
    insta::assert_snapshot!(report_of("dropped_store"));
}
