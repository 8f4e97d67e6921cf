use std::fs;
use std::path::Path;
use std::time::Duration;

use rstest::rstest;

use crate::common::{assert_contains, llvm_tool, stdout_of};
use crate::{Folder, assert_fails, assert_passes, report, script};

#[rstest]
fn an_option_reaches_only_its_own_line(#[values(1, 3)] workers: usize) {
    let printer = "opt %s -passes='print<scalar-evolution>' -disable-output";
    let file = |number: usize| {
        let usual = format!("RUN: {printer} 2>&1 | FileCheck %s --check-prefix=FULL\n");
        let option = format!(
            "RUN: {printer} -scalar-evolution-classify-expressions=0 -inline-threshold={} 2>&1 \
             | not FileCheck %s --check-prefix=FULL\n",
            number % 10
        );
        let lines = if number.is_multiple_of(2) { usual + &option } else { option + &usual };
        (format!("{number}.ll"), script(&(lines + "FULL: Classifying")))
    };
    assert_passes(Folder::of((0..30).map(file)).lit().arg(format!("--test-threads={workers}")));
}

#[test]
fn a_file_leaves_nothing_for_the_next() {
    let lines = "RUN: test ! -e left && not printenv LEFT\n RUN: touch left; export LEFT=1; cd /";
    assert_passes(
        Folder::of(["a.ll", "b.ll"].map(|name| (name, script(lines))))
            .lit()
            .arg("--test-threads=1"),
    );
}

#[test]
fn a_hang_fails_one_file_and_its_processes_end() {
    let hang = script("XFAIL: *\n RUN: sh -c 'echo $$ > \"$0\"; exec sleep 600' %S/id");
    let folder = Folder::of([("a.ll", hang), ("b.ll", script("RUN: opt -S %s"))]);
    let report = report(folder.lit().args(["--timeout=2", "--test-threads=1"]), 1);
    assert_contains(&report, "a.ll:2: the file took more than 2s");
    assert_contains(&report, "b.ll ... ok");
    await_end(&folder.0.path().join("id"));
}

#[rstest]
#[case::output("opt -S %s > %t")]
#[case::input("FileCheck %s < %t")]
#[case::argument("opt -S %t")]
#[case::built_in("echo a > %t")]
#[case::held_pipe("sh -c 'sleep 600 &' | FileCheck %s")]
#[case::retries("sleep 0.3; false\n ALLOW_RETRIES: 1000")]
fn the_timeout_holds(#[case] line: &str) {
    let folder = Folder::with_script(&format!("RUN: rm -f %t; mkfifo %t\n RUN: {line}"));
    assert_fails(folder.lit().arg("--timeout=1"), "the file took more than 1s");
}

#[test]
fn an_endless_wildcard_fails_only_its_file() {
    let endless = format!("RUN: true %S/Inputs/{}x", "*/".repeat(30));
    let files =
        [("a.ll", script(&endless)), ("b.ll", script("RUN: true")), ("Inputs/c", script(""))];
    let folder = Folder::of(files);
    for name in ["Inputs/a", "Inputs/b"] {
        std::os::unix::fs::symlink(".", folder.0.path().join(name)).unwrap();
    }
    let report = report(folder.lit().args(["--timeout=1", "--test-threads=1"]), 1);
    assert_contains(&report, "a.ll: the file took more than 1s");
    assert_contains(&report, "b.ll ... ok");
}

#[rstest]
#[case::feature("\"target-features\"=\"+bogus\"")]
#[case::processor("\"tune-cpu\"=\"bogus\"")]
fn a_warning_is_printed_for_each_line(#[case] attribute: &str) {
    let opt = "; RUN: opt -disable-output -passes='print<cost-model>' %s";
    let checked = format!("{opt} 2>&1 | FileCheck %s\n");
    let text = format!(
        "{opt}\n{checked}{checked}; CHECK: is not a recognized\n\
         target triple = \"x86_64-linux\"\ndefine void @f() {attribute} {{ ret void }}"
    );
    assert_passes(&mut Folder::of([("test.ll", text)]).lit());
}

