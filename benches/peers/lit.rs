//! The `lit` command beside LLVM's lit, on the same files and with the same number of jobs.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::path::Path;
use std::process::Command;
use std::time::{Duration, Instant};
use std::{env, fs, thread};

use ir_harness::llvm_bin_dir;
use walkdir::WalkDir;

const ROUNDS: usize = 3;
const GENERATED_FILES: usize = 300;

/// Our time, lit's time and the number of tests: those of the folder, or else generated ones.
/// Panics if the two disagree on which pass.
pub fn compare(folder: Option<&Path>) -> (Duration, Duration, usize) {
    let scratch = tempfile::tempdir().unwrap();
    let files = folder.map_or_else(generated_files, files_of);
    let suite = scratch.path().join("suite");
    for (name, text) in &files {
        fs::create_dir_all(suite.join(name).parent().unwrap()).unwrap();
        fs::write(suite.join(name), text).unwrap();
    }
    fs::write(suite.join("lit.cfg"), LIT_CONFIGURATION).unwrap();

    let jobs = thread::available_parallelism().unwrap();
    let profile = env::current_exe().unwrap().ancestors().nth(2).unwrap().to_owned();
    let mut ours = Command::new(profile.join("ir-harness"));
    ours.arg("lit").arg(&suite).arg(format!("--test-threads={jobs}"));
    let tools = format!("-Dtools={}", llvm_bin_dir().display());
    ours.arg(&tools);
    let packaged = llvm_bin_dir().join("lit");
    let mut lit = Command::new(if packaged.exists() { packaged } else { "lit".into() });
    lit.arg(&suite).arg(format!("-j{jobs}")).arg(tools);

    let (mut our_time, mut lit_time) = (Duration::MAX, Duration::MAX);
    for _ in 0..ROUNDS {
        let we_pass = passing(&mut ours, &mut our_time, |line| {
            line.strip_prefix("test ")?.strip_suffix("... ok")
        });
        let lit_passes = passing(&mut lit, &mut lit_time, |line| {
            let (verdict, rest) = line.split_once(": suite :: ")?;
            Some(rest.rsplit_once(" (")?.0).filter(|_| ["PASS", "XFAIL"].contains(&verdict))
        });
        assert!(!we_pass.is_empty(), "no file passes");
        assert_eq!(we_pass, lit_passes, "the verdicts differ");
    }
    let is_test = |name: &str| name.ends_with(".ll") && !name.contains("Inputs/");
    (our_time, lit_time, files.iter().filter(|(name, _)| is_test(name)).count())
}

/// lit's own shell is its quicker one.
const LIT_CONFIGURATION: &str = r#"
import lit.formats, os, subprocess
tools = lit_config.params["tools"]
config.name = "suite"
config.suffixes = [".ll"]
config.excludes = ["Inputs"]
config.test_format = lit.formats.ShTest(execute_external=False)
config.environment["PATH"] = tools + os.pathsep + config.environment["PATH"]
for target in subprocess.check_output([tools + "/llvm-config", "--targets-built"], text=True).split():
    config.available_features.add(target.lower() + "-registered-target")
"#;

/// Runs a runner, lowers `best` to its time, and gives the files that it passed.
fn passing(
    runner: &mut Command,
    best: &mut Duration,
    passed_file: impl Fn(&str) -> Option<&str>,
) -> BTreeSet<String> {
    let start = Instant::now();
    let output = runner.output().unwrap_or_else(|error| panic!("cannot run {runner:?}: {error}"));
    *best = start.elapsed().min(*best);
    let report = String::from_utf8_lossy(&output.stdout);
    report.lines().filter_map(passed_file).map(|name| name.trim().to_owned()).collect()
}

/// Without their configurations, which may need a build of LLVM.
fn files_of(folder: &Path) -> Vec<(String, Vec<u8>)> {
    let entries = WalkDir::new(folder).into_iter().map(Result::unwrap);
    let wanted = entries.filter(|it| !it.file_name().as_encoded_bytes().starts_with(b"lit."));
    let files = wanted.filter_map(|entry| {
        let name = entry.path().strip_prefix(folder).ok()?.to_str()?;
        Some((name.to_owned(), fs::read(entry.path()).ok()?))
    });
    files.collect()
}

/// As among LLVM's own tests, a third set an option and a third read a printer's standard error.
fn generated_files() -> Vec<(String, Vec<u8>)> {
    let file = |number: usize| {
        let flags = [
            "-passes=instcombine -S".to_owned(),
            "-passes='print<scalar-evolution>' -disable-output 2>&1".to_owned(),
            format!("-passes=indvars -S -scalar-evolution-max-iterations={}", 100 + number / 30),
        ];
        let mut text = format!("; RUN: opt < %s {} | FileCheck %s\n", flags[number % 3]);
        for function in 0..=number % 7 {
            let (bound, step) = (number + 2, function + 1);
            let _ = write!(
                text,
                "; CHECK-LABEL: @f{function}
; CHECK: [[I:%.*]] = phi i64
; CHECK: getelementptr {{{{.*}}}}%a, i64 [[I]]
define void @f{function}(ptr %a) {{
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %a, i64 %i
  %x = load i32, ptr %p
  %y = add i32 %x, {step}
  store i32 %y, ptr %p
  %next = add nsw i64 %i, 1
  %more = icmp slt i64 %next, {bound}
  br i1 %more, label %loop, label %exit
exit:
  ret void
}}
"
            );
        }
        (format!("{number:03}.ll"), text.into_bytes())
    };
    (0..GENERATED_FILES).map(file).collect()
}
