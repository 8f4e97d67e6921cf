//! Suites with a configuration, as an out-of-tree project writes one.

// Not every package of the other versions has lit.
#![cfg(feature = "llvm22-1")]

use std::collections::BTreeMap;
use std::fs;

use ir_harness::llvm_bin_dir;
use rstest::rstest;

use crate::common::{assert_contains, llvm_tool};
use crate::{Folder, assert_fails, assert_passes, lit, report, script};

const SITE: &str = r#"
import os, lit.llvm
config.llvm_tools_dir = "@TOOLS@"
config.build = os.path.dirname(__file__)
config.targets = ["X86"]
lit.llvm.initialize(lit_config, config)
lit_config.load_config(config, os.path.join(config.build, "../../test/lit.cfg.py"))
"#;

const MAIN: &str = r#"
import os, lit.formats
from lit.llvm import llvm_config
from lit.TestingConfig import SubstituteCaptures
print("a configuration may print")
config.name = "suite"
config.test_format = lit.formats.ShTest(lit_config.params["shell"] == "bash")
config.suffixes = [".ll", ".c", ".cpp"]
config.excludes = ["Inputs", "excluded.ll"]
config.test_source_root = os.path.dirname(__file__)
config.test_exec_root = config.build
config.available_features.add("mine-2")
config.environment["GREETING"] = "hello"
config.recursiveExpansionLimit = 3
config.substitutions += [("%shlibdir", "/lib"), ("%inner", "true"), ("%outer", "%inner"), ("%{p}", "verify")]
config.substitutions.append((r"%twice\((\w+)\)", SubstituteCaptures(r"\1\1")))
llvm_config.with_environment("PATH", config.llvm_tools_dir, append_path=True)
llvm_config.use_default_substitutions()
llvm_config.add_tool_substitutions(["opt"], config.llvm_tools_dir)
"#;

#[rustfmt::skip]
const TESTS: &[(&str, &str)] = &[
    ("opt.ll", "RUN: opt -S -passes=instsimplify %s | FileCheck %s"),
    ("wrong.ll", "RUN: opt -S %s | FileCheck %s"),
    ("not.ll", "RUN: opt -S %s | not FileCheck %s"),
    ("redefine.ll", "REDEFINE: %{p} = instsimplify\n RUN: opt -S -passes=%{p} %s | FileCheck %s"),
    ("patterns.c", "RUN: test %shlibdir/%twice(ab) = /lib/abab && %outer"),
    ("percent.c", "RUN: printf '%%s' x%%t | grep '^x.t$'"),
    ("broken.cpp", "RUN: true\n RUN: false"),
    ("expected.c", "XFAIL: mine-{{\\d}}\n RUN: false"),
    ("requires.c", "REQUIRES: shell-of-mine\n RUN: false"),
    ("if.c", "RUN: %if mine-2 %{ true %} %else %{ false %}"),
    ("unresolved.c", "XFAIL: *\n REQUIRES: &&\n RUN: false"),
    ("variable.c", "RUN: printenv GREETING | grep hello\n RUN: not printenv NOT_PASSED_ON"),
    ("sub/folder.c", "RUN: test -f ../lit.site.cfg.py && touch %t && test -f Output/folder.c.tmp"),
    ("dollar.c", "RUN: test $GREETING = hello"),
    ("loop.c", "RUN: for it in a b; do test -f \"%s\"; done\n RUN: test $it = b"),
    ("flags.c", "RUN: cat -n %s"),
    ("braces.c", "RUN: test {a,=,a}"),
    ("pipe.c", "RUN: false | true"),
    ("lax/pipe.test", "RUN: false | true"),
    ("lax/pipe.ll", "RUN: opt -S -passes=nothing %s | not grep define"),
    ("lax/last.test", "RUN: true | false"),
    ("off/deep/a.ll", "RUN: false"),
    ("excluded.ll", "RUN: false"),
    ("other.test", "RUN: false"),
];

/// lit does not quote paths, so this folder has a plain name.
fn project() -> tempfile::TempDir {
    let project = tempfile::tempdir().unwrap();
    let configurations = [
        (
            "../build/test/lit.site.cfg.py",
            SITE.replace("@TOOLS@", llvm_bin_dir().to_str().unwrap()),
        ),
        ("lit.site.cfg.py.in", SITE.to_owned()),
        ("lit.cfg.py", MAIN.to_owned()),
        ("off/lit.local.cfg", "config.unsupported = 'ARM' not in config.root.targets".to_owned()),
        ("lax/lit.local.cfg", "config.pipefail = False\nconfig.suffixes.add('.test')".to_owned()),
    ];
    for (name, text) in
        TESTS.iter().map(|(name, lines)| (*name, script(lines))).chain(configurations)
    {
        let path = project.path().join("test").join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, text).unwrap();
    }
    project
}

