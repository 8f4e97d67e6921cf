use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{fs, thread};

use ir_harness::prelude::*;

use crate::common::assert_contains;
use crate::run::{command, report_of, reproduce, text_of};

const IN_PLUGIN: &str = "`FaultyPass`, in the pipeline `dce,faulty-";
const ON_F: &str = "it was running on `@f`";

#[rstest]
#[case("exit_zero", &["`function_pass` ended the process, with exit status: 0", ON_F, "CLUE"])]
#[case("exit_in_a_plugin", &[IN_PLUGIN, "exit status: 0", ON_F, "FaultyPass::run"])]
#[case("exit_with_no_handlers", &[IN_PLUGIN, "exit status: 0", ON_F])]
#[case("exit_in_a_library", &["the call of `@f` ended the process"])]
#[case("exit_in_the_body", &["ended before the test did, with exit status: 0"])]
#[case("abort_in_the_body", &["the test crashed with SIGABRT", "victims::abort_in_the_body"])]
#[case("killed", &[IN_PLUGIN, "was killed with SIGKILL", ON_F])]
#[case("overflow_while_allocating", &["`function_pass` crashed with SIGSEGV", "victims::recurse"])]
#[case("overflow_while_printing", &["`function_pass` crashed with SIGSEGV", ON_F, "visit 1\n"])]
#[case("overflow_in_a_plugin", &[IN_PLUGIN, "a stack overflow", ON_F, "times or more"])]
#[case("wrecked_heap", &[IN_PLUGIN, "crashed with", ON_F, "to reproduce: "])]
#[case("wrecked_stack", &["the call of `@f` crashed with SIGSEGV"])]
#[case("huge_local", &["the call of `@f` crashed with SIGSEGV"])]
#[case("memory", &["`function_pass` was stopped, as it took over 64 MiB", "raise `memory_limit`"])]
#[case("flood", &["`function_pass` was stopped, as it printed over", "bytes are left out", "CLUE"])]
#[case("hang_by_default", &[IN_PLUGIN, "stopped after 10s", ON_F, "FaultyPass::run", "to reproduce: "])]
#[case("hang_with_output", &["`function_pass` did not end", "after 300ms", "it printed:\nCLUE"])]
#[case("hang_in_executed_code", &["the call of `@f` did not end"])]
#[case("hang_in_the_body", &["the test was stopped after 300ms", "victims::for_ever"])]
#[case("no_panic_but_a_plain_hang", &["the test was stopped", "not the panic"])]
#[case("no_panic_but_a_named_hang", &["the test was stopped", "not the panic"])]
#[case("no_panic_but_a_hanging_case", &["let _n = 0;", "not the panic"])]
#[case("no_panic_but_a_bad_option", &["LLVM refused `-no-such-option`", "not the panic"])]
#[case("no_panic_but_no_case", &["only 0 of 256 cases ran", "not the panic"])]
#[case("no_panic_but_memory", &["took over 64 MiB", "not the panic"])]
#[case("no_panic_but_a_hang_in_fuzz", &["after 300ms", "the shrunk case", "not the panic"])]
#[case("no_panic_but_a_time_out_of_rstest", &["Timeout 300ms expired", "not the panic"])]
#[case("unknown_option_in_fuzz", &["LLVM refused `-faulty-levl=3`"])]
#[case("fails_before_its_plugin", &["fails: CLUE", "let n = 5;", "not set", "not the panic"])]
#[case("buffered_output", &["it printed:\nFROM LLVM\nFROM C\nFROM ERRS"])]
fn each_fault_fails_one_test(#[case] victim: &str, #[case] parts: &[&str]) {
    let report = report_of(victim);
    parts.iter().for_each(|part| assert_contains(&report, part));
    for noise in ["irh_status_at_exit", "already borrowed"] {
        assert!(!report.contains(noise), "{report}");
    }
    assert!(report.len() < 1 << 20 || victim == "overflow_while_printing");
}

#[rstest]
#[case::with_its_plugin("overflow_in_a_plugin", "Stack dump")]
#[case::with_its_options("stale_analysis", "LLVM ERROR: Function @f changed by FaultyPass")]
#[case::though_opt_ends_with_success("exit_in_a_plugin", "")]
#[case::of_a_rust_pass("exit_zero", "ended the process")]
fn the_command_reproduces(#[case] victim: &str, #[case] part: &str) {
    let output = reproduce(&report_of(victim));
    assert!(!output.status.success());
    assert_contains(text_of(&output), part);
}

#[rstest]
#[case("exit", "ended the process with status 0")]
#[case("_exit", "ended the process with status 0")]
#[case("recurse", "crashed with SIGSEGV")]
#[case("heap", "crashed with")]
#[case("printing", "crashed with SIGSEGV")]
fn with_no_worker_a_fault_is_loud(#[case] fault: &str, #[case] part: &str) {
    let output = command("unsupervised").env("FAULT", fault).output().unwrap();
    assert!(!output.status.success());
    assert_contains(text_of(&output), part);
    assert_contains(text_of(&output), "@f");
}

fn within_a_minute<T>(mut look: impl FnMut() -> Option<T>) -> T {
    let mut looks = (0..6000).map(|_| (thread::sleep(Duration::from_millis(10)), look()).1);
    looks.find_map(|found| found).expect("it should have happened by now")
}

#[rstest]
fn nothing_outlives_the_run(#[values("-INT", "-TERM", "-KILL")] signal: &str) -> Result {
    let folder = tempfile::tempdir()?;
    let (file, temporary) = (folder.path().join("ids"), folder.path().join("tmp"));
    fs::create_dir(&temporary)?;
    // A shell may have told its children to ignore SIGINT.
    let victim = command("starts_a_program");
    let mut run = Command::new("env");
    run.arg("--default-signal").arg(victim.get_program()).args(victim.get_args());
    let mut run = run.env("IDS", &file).env("TMPDIR", &temporary).stdout(Stdio::null()).spawn()?;
    let ids = within_a_minute(|| fs::read_to_string(&file).ok().filter(|it| it.ends_with('\n')));
    Command::new("sh").args(["-c", &format!("kill {signal} {}", run.id())]).status()?;
    assert!(!run.wait()?.success());
    for id in ids.split_whitespace() {
        let status = Path::new("/proc").join(id).join("status");
        let is_running = |text: String| !text.contains("(zombie)");
        within_a_minute(|| (!fs::read_to_string(&status).is_ok_and(is_running)).then_some(()));
    }
    assert_eq!(fs::read_dir(&temporary)?.count(), 0);
    Ok(())
}
