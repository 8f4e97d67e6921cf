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

#[test]
fn a_line_that_cannot_be_checked_is_named() {
    let folder =
        Folder::with_script("RUN: sh -c 'opt -S -passes=instsimplify' < %s | FileCheck %s");
    let report = report(folder.lit().arg("--check").env_remove("NEXTEST"), 3);
    assert_contains(report, "test.ll: line 1: `opt` was not checked: another shell runs it");
}

#[test]
fn the_notes_of_the_check_are_printed() {
    let folder =
        Folder::with_script("RUN: opt -S -passes=instsimplify %s\nRUN: opt -S -passes=strip %s");
    let report = report(folder.lit().arg("--check"), 0);
    assert_contains(report, "test.ll: line 2: `strip` changed only what no run shows");
}