#[rstest]
fn the_verdicts_are_lits(#[values("-Dshell=bash", "-Dshell=own")] shell: &str) {
    let project = project();
    let build = project.path().join("build/test");
    let ours = report(lit(&build).arg(shell).env("NOT_PASSED_ON", "1"), 1);
    let verdicts: BTreeMap<&str, &str> = (ours.lines())
        .filter_map(|line| line.strip_prefix("test ")?.split_once(" ... "))
        .map(|(name, verdict)| (name.trim(), verdict.split([',', ' ']).next().unwrap()))
        .collect();

    let theirs =
        llvm_tool("lit").arg(&build).arg(shell).env("NOT_PASSED_ON", "1").output().unwrap();
    let theirs = String::from_utf8(theirs.stdout).unwrap();
    let expected: BTreeMap<&str, &str> = (theirs.lines())
        .filter_map(|line| line.split_once(": suite :: "))
        .map(|(verdict, rest)| {
            let verdict = match verdict {
                "PASS" | "XFAIL" => "ok",
                "UNSUPPORTED" => "ignored",
                _ => "FAILED",
            };
            (rest.split(' ').next().unwrap(), verdict)
        })
        .collect();
    assert_eq!(verdicts, expected, "{ours}");
    assert_eq!(verdicts.len(), TESTS.len() - 2);
    assert_eq!(verdicts["loop.c"] == "ok", shell.ends_with("bash"));
    for name in ["excluded.ll", "other.test"] {
        assert_contains(&ours, &format!("note: {name}: has a `RUN:` line, but was not run"));
    }
}

#[test]
fn a_file_is_named_under_the_build_and_runs_in_a_host() {
    let project = project();
    let run = |path: &str| {
        let mut lit = lit(project.path().join(path));
        lit.arg("-Dshell=bash");
        lit
    };
    assert_contains(report(run("build/test/opt.ll").arg("--check"), 0), "1 passed, 0 failed");
    assert_passes(run("build/test/wrong.ll").arg("--update"));
    let advice = format!("such as {}/build/test/opt.ll", project.path().display());
    assert_contains(report(&mut run("test/opt.ll"), 2), &advice);
}

#[test]
fn what_a_suite_further_down_leaves_out_is_named() {
    let project = project();
    let mut lit = lit(project.path().join("build"));
    let report = report(lit.args(["-Dshell=own", "excluded"]), 3);
    assert_contains(report, "note: ../test/excluded.ll: has a `RUN:` line, but was not run");
}

const PLAIN: &str = "import lit.formats\nconfig.suffixes = ['.ll']\nconfig.test_format = lit.formats.ShTest(True)\n";

#[test]
fn a_path_stays_text_in_bash() {
    let lines = "RUN: test -f %s && test -f \"%s\" && test -f '%s' && test %mine = $((1))";
    let folder = Folder::of([("lit.cfg", PLAIN.to_owned()), ("a.ll", script(lines))]);
    assert_passes(folder.lit().arg("--substitute=%mine=1"));
}

#[rstest]
#[case("raise ValueError('no tools')", "no tools")]
#[case("lit_config.fatal('no tools')", "no tools")]
#[case("lit_config.error('no tools')", "no tools")]
#[case(
    "config.test_format = lit.formats.base.ExecutableTest()",
    "the test format `ExecutableTest`"
)]
#[case("config.suffixes = ['.c']", "a.ll: `config.suffixes` or `config.excludes` leaves it out")]
fn a_configuration_that_cannot_be_honoured_is_an_error(#[case] line: &str, #[case] message: &str) {
    let folder = Folder::of([("lit.cfg", PLAIN.to_owned() + line), ("a.ll", script("RUN: true"))]);
    assert_contains(report(&mut folder.lit(), 2), message);
}

#[test]
fn its_time_limit_holds() {
    let configuration = PLAIN.to_owned() + "lit_config.maxIndividualTestTime = 1";
    let folder = Folder::of([("lit.cfg", configuration), ("a.ll", script("RUN: sleep 100"))]);
    assert_fails(&mut folder.lit(), "took more than 1s");
}

#[test]
fn a_local_configuration_needs_no_main_one() {
    let local = "config.unsupported = 'Z80' not in config.root.targets";
    let folder = Folder::of([
        ("a.ll", "; RUN: true"),
        ("z/b.ll", "; RUN: false"),
        ("z/lit.local.cfg", local),
    ]);
    assert_contains(report(&mut folder.lit(), 0), "1 passed; 0 failed; 1 ignored");
}

#[test]
fn only_a_configuration_needs_python() {
    let folder = Folder::with_script("RUN: opt -S -passes=instsimplify %s | FileCheck %s");
    assert_passes(folder.lit().env("PATH", ""));
    fs::write(folder.0.path().join("lit.cfg"), PLAIN).unwrap();
    assert_contains(report(folder.lit().env("PATH", "/nowhere"), 2), "`python3` cannot be started");
}
