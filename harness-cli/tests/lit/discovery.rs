use rstest::rstest;

use crate::{Folder, assert_fails, report};

fn listed(configurations: &[(&str, &str)]) -> String {
    let tests = ["a.ll", "b.c", "c.test", "sub/d.mir", "README.md", "a.ll.orig", "report"];
    let files = tests.map(|name| (name, "// RUN: true")).into_iter().chain([("e.c", "int e;")]);
    let folder = Folder::of(files.chain(configurations.iter().copied()));
    report(folder.lit().arg("--list"), 0).replace(": test\n", " ")
}

#[rstest]
#[case::by_their_run_lines(&[], "a.ll b.c c.test sub/d.mir ")]
#[case::as_configured(&[("lit.cfg.py", "config.suffixes = [\n'.ll', # '.mir'\n\".c\"]")], "a.ll b.c e.c ")]
#[case::in_one_folder(
    &[("lit.cfg", "config.suffixes = ['.ll']"), ("sub/lit.local.cfg", "config.suffixes.add('.mir')")],
    "a.ll sub/d.mir "
)]
fn other_files_are_tests_too(#[case] configurations: &[(&str, &str)], #[case] names: &str) {
    assert_eq!(listed(configurations), names);
}

#[test]
fn a_failing_c_file_fails_the_run() {
    let folder = Folder::of([("a.ll", "; RUN: true"), ("b.c", "// RUN: false")]);
    assert_fails(&mut folder.lit(), "b.c  ... FAILED");
}
