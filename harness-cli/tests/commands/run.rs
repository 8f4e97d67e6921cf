//! The `run` command.

use std::fs;
use std::process::Output;

use rstest::rstest;

use crate::common::assert_contains;
use crate::ir_harness;

fn run(text: &str, words: &[&str]) -> Output {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("déjà vu.ll");
    fs::write(&file, text).unwrap();
    ir_harness("run").arg(file).args(words).output().unwrap()
}

#[test]
fn it_has_the_arguments_the_streams_and_the_status_of_the_program() {
    let program = "
        @stderr = external global ptr
        declare i32 @puts(ptr)
        declare i32 @fputs(ptr, ptr)
        define i32 @main(i32 %count, ptr %words) {
          %second = getelementptr ptr, ptr %words, i64 1
          %word = load ptr, ptr %second
          %stream = load ptr, ptr @stderr
          call i32 @puts(ptr %word)
          call i32 @fputs(ptr %word, ptr %stream)
          %status = add i32 %count, 296
          ret i32 %status
        }";
    let Output { status, stdout, stderr } = run(program, &["--", "-x"]);
    assert_eq!((status.code(), &*stdout, &*stderr), (Some(42), &b"-x\n"[..], &b"-x"[..]));
}

#[rstest]
#[case("%q = udiv i32 1, 0", 1, "undefined behaviour: division by zero")]
#[case("call void @unknown()", 3, "no model of `@unknown`")]
#[case("br label %again \n again: br label %again", 3, "within 100 instructions")]
fn a_stop_keeps_what_was_printed(#[case] body: &str, #[case] status: i32, #[case] message: &str) {
    let program = format!(
        "declare i32 @putchar(i32) declare void @unknown()
         define i32 @main() {{ call i32 @putchar(i32 33) \n {body} \n ret i32 0 }}"
    );
    let output = run(&program, &["--step-limit", "100"]);
    assert_eq!((output.status.code(), &*output.stdout), (Some(status), &b"!"[..]));
    assert_contains(String::from_utf8_lossy(&output.stderr), message);
}

#[rstest]
#[case("define i32 @mian() { ret i32 0 }", "@main")]
#[case("define i32 @main(double %x) { ret i32 0 }", "has the type `i32 (double)`")]
fn a_file_with_no_fit_main_is_bad_input(#[case] program: &str, #[case] message: &str) {
    let output = run(program, &[]);
    assert_eq!(output.status.code(), Some(2));
    assert_contains(String::from_utf8_lossy(&output.stderr), message);
}
