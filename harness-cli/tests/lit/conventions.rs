use rstest::rstest;

use crate::common::assert_contains;
use crate::{Folder, assert_fails, assert_passes, report, script};

#[rstest]
#[case::continuation("RUN: opt -S < %s \\\n RUN: -passes=instsimplify \\\n RUN: | FileCheck %s")]
#[case::continued_word("RUN: opt -S -passes=dce,\\\n RUN:instsimplify %s | FileCheck %s")]
#[case::continued_name("REQUIRES: sh\\\n REQUIRES: ell\n RUN: true")]
#[case::temporary(
    "RUN: test ! -e %t && opt -S %s -o %t\n RUN: FileCheck %s --check-prefix=KEPT < %t"
)]
#[case::paths_in_quotes("RUN: test -f \"%s\" -a -f '%S/test.ll' -a -f %p/%basename_t")]
#[case::percent("RUN: test %%s = %''s")]
#[case::line("RUN: true\n RUN: test %(line) = 2 -a %(line+2) = 4")]
#[case::conditional("RUN: %if shell %{ %if no %{ false %} %else %{ true %} %} %else %{ false %}")]
#[case::conditional_without_else("RUN: %if no-such-feature %{ false %}")]
#[case::define(
    "DEFINE: %{n} = 1\n DEFINE: %{is} = test %{n} =\n RUN: %{is} 1\n REDEFINE: %{n} = 2\n RUN: %{is} 2"
)]
#[case::end("RUN: true --check-prefixes=CHECK,KEPT\n END.\n RUN: false")]
#[case::shell_state(
    "RUN: mkdir %t; cd %t; export A=1\n RUN: opt -S %s > out\n RUN: printenv A && test -s %t/out"
)]
#[case::requirement_met("REQUIRES: x86-registered-target, !(a || b) && true\n RUN: true")]
#[case::regular_expression(
    "REQUIRES: target={{.*}}-linux{{.*}}\n UNSUPPORTED: {{hel}}\n RUN: true"
)]
#[case::expected_failure("XFAIL: *\n RUN: false")]
#[case::failure_expected_elsewhere("XFAIL: system-windows\n RUN: true")]
#[case::retry("ALLOW_RETRIES: 1\n RUN: test -e %t || ! touch %t")]
#[case::rarer_paths("RUN: test %{fs-src-root}%:s = %s -a %{/s:regex_replacement} = %s")]
#[case::python_classes("REQUIRES: {{\\w+}}-registered-target, llvm-{{\\d+}}-bits\n RUN: true")]
#[case::one_file_twice("RUN: opt -S %s -o %t 2> %t && FileCheck %s --check-prefix=KEPT < %t")]
fn passes(#[case] lines: &str) {
    assert_passes(&mut Folder::with_script(lines).lit());
}

#[rstest]
#[case::no_run_line("", "has no `RUN:` line")]
#[case::later_line("RUN: true\n RUN: false\n RUN: true", "test.ll:2: `false` ended with status 1")]
#[case::first_of_a_pipe("RUN: false | true", "`false` ended with status 1")]
#[case::first_of_two("RUN: false && true", "`false` ended with status 1")]
#[case::exit("RUN: echo why; false", "status 1\nRUN: echo why; false\n\nwhy")]
#[case::shell_syntax("RUN: echo 'a", "a `'` is never closed")]
#[case::unknown_program("RUN: no-such-program", "no-such-program: command not found")]
#[case::open_continuation("RUN: true \\", "test.ll:1: the line ends in `\\`")]
#[case::unexpected_pass("XFAIL: shell\n RUN: true", "passes, but is marked `XFAIL:`")]
#[case::bad_condition("REQUIRES: a b\n RUN: true", "test.ll:1: invalid condition `a b`")]
#[case::bad_regex("REQUIRES: {{(}}\n RUN: true", "regular expression")]
#[case::python_regex("REQUIRES: {{\\S}}\n RUN: true", "regular expression")]
#[case::emptied_input(
    "RUN: cp %s %t && opt -S %t > %t && FileCheck %s --check-prefix=KEPT < %t",
    "expected string not found"
)]
#[case::shell_function("RUN: opt() { false; }", "opt(): command not found")]
#[case::interrupted_continuation(
    "RUN: true \\\n DEFINE: %{a} = 1\n RUN: x",
    "test.ll:1: the line ends in"
)]
#[case::two_retries("ALLOW_RETRIES: 1\n ALLOW_RETRIES: 1\n RUN: true", "may have one")]
#[case::bad_name("DEFINE: %{a.b} = 1\n RUN: true", "a name of letters")]
#[case::doubling(&((0..40).map(|n| format!("DEFINE: %{{a{}}} = %{{a{n}}}%{{a{n}}}\n", n + 1)).collect::<String>() + "RUN: %{a40}"), "longer than")]
#[case::deep_condition(&format!("REQUIRES: {}a\n RUN: true", "(".repeat(100_000)), "nested more than 100")]
#[case::open_conditional("XFAIL: *\n RUN: %if shell %{ true", "expected `%if condition %{")]
#[case::defined_twice("DEFINE: %{a} = 1\n DEFINE: %{a} = 2\n RUN: true", "use `REDEFINE:`")]
fn fails(#[case] lines: &str, #[case] message: &str) {
    assert_fails(&mut Folder::with_script(lines).lit(), message);
}

#[rstest]
#[case("REQUIRES: shell, asserts", "requires asserts")]
#[case("REQUIRES: shell && \\\n REQUIRES: asserts", "requires shell && asserts")]
#[case("UNSUPPORTED: a && b || shell", "unsupported with a && b || shell")]
fn is_skipped(#[case] lines: &str, #[case] reason: &str) {
    let folder = Folder::with_script(&format!("{lines}\n RUN: false"));
    assert_contains(report(&mut folder.lit(), 3), &format!("ignored ({reason})"));
    assert_contains(report(folder.lit().args(["--list", "--ignored"]), 0), "test.ll: test");
}

#[test]
fn inputs_are_read_and_not_run() {
    let test = script("RUN: opt -S -passes=instsimplify %S/Inputs/other.ll | FileCheck %s");
    let folder = Folder::of([
        ("a/test.ll", test),
        ("a/Inputs/other.ll", script("")),
        ("a/notes.txt", script("")),
    ]);
    assert_contains(report(&mut folder.lit(), 0), "running 1 test\ntest a/test.ll ... ok");
}

#[test]
fn a_file_saved_on_windows_reads_the_same() {
    let text = script("RUN: opt -S -passes=instsimplify %s \\\n RUN: | FileCheck %s");
    let text = format!("\u{feff}{}", text.trim_end().replace('\n', "\r\n"));
    assert_passes(&mut Folder::of([("test.ll", text)]).lit());
}

#[test]
fn an_editors_lock_is_passed_over() {
    let folder = Folder::with_script("RUN: true");
    std::os::unix::fs::symlink("user@host.123", folder.0.path().join(".#test.ll")).unwrap();
    assert_passes(&mut folder.lit());
}
