use std::fs;

use crate::common::assert_contains;
use crate::ir_harness;

const PLAIN: &str = "define i8 @f(i8 %x) { %r = add i8 %x, 1  ret i8 %r }";
const FLAGGED: &str = "define i8 @f(i8 %x) { %r = add nsw i8 %x, 1  ret i8 %r }";

#[track_caller]
fn compare(texts: &[&str], status: i32, expected: &str) {
    let (folder, mut command) = (tempfile::tempdir().unwrap(), ir_harness("compare"));
    for (index, text) in texts.iter().enumerate() {
        let file = folder.path().join(format!("{index}.ll"));
        fs::write(&file, text).unwrap();
        command.arg(file);
    }
    let output = command.output().unwrap();
    let text = String::from_utf8([output.stdout, output.stderr].concat()).unwrap();
    assert_eq!(output.status.code(), Some(status), "{text}");
    assert_contains(text, expected);
}

#[test]
fn two_files_are_compared_by_name() {
    compare(&[FLAGGED, PLAIN], 0, "all 257 inputs\n1 passed, 0 failed, 0 undecided\n");
    compare(&[PLAIN, FLAGGED], 1, "with %x = i8 127");
    compare(&[PLAIN, "define void @f() { ret void }"], 3, "0 passed, 0 failed, 1 undecided");
}

#[test]
fn one_file_has_src_and_tgt() {
    let pair = [PLAIN.replace("@f", "@src"), FLAGGED.replace("@f", "@tgt")].join("\n");
    compare(&[&pair], 1, "0 passed, 1 failed, 0 undecided");
    compare(&[PLAIN], 2, "`@src` and `@tgt`");
}

#[test]
fn invalid_ir_is_bad_input() {
    compare(&[PLAIN, "define i8 @f() { %r = add i8 %r, 1  ret i8 %r }"], 2, "1.ll");
}

#[test]
fn a_comparison_of_nothing_says_so() {
    compare(&["", PLAIN], 2, "0.ll defines no function");
    compare(&[PLAIN, PLAIN], 0, "note: no function differs\n0 passed, 0 failed, 0 undecided\n");
}
