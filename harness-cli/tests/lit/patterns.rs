//! Checks that FileCheck passes without testing what they say.

use rstest::rstest;

use crate::{Folder, assert_fails, assert_passes};

fn file(run: &str, comments: &str) -> Folder {
    let text =
        format!("; RUN: {run}\n; AA: ret i32 4\n{comments}\ndefine i32 @f() {{ ret i32 4 }}\n");
    Folder::of([("test.ll", text)])
}

const RUN: &str = "opt -S %s | FileCheck %s --check-prefix=AA";

#[rstest]
#[case("; ZED: ret i32 99", "ZED")]
#[case(";; X86-64: %y = add i32 %x, 0", "X86-64")]
#[case("; ZED: [[A:.*]]", "ZED")]
#[case("; zed-NOT: anything", "zed")]
#[case("; ZED: entry:", "ZED")]
#[case("; aa-not: anything", "aa-not")]
#[case("; aa: ret i32 99", "aa")]
#[case("; CHECK-AFTER: anything", "CHECK-AFTER")]
#[case("; CHECK: anything", "CHECK")]
#[case("; AA-NXT: call void @g()", "AA-NXT")]
#[case("declare void @g() ; ZED-LABEL: g", "ZED")]
fn a_check_that_no_line_runs_is_reported(#[case] comment: &str, #[case] prefix: &str) {
    let message = format!("test.ll:3: no `RUN:` line gives FileCheck the prefix `{prefix}`");
    assert_fails(&mut file(RUN, comment).lit(), &message);
}

#[rstest]
fn so_is_a_check_without_its_colon(
    #[values("; AA-NOT ret i32 4", ";; AA-NOT : anything", "; AA; ret i32 99", "; AA-NEXT {{.}}")]
    comment: &str,
) {
    assert_fails(&mut file(RUN, comment).lit(), "needs a colon right after it");
}

#[test]
fn so_is_a_file_that_forgets_filecheck() {
    assert_fails(&mut file("opt -S %s", "").lit(), "the prefix `AA`");
}

#[test]
fn a_word_elsewhere_in_a_line_names_no_prefix() {
    let folder = file(&RUN.replace("-S", "-S '-passes=default<O2>'"), "; O2: ret i32 99");
    assert_fails(&mut folder.lit(), "the prefix `O2`");
}

#[test]
fn outside_ir_a_check_needs_no_comment() {
    let folder = Folder::of([("a.test", "RUN: echo a | FileCheck %s\nCHECK: a\nZED-NEXT: b")]);
    assert_fails(&mut folder.lit(), "a.test:3: no `RUN:` line");
}

#[test]
fn a_substitution_may_name_a_prefix() {
    let folder = file(&format!("{RUN} %if no %{{ %zed %}}"), "; ZED: ret i32 99");
    assert_passes(folder.lit().arg("--substitute=%zed=--check-prefix=ZED"));
}

#[test]
fn the_patterns_of_another_file_are_read_too() {
    let test = "; RUN: echo 1 | FileCheck %S/Inputs/checks";
    let folder = Folder::of([("a.ll", test), ("Inputs/checks", r"CHECK-NOT: {{\d}}")]);
    assert_fails(&mut folder.lit(), "Inputs/checks:1: in a POSIX expression");
}

#[rstest]
#[case::block("", "define void @g() {\nZED: ret void\n}")]
#[case::prose(
    "",
    "; PR123: call foo\n; LICM: or so it should be\n; Result: ret i32 4\n; CHECKS: none"
)]
#[case::about_checks("", "; AA-NOT lines may well have a {{.*}}\n; AA call @g is not here")]
#[case::remarks("", "; TODO: ret i32 0\n; FIXME-NEXT: ret\n; COM: ZED: ret i32 99")]
#[case::other_branch("%if no %{ && FileCheck %s --check-prefix ZED %}", "; ZED: ret i32 99")]
#[case::default_in_other_branch("%if no %{ && FileCheck %s %}", "; CHECK: ret i32 99")]
#[case::own_comments("--comment-prefixes=RUN,OFF", "; OFF: AA-NOT: {{\\d}}")]
#[case::literal("", "; AA-NOT{LITERAL}: {{\\d}}")]
fn these_are_not(#[case] rest_of_line: &str, #[case] comments: &str) {
    assert_passes(&mut file(&format!("{RUN} {rest_of_line}"), comments).lit());
}

#[rstest]
fn a_pattern_that_cannot_match_is_reported(
    #[values("opt -S %s | FileCheck", "opt -S %s | env REAL=1 FileCheck")] start: &str,
    #[values(
        ("", r"; AA-NOT: i{{\d+}}", "test.ll:3: in a POSIX expression, `\\d`"),
        ("", "; AA-NOT: ret\u{a0}i32", "no-break space"),
        ("", "; AA-NOT: a ; AA-NOT: b", "give it a line of its own"),
        (r"--implicit-check-not='{{\bdefine}}'", "", "`\\b` is just")
    )]
    (flags, comment, message): (&str, &str, &str),
) {
    assert_fails(
        &mut file(&format!("{start} %s --check-prefix=AA {flags}"), comment).lit(),
        message,
    );
}
