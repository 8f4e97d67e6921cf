//! `--check`. The wrong pass is one that adds calls, with nothing to say that they are hooks.

use rstest::rstest;

use crate::common::assert_contains;
use crate::{Folder, assert_fails, assert_passes, report};

const INSTRUMENTED: &str = r#"
; CHECK: call void @mcount()
define void @f() "instrument-function-entry"="mcount" { ret void }
"#;

#[rstest]
#[case::in_a_host("opt -S -passes=ee-instrument %s")]
#[case::by_the_real_tool("opt -stats -passes=ee-instrument < %s | llvm-dis")]
#[case::between_programs("llvm-as < %s | opt -passes=ee-instrument | llvm-dis")]
fn a_change_that_the_checks_enshrine_is_found(#[case] command: &str) {
    let folder = Folder::of([("a.ll", format!("; RUN: {command} | FileCheck %s{INSTRUMENTED}"))]);
    assert_passes(&mut folder.lit());
    assert_fails(
        folder.lit().arg("--check"),
        "a.ll:1: the file passes, but this line's pipeline is wrong",
    );
    assert_contains(
        report(folder.lit().args(["--check", "--hook=mcount"]), 0),
        "1 passed, 0 failed",
    );
}

#[rstest]
#[case("sh -c 'opt -S -passes=instsimplify' < %s", "another shell runs it")]
#[case("cat %s | timeout 60 opt -S -passes=instsimplify", "another program runs it")]
fn a_line_that_cannot_be_checked_is_named(#[case] command: &str, #[case] reason: &str) {
    let folder = Folder::with_script(&format!("RUN: {command} | FileCheck %s"));
    let report = report(folder.lit().arg("--check").env_remove("NEXTEST"), 3);
    assert_contains(report, &format!("test.ll: line 1: `opt` was not checked: {reason}"));
}

#[test]
fn the_notes_of_the_check_are_printed() {
    let folder =
        Folder::with_script("RUN: opt -S -passes=instsimplify %s\nRUN: opt -S -passes=strip %s");
    let report = report(folder.lit().arg("--check"), 0);
    assert_contains(report, "test.ll: line 2: `strip` changed only what no run shows");
}

#[rstest]
#[case::in_its_folder("true")]
#[case::removed_later("rm blocks")]
#[case::changed_later("echo 'g other' > blocks")]
fn a_pass_finds_the_file_that_its_line_had(#[case] later: &str) {
    let test = format!(
        "; RUN: echo 'f next' > blocks
         ; RUN: opt -S -passes=extract-blocks -extract-blocks-file=blocks %s | FileCheck %s
         ; RUN: {later}
         ; CHECK: call void @f.next
         define i32 @f(i32 %x) {{
           br label %next
         next:
           %y = add i32 %x, 1
           br label %exit
         exit:
           ret i32 %y
         }}"
    );
    let folder = Folder::of([("a.ll", test)]);
    assert_contains(report(folder.lit().arg("--check"), 0), "functions: 1 passed, 0 failed");
}

#[test]
fn the_command_that_reproduces_has_the_options_and_variables_of_the_line() {
    let run = "env MODE='a b' opt -S -passes=ee-instrument -inline-threshold=7 %s | FileCheck %s";
    let folder = Folder::of([("a.ll", format!("; RUN: {run}{INSTRUMENTED}"))]);
    let report = report(folder.lit().arg("--check"), 1);
    let command = report.lines().find(|line| line.starts_with("to reproduce: ")).unwrap();
    assert_contains(command, "MODE='a b' ir-harness check");
    assert_contains(command, "-inline-threshold=7");
}

#[test]
fn an_update_does_not_record_a_fault() {
    let test = format!("; RUN: opt -S -passes=ee-instrument %s | FileCheck %s{INSTRUMENTED}")
        .replace("CHECK:", "CHECK-NOT:");
    let folder = Folder::of([("a.ll", &test)]);
    let flags = ["--update", "--check"];
    assert_fails(folder.lit().args(flags), "not updated: the new checks would record a fault");
    assert_eq!(folder.read("a.ll"), test);
    assert_contains(report(folder.lit().args(flags).arg("--hook=mcount"), 0), "a.ll: updated");
}
