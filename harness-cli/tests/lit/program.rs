use rstest::rstest;

use crate::common::assert_contains;
use crate::{Folder, assert_fails, assert_passes, lit, report, script};

#[test]
fn libtests_flags_select_files() {
    let folder = Folder::of([("a/good.ll", script("RUN: true")), ("bad.ll", script("RUN: false"))]);
    assert_eq!(report(folder.lit().arg("--list"), 0), "a/good.ll: test\nbad.ll: test\n");
    assert_fails(&mut folder.lit(), "1 passed; 1 failed");
    assert_contains(report(folder.lit().args(["--exact", "a/good.ll"]), 0), "1 filtered out");
    assert_passes(&mut lit(folder.0.path().join("a/good.ll")));
}

#[test]
fn flags_add_substitutions_and_features() {
    let folder = Folder::with_script("REQUIRES: mine\n RUN: %simplify | FileCheck %s");
    let flags = ["--feature=mine", "--substitute", "%simplify=opt -S -passes=instsimplify %s"];
    assert_passes(folder.lit().args(flags));
}

#[rstest]
#[case(
    "opt -load-pass-plugin=%shlibdir/P.so %s",
    Some("`%shlibdir`, and its start was read as `%s`")
)]
#[case("%clang %s", Some("nothing defines the substitution `%clang`\n"))]
#[case("false \"%plugindir/P.so\"", Some("`%plugindir`"))]
#[case("false %testlib", Some("`%testlib`, and its start was read as `%t`"))]
#[case("%{flags} %s", Some("`%{flags}`"))]
#[case("grep '%value' '%t/a' %tmp %t1.ll %%other %/s %{s:real}", None)]
fn an_unknown_substitution_gets_a_hint(#[case] line: &str, #[case] hint: Option<&str>) {
    let report = report(&mut Folder::with_script(&format!("RUN: {line}")).lit(), 1);
    match hint {
        Some(hint) => assert_contains(report, hint),
        None => assert!(!report.contains("hint:"), "{report}"),
    }
}

#[test]
fn results_are_written_as_junit_xml() {
    let folder = Folder::of([
        ("a&b.ll", "; RUN: true"),
        ("bad.ll", "; RUN: sh -c \"printf '<\\033>'; false\""),
        ("skipped.ll", "; REQUIRES: nothing\n; RUN: false"),
    ]);
    report(folder.lit().arg("--junit").arg(folder.0.path().join("r.xml")), 1);
    let xml = folder.read("r.xml");
    assert_contains(&xml, r#"<testsuites tests="3" failures="1" errors="0" skipped="1" "#);
    assert_contains(&xml, r#" name="a&amp;b.ll" "#);
    assert_contains(&xml, "\n&lt;\u{fffd}&gt;</failure>");
    assert_contains(&xml, r#"<skipped message="requires nothing"/>"#);
}

#[rstest]
#[case("--no-such-flag", "unexpected argument")]
#[case("--test-threads=0", "at least 1")]
#[case("--logfile=no/such/log", "cannot write no/such/log")]
#[case("--timeout=0", "more than zero")]
#[case("--substitute=%a", "expected NAME=TEXT")]
#[case("--substitute==a", "needs a name")]
#[case("--load-pass-plugin=nothing.so", "cannot load the plugin nothing.so")]
fn a_bad_flag_is_refused(#[case] flag: &str, #[case] message: &str) {
    assert_contains(report(Folder::with_script("RUN: true").lit().arg(flag), 2), message);
}

#[test]
fn a_folder_without_tests_is_refused() {
    assert_contains(
        report(&mut Folder::of([("Inputs/a.ll", "")]).lit(), 2),
        "there is no `.ll` file",
    );
    assert_contains(report(&mut lit("no/such/folder"), 2), "cannot read no/such/folder");
}