#[test]
fn nothing_outlives_a_killed_run() {
    let folder = Folder::with_script(
        "RUN: sh -c 'echo $$ > \"$0.new\"; mv \"$0.new\" \"$0\"; exec sleep 600' %S/id",
    );
    let scratch = tempfile::tempdir().unwrap();
    let mut lit = folder
        .lit()
        .env("TMPDIR", scratch.path())
        .stdout(std::process::Stdio::null())
        .spawn()
        .unwrap();
    let id = folder.0.path().join("id");
    wait_until(|| id.exists());
    lit.kill().unwrap();
    lit.wait().unwrap();
    await_end(&id);
}

fn await_end(file_with_id: &Path) {
    let status = format!("/proc/{}/status", fs::read_to_string(file_with_id).unwrap().trim());
    wait_until(|| !fs::read_to_string(&status).is_ok_and(|status| !status.contains("(zombie)")));
}

#[track_caller]
fn wait_until(is_done: impl Fn() -> bool) {
    let tries = (0..3000).inspect(|_| std::thread::sleep(Duration::from_millis(10)));
    assert!(tries.into_iter().any(|_| is_done()), "it never happened");
}

#[test]
fn endless_output_is_cut_off() {
    assert_fails(
        &mut Folder::with_script("RUN: yes | FileCheck %s").lit(),
        "`yes` printed 256 MiB",
    );
}

/// It declares LLVM's entry point itself, as LLVM's headers take seconds to compile.
const PLUGIN: &str = r#"
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
struct Info { unsigned api; const char *name, *version; void (*add_passes)(void *); void *more; };
static void start(void *) {
  static int runs;
  fprintf(stderr, "plugin run %d\n", ++runs);
  if (getenv("MODE")) fprintf(stderr, "mode %s\n", getenv("MODE"));
  if (access("crash", F_OK) == 0) abort();
  while (access("hang", F_OK) == 0) sleep(1);
}
extern "C" Info llvmGetPassPluginInfo() { return {API, "test", "1", start, nullptr}; }
"#;

#[test]
fn a_plugin_starts_afresh_and_takes_down_only_its_file() {
    let run =
        "RUN: opt -passes=instsimplify -disable-output %s 2>&1 | FileCheck %s --check-prefix=P\n";
    let folder = Folder::of([
        ("plugin.cpp", PLUGIN.to_owned()),
        ("a-crash.ll", script(&format!("RUN: touch crash\n{run}"))),
        ("b-hang.ll", script(&format!("RUN: touch hang\n{run}"))),
        ("c-twice.ll", script(&format!("{run}{run} P: plugin run 1"))),
        ("e-mode.ll", script(&format!("RUN: export MODE=1\n{run} P: mode 1"))),
        (
            "d-real.ll",
            script("RUN: opt -passes=dce -stats -disable-output %s 2>&1 | grep 'plugin run'"),
        ),
        (
            "own.ll",
            script(&format!(
                "{} P: plugin run 1",
                run.replace("opt", "opt -load-pass-plugin %S/plugin.so")
            )),
        ),
        ("bare/here.ll", script("RUN: cd %S/.. && opt -load-pass-plugin plugin.so -S %s")),
        (
            "bare/path.ll",
            script(
                "RUN: cp %S/../plugin.so .
                 RUN: env LD_LIBRARY_PATH=. opt -load-pass-plugin plugin.so -S -p instsimplify %s",
            ),
        ),
    ]);
    let plugin = folder.0.path().join("plugin.so");
    let api = format!("-DAPI={}", if ir_harness::LLVM_MAJOR < 22 { 1 } else { 2 });
    let mut compiler = llvm_tool("clang++");
    compiler.args(["-shared", "-fPIC", &api, "-o"]).arg(&plugin).arg(plugin.with_extension("cpp"));
    stdout_of(compiler.env_remove("LD_PRELOAD"));

    let flags =
        ["--skip=own", "--skip=bare", "--timeout=3", "--test-threads=1", "--load-pass-plugin"];
    let report = report(folder.lit().args(flags).arg(&plugin), 1);
    for line in [
        "a-crash.ll ... FAILED",
        "b-hang.ll:2: the file took",
        "c-twice.ll ... ok",
        "d-real.ll  ... ok",
        "e-mode.ll  ... ok",
    ] {
        assert_contains(&report, line);
    }
    assert_passes(folder.lit().arg("own").env("PATH", "/nowhere"));

    // A bare name is looked for on the library path, and not in the current folder.
    assert_fails(folder.lit().arg("bare/here"), "`opt` ended with");
    assert_contains(crate::report(folder.lit().args(["bare/path", "--check"]), 0), "1 passed, 0");
}
