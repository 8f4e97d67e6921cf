//! Generated `RUN:` lines get the same verdict from the runner and from LLVM's lit.
//! `PROPTEST_CASES` and `PROPTEST_RNG_SEED` make a longer run, or another one.

// Older versions of lit lack some of the commands.
#![cfg(feature = "llvm22-1")]

use std::collections::BTreeSet;
use std::{env, fs};

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::strategy::ValueTree;
use proptest::test_runner::{RngAlgorithm, TestRng, TestRunner};

use crate::common::llvm_tool;
use crate::shell::{FAILING, PASSING};
use crate::{lit, script};

#[rustfmt::skip]
const COMMANDS: &[&str] = &[
    "true", "false", "opt -S %s", "opt -S -passes=instsimplify %s", "opt -S -passes=nothing %s",
    "opt -disable-output -passes=print %s", "opt -S -o a %s", "opt -S", "FileCheck %s --input-file=a",
    "opt -S %s | FileCheck %s --check-prefix=KEPT", "grep -q x a", "test -s a", "test -e b",
    "printenv V", "sh -c 'echo x >&2'", "sh -c 'kill -9 $$'", "no-such-program", "export V=1",
    "mkdir d", "cd d", "rm -f a", "rm b", ":",
];
/// Each reads all of its input and writes no file, so no verdict depends on timing.
#[rustfmt::skip]
const FILTERS: &[&str] = &[
    "FileCheck %s", "not FileCheck %s", "FileCheck %s --check-prefix=KEPT", "opt -S -passes=instsimplify",
    "grep x", "not grep x", "count 0", "count 1", "grep -F '$V'", "grep -F '\\'", "grep 'x y'", "grep '#'",
];
/// Words are made of these.
#[rustfmt::skip]
const PIECES: &[&str] = &[
    "x", "x", "y", "$V", "#", "{x,y}", "(", ")", "~", "`", "'x y'", "\"x y\"", "\"\\$V\"", "\"\\x\"", "\\x",
    "\\ ", "''", "%%", "%(line)", "2", "-n", "[x]", "!", "x*", "'*'", "=", "%{readfile:a}",
];
#[rustfmt::skip]
const WRAPPERS: &[&str] = &["", "", "", "", "", "", "not ", "not ", "! ", "not not ", "env V=2 ", "env -u V "];
#[rustfmt::skip]
const REDIRECTIONS: &[&str] = &[
    "", "", "", "", "", "", "", "", " > a", ">b", " >> a", " 2>&1", " 2> b", " 2>&1 >/dev/null", " &> a", " < a",
];
const JOINTS: &[&str] =
    &[" && ", " || ", " || ", "; ", "; ", ";", "\nRUN: ", " \\\nRUN: || ", "\\\nRUN:; "];

fn pipeline() -> impl Strategy<Value = String> {
    let word = || vec(select(PIECES), 1..3).prop_map(|pieces| pieces.concat());
    let command = prop_oneof![
        5 => select(COMMANDS).prop_map(str::to_owned),
        2 => vec(word(), 1..3).prop_map(|words| format!("echo {}", words.join(" "))),
        1 => (word(), word()).prop_map(|(left, right)| format!("test {left} = {right}")),
    ];
    (select(WRAPPERS), command, select(REDIRECTIONS), vec(select(FILTERS), 0..3)).prop_map(
        |(wrapper, command, redirection, filters)| {
            let piped: String = filters.iter().skip(1).map(|it| format!(" | {it}")).collect();
            format!("{wrapper}{command}{redirection}{piped}")
        },
    )
}

fn lines() -> impl Strategy<Value = String> {
    (pipeline(), vec((select(JOINTS), pipeline()), 0..3), prop::bool::weighted(0.2)).prop_map(
        |(first, rest, is_expected_to_fail)| {
            let rest: String = rest.iter().map(|(joint, next)| format!("{joint}{next}")).collect();
            let mark = if is_expected_to_fail { "\nXFAIL: *" } else { "" };
            format!("echo x > a\nRUN: {first}{rest}{mark}")
        },
    )
}

const CONFIGURATION: &str = r#"
import lit.formats, os
config.name = "suite"
config.suffixes = [".ll"]
config.test_format = lit.formats.ShTest(execute_external=False)
config.environment["PATH"] = lit_config.params["tools"] + os.pathsep + config.environment["PATH"]
"#;

#[test]
fn the_verdicts_agree() {
    let setting = |name, default: u64| env::var(name).map_or(default, |it| it.parse().unwrap());
    let seed = setting("PROPTEST_RNG_SEED", 0).to_le_bytes().repeat(4);
    let random = TestRng::from_seed(RngAlgorithm::ChaCha, &seed);
    let mut runner = TestRunner::new_with_rng(ProptestConfig::default(), random);
    let generated = (0..setting("PROPTEST_CASES", 200))
        .map(|_| lines().new_tree(&mut runner).unwrap().current());
    let written = PASSING.into_iter().chain(FAILING.map(|(line, _)| line)).map(str::to_owned);
    let cases: Vec<String> = written.chain(generated).map(|it| format!("RUN: {it}")).collect();

    // lit runs a file in its own folder, and does not quote that folder's name.
    let suite = tempfile::tempdir().unwrap();
    for (number, case) in cases.iter().enumerate() {
        let folder = suite.path().join(number.to_string());
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("test.ll"), script(case)).unwrap();
    }
    let ours = passed(&mut lit(suite.path()), |line| {
        line.strip_prefix("test ").filter(|_| line.ends_with(" ok"))
    });
    // Until now the runner has used empty folders, and so left nothing for lit to find.
    fs::write(suite.path().join("lit.cfg"), CONFIGURATION).unwrap();
    let tools = format!("-Dtools={}", ir_harness::llvm_bin_dir().display());
    let theirs = passed(llvm_tool("lit").arg(suite.path()).arg(tools), |line| {
        line.strip_prefix("PASS: suite :: ").or(line.strip_prefix("XFAIL: suite :: "))
    });

    let differences = ours.symmetric_difference(&theirs).map(|&number| {
        format!(
            "only {} passes\n{}\n",
            if ours.contains(&number) { "the runner" } else { "lit" },
            cases[number]
        )
    });
    let differences: Vec<String> = differences.collect();
    assert!(differences.is_empty(), "{}", differences.join("\n"));
    let share = ours.len() * 100 / cases.len();
    assert!((20..80).contains(&share), "{share}% pass, so one verdict is hardly tested");
}

/// The numbers of the cases, from the lines that `passed_file` picks.
fn passed(
    runner: &mut std::process::Command,
    passed_file: impl Fn(&str) -> Option<&str>,
) -> BTreeSet<usize> {
    let output = runner.output().unwrap_or_else(|error| panic!("cannot run {runner:?}: {error}"));
    let report = String::from_utf8_lossy(&output.stdout);
    report.lines().filter_map(|line| passed_file(line)?.split('/').next()?.parse().ok()).collect()
}
