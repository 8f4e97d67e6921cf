//! What works in a worker as it does in a plain test.

use std::sync::atomic::{AtomicU32, Ordering::Relaxed};
use std::sync::mpsc;
use std::thread;

use ir_harness::prelude::*;
use rstest::fixture;

use crate::common::{assert_contains, error_of};
use crate::run::{command, report_of, text_of};
use crate::victims::{F, in_a_pass};

#[test]
fn output_is_captured_in_order() {
    let report = report_of("prints");
    assert_contains(&report, "stdout ----\nTO OUTPUT\nTO ERRORS\n");
    assert!(!report.contains("QUIET"), "{report}");
}

#[test]
fn nocapture_keeps_the_streams_apart() -> Result {
    let output = command("prints").arg("--nocapture").output()?;
    let [stdout, stderr] = [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it));
    assert!(stdout.contains("TO OUTPUT") && !stdout.contains("TO ERRORS"), "{stdout}");
    assert!(stderr.contains("TO ERRORS") && stderr.contains("QUIET"), "{stderr}");
    Ok(())
}

#[rstest]
fn one_switch_keeps_a_test_in_its_process(#[values("0", "1")] switch: &str) -> Result {
    let mut run = command("prints");
    let run =
        run.env("IR_HARNESS_IN_PROCESS", switch).stdout(std::process::Stdio::piped()).spawn()?;
    let same = format!("in process {}\n", run.id());
    assert_eq!(text_of(&run.wait_with_output()?).contains(&same), switch == "1");
    Ok(())
}

#[fixture]
fn served_by_a_thread() -> mpsc::Receiver<u32> {
    static CALLS: AtomicU32 = AtomicU32::new(1);
    let (sender, receiver) = mpsc::sync_channel(0);
    thread::spawn(move || sender.send(CALLS.fetch_add(1, Relaxed)));
    receiver
}

#[ir_test]
#[rstest]
#[case::passes(1)]
#[should_panic(expected = "left == right")]
#[case::fails(2)]
fn a_fixture_is_made_once_in_the_worker(
    served_by_a_thread: mpsc::Receiver<u32>,
    #[case] calls: u32,
) {
    assert_eq!(served_by_a_thread.recv().unwrap(), calls);
}

#[ir_test]
fn the_thread_has_the_name_of_the_test() {
    assert_eq!(thread::current().name(), Some("kept::the_thread_has_the_name_of_the_test"));
}

#[ir_test]
fn a_plain_crash_is_an_error_with_a_backtrace(world: &IrWorld) {
    let message = error_of(in_a_pass(world, || std::process::abort()));
    assert_contains(&message, "`function_pass` crashed with SIGABRT");
    assert_contains(&message, "it was running on `@f`\nbacktrace:\n");
    assert_contains(&message, "kept::a_plain_crash_is_an_error_with_a_backtrace");
}

#[test]
fn so_it_is_with_no_worker() {
    let message = error_of(in_a_pass(&IrWorld::new(), || std::process::abort()));
    assert_contains(message, "`function_pass` crashed with SIGABRT");
}

#[ir_test]
fn a_run_has_what_its_own_pass_printed(world: &IrWorld) -> Result {
    world.parse(F)?;
    print!("before");
    let run = world.run(function_pass(|_| (println!("one"), eprintln!("two")).0))?;
    assert_eq!(run.printed()?, "one\ntwo\n");
    Ok(())
}

#[ir_test]
fn a_large_local_fits(world: &IrWorld) -> Result {
    world.parse(
        "define i8 @f() {\n  %a = alloca [3000000 x i8]\n  store volatile i8 7, ptr %a
          %b = load volatile i8, ptr %a\n  ret i8 %b\n}",
    )?;
    assert_eq!(world.jit().compile()?.call::<i8>("f", ())?, 7);
    Ok(())
}

/// The slow program gets almost none of its processor until the rival ends.
#[ir_test(time_limit = std::time::Duration::from_secs(2))]
fn a_program_that_waits_for_a_processor_uses_no_time() -> Result {
    use std::os::unix::process::CommandExt;
    let status = std::fs::read_to_string("/proc/self/status")?;
    let (_, allowed) = status.split_once("Cpus_allowed_list:").expect("Linux lists them");
    let processor: String = allowed.trim().chars().take_while(char::is_ascii_digit).collect();
    let pinned = |words: &[&str]| {
        let mut command = std::process::Command::new("taskset");
        command.args(["-c", &processor]).args(words);
        command
    };
    let spin = "while :; do :; done";
    let mut rival = pinned(&["timeout", "4", "sh", "-c", spin]).process_group(0).spawn()?;
    let count = "i=0; while [ $i -lt 50000 ]; do i=$((i + 1)); done";
    assert!(pinned(&["nice", "-n", "19", "sh", "-c", count]).status()?.success());
    std::thread::spawn(move || rival.wait());
    Ok(())
}
