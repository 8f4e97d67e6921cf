//! Where lit's shell is not `sh`. `against_lit.rs` holds these verdicts against the real one too.

use rstest::rstest;

use crate::{Folder, assert_fails, assert_passes, script};

pub const PASSING: [&str; 24] = [
    "export A=1; echo $A ${A} `a` $(a) ~ a{b,c} > %t; grep -F '$A ${A} `a` $(a) ~ a{b,c}' %t",
    "echo a # b > %t; grep '# b' %t",
    "echo [a] > a; grep -F '[a]' a",
    "false || true && true",
    "false; true",
    "false | touch %t; test -e %t",
    "not not true && ! false && not ! true",
    "! sh -c 'kill -9 $$'",
    "not --crash sh -c 'kill -9 $$'",
    "seq 1 >&2; grep 1 2",
    "sh -c 'echo a; echo b >&2' &> %t; count 2 < %t",
    "sh -c 'echo a; echo b >&2' 2>&1 >/dev/null | count 1",
    r"echo -e -n 'a\n\x62\143\n' > %t; grep -x bc %t; count 2 < %t",
    "echo -ne a > %t; grep -e -ne %t",
    ": > %t; test ! -e %t",
    "mkdir %t %t && pushd %t && touch a && popd && rm -r %t && not rm %t && rm -f %t",
    "mkdir %t; cd %t; touch a.x .b.x; ls *.x | count 1 && ls *.x | grep ^/",
    "seq 100000 | head -1 | count 1",
    "export A=1; env -u A not printenv A && env -i B=2 printenv | not grep A=",
    "echo -n b > %t\nRUN: test a%{readfile:%t}c = abc",
    "umask 077; touch %t; stat -c %%a %t | grep 600",
    "ulimit -n 50; sh -c 'ulimit -n' | grep -x 50",
    r#"test "a\$\"\\\b" = 'a$"\\b' -a a\ b = 'a b'"#,
    "echo a > a; echo b > b; not diff a b | grep '! a' && diff -u -w a - < a",
];

pub const FAILING: [(&str, &str); 21] = [
    ("opt -S %s # | FileCheck %s", "`opt` ended with status 1"),
    ("echo addd | FileCheck /dev/null --implicit-check-not=a{{d{3,4}x?}}", "excluded string"),
    ("A=1 true", "A=1: command not found"),
    ("(true)", "(true): command not found"),
    ("not no-such-program || true", "command not found"),
    ("not sh -c 'kill -9 $$'", "`sh` ended with signal: 9"),
    ("true & true", "cannot run a command with `&`"),
    ("true;", "a command is missing"),
    ("true 1> %t", "no redirection `1>"),
    ("true << a", "expected a file's name"),
    ("true < no-such-file || true", "cannot open"),
    ("echo a 2>&1", "can redirect only its output"),
    ("echo *", "put it in quotes"),
    ("export A=1 B=2", "takes only `export NAME=VALUE`"),
    ("cd / | true", "is built in"),
    ("cd nowhere; not FileCheck %s", "cannot start `FileCheck`"),
    ("rm -v %t", "takes only `rm [-rf]"),
    ("cat -n %s", "does not take `-n`"),
    ("true %{readfile:nothing}", "finds no file"),
    ("touch %t; true %{readfile:%t}", "finds no file"),
    ("true || false && false", "`false` ended with status 1"),
];

fn with_line(line: &str) -> Folder {
    Folder::with_script(&format!("RUN: {line}"))
}

#[test]
fn these_pass() {
    let files = PASSING.iter().enumerate();
    let files =
        files.map(|(number, line)| (format!("{number}.ll"), script(&format!("RUN: {line}"))));
    assert_passes(&mut Folder::of(files).lit());
}

#[test]
fn these_fail() {
    for (line, message) in FAILING {
        assert_fails(&mut with_line(line).lit(), message);
    }
}

#[rstest]
#[case::syntax("false\n RUN: echo 'a", "never closed")]
#[case::missing_file("true < nothing", "cannot open")]
fn what_lit_leaves_unresolved_is_no_expected_failure(#[case] lines: &str, #[case] message: &str) {
    assert_fails(&mut with_line(&format!("{lines}\n XFAIL: *")).lit(), message);
}

#[test]
fn env_alone_does_not_skip_its_pipeline() {
    assert_passes(&mut with_line("env A=1 env | grep -x A=1").lit());
    assert_fails(&mut with_line("env | false").lit(), "`false` ended");
}

#[test]
fn the_locale_is_not_passed_on() {
    assert_passes(with_line("not printenv LC_ALL").lit().env("LC_ALL", "C.UTF-8"));
}
