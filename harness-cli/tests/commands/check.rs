use std::fs;
use std::process::Command;

use tempfile::TempDir;

use crate::common::assert_contains;
use crate::{failure_of, ir_harness};

const DOUBLES: &str = "define i8 @f(i8 %x) {\n  %y = mul i8 %x, 2\n  ret i8 %y\n}\n";
const CALLS_A_HOOK: &str = "define void @f() \"instrument-function-entry\"=\"mcount\" { ret void }";
const SPINS: &str = "define void @f(i8 %x) {\n  %y = mul i8 %x, 2\n  %r = call i8 asm \"\", \"=r\"()\n  br label %l\nl:\n  br label %l\n}\n";

/// `check`, in a folder with these files.
fn check(files: &[(&str, &str)]) -> (Command, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| fs::write(folder.path().join(name), text).unwrap());
    let mut command = ir_harness("check");
    command.current_dir(&folder);
    (command, folder)
}

#[track_caller]
fn output_of(command: &mut Command, status: i32, last_line: &str) -> String {
    let output = command.output().unwrap();
    let text = String::from_utf8(output.stdout).unwrap();
    assert_eq!(
        output.status.code(),
        Some(status),
        "{text}{}",
        String::from_utf8_lossy(&output.stderr)
    );
    assert_eq!(text.lines().last(), Some(last_line), "{text}");
    text
}

#[test]
fn each_run_line_gives_a_pipeline() {
    let lines = "\u{feff}; RUN: opt -S -passes=instcombine %s | FileCheck %s\r\n\
                 ; RUN: opt < %s -O1 -stats -verify-each \\\r\n; RUN: -inline-threshold=5 -o %t\r\n\
                 ; RUN: not opt -passes=nonsense %s\r\n";
    let (mut command, _folder) =
        check(&[("é b.ll", &[lines, DOUBLES].concat()), ("bare.ll", DOUBLES)]);
    let text = output_of(command.arg("."), 0, "2 passed, 0 failed, 0 undecided");
    assert_contains(text, "bare.ll: skipped, as it has no `RUN:` line");
}

#[test]
fn a_bare_file_name_has_a_folder() {
    let line = "; RUN: opt -load-pass-plugin=%S/missing.so -passes=dce %s\n";
    let (mut command, folder) = check(&[("a.ll", &[line, DOUBLES].concat())]);
    let output = command.arg("a.ll").output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_contains(text, &format!("{}/missing.so", folder.path().file_name().unwrap().display()));
}

#[test]
fn a_fault_comes_with_a_command_that_reproduces_it() {
    let (mut command, folder) = check(&[("a.ll", CALLS_A_HOOK), ("b.ll", DOUBLES)]);
    let text = output_of(
        command.args([".", "-passes=ee-instrument,instcombine"]),
        1,
        "1 passed, 1 failed, 0 undecided",
    );
    assert_contains(
        &text,
        "a.ll: `EntryExitInstrumenterPass`, in the pipeline `ee-instrument,instcombine`, changed",
    );
    let words =
        text.split_once("to reproduce: ir-harness check ").unwrap().1.lines().next().unwrap();
    let again = |more: &str| {
        let mut shell = Command::new("sh");
        shell.args([
            "-c",
            &format!("\"$0\" check {words} {more}"),
            env!("CARGO_BIN_EXE_ir-harness"),
        ]);
        shell.current_dir(&folder);
        shell
    };
    output_of(&mut again(""), 1, "0 passed, 1 failed, 0 undecided");
    output_of(&mut again("--hook mcount"), 0, "1 passed, 0 failed, 0 undecided");
}

#[test]
fn nothing_decided_is_not_a_success() {
    let (mut command, _folder) = check(&[("a.ll", SPINS)]);
    let text =
        output_of(command.args(["a.ll", "--passes", "dce"]), 3, "0 passed, 0 failed, 1 undecided");
    assert_contains(text, "why functions are undecided:\n      1  ");
}

#[test]
fn a_pipeline_may_leave_a_file_alone() {
    let (mut command, _folder) = check(&[("a.ll", DOUBLES)]);
    let text =
        output_of(command.args(["a.ll", "--passes", "dce"]), 0, "0 passed, 0 failed, 0 undecided");
    assert_contains(text, "no pipeline changed anything");
}

#[rstest::rstest]
#[case(&["a.ll"], "name one with --passes")]
#[case(&["a.ll", "--passes=nonsense"], "invalid pipeline `nonsense`")]
#[case(&["missing.ll", "--passes=dce"], "missing.ll")]
#[case(&[".", "--passes=dce"], "broken.ll:1:")]
#[case(&["a.ll", "--passes=dce", "--without=speed"], "the promises are refinement, ")]
fn bad_input_is_no_fault(#[case] arguments: &[&str], #[case] message: &str) {
    let (mut command, _folder) = check(&[("a.ll", DOUBLES), ("broken.ll", "define")]);
    assert_contains(failure_of(command.args(arguments), 2), message);
}

#[rstest::rstest]
#[case(&["-inline-threshold", "-1000", "a.ll"], "0 passed, 0 failed, 0 undecided")]
#[case(&["a.ll", "--inline-threshold", "1000"], "1 passed, 0 failed, 0 undecided")]
#[case(&["-inline-cost-full", "a.ll"], "1 passed, 0 failed, 0 undecided")]
fn an_option_may_have_its_value_in_the_next_word(#[case] words: &[&str], #[case] last_line: &str) {
    let caller = "define i8 @g(i8 %x) {\n  %y = call i8 @f(i8 %x)\n  ret i8 %y\n}";
    let (mut command, _folder) = check(&[("a.ll", &[DOUBLES, caller].concat())]);
    output_of(command.arg("-passes=inline").args(words), 0, last_line);
}

#[test]
fn a_reader_that_has_gone_ends_it_quietly() {
    let (mut command, _folder) = check(&[("a.ll", DOUBLES)]);
    let (_, writer) = std::io::pipe().unwrap();
    assert_eq!(failure_of(command.args(["a.ll", "-passes=dce"]).stdout(writer), 141), "");
}
