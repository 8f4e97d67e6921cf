use crate::common::assert_contains;
use crate::{Folder, assert_fails, report};

#[test]
fn each_file_with_a_run_line_is_a_test_or_is_named() {
    let (tests, others) = (
        ["a.ll", "b.c", "c.test", "sub/d.mir"],
        ["README.md", "a.ll.orig", "report", "Inputs/e.ll", ".f.ll"],
    );
    let files = tests.iter().chain(&others).map(|name| (*name, "// RUN: true"));
    let folder = Folder::of(files.chain([("e.c", "int e;")]));
    let listed = report(folder.lit().arg("--list").env_remove("NEXTEST"), 0);
    assert_eq!(listed, tests.map(|name| format!("{name}: test\n")).concat());
    let report = report(&mut folder.lit(), 0);
    for name in others {
        assert_contains(&report, &format!("note: {name}: has a `RUN:` line, but was not run"));
    }
    assert_eq!(report.matches("note:").count(), others.len());
}

#[test]
fn a_failing_c_file_fails_the_run() {
    let folder = Folder::of([("a.ll", "; RUN: true"), ("b.c", "// RUN: false")]);
    assert_fails(&mut folder.lit(), "b.c  ... FAILED");
}

#[test]
fn a_second_path_is_not_taken_for_a_filter() {
    let folder = Folder::of([("loops/basic.ll", "; RUN: true"), ("c/a.ll", "; RUN: false")]);
    let run = |paths: [&str; 2], status| {
        report(crate::lit(paths[0]).arg(paths[1]).current_dir(folder.0.path()), status)
    };
    assert_contains(run(["loops", "c"], 2), "`c` is a second path");
    assert_contains(run(["loops/basic.ll", "c/a.ll"], 2), "`c/a.ll` is a second path");
    assert_contains(run([".", "loops"], 0), "1 passed");
    assert_contains(run(["loops", "bas"], 0), "1 passed");
}
