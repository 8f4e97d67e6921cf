//! Runs this program's victims, as a user's `cargo test` would.

use std::process::{Command, Output};

/// The victims whose names start so, beside two tests that must pass.
pub fn command(victims: &str) -> Command {
    let mut command = Command::new(std::env::current_exe().unwrap());
    command.args(["--ignored", "--test-threads=2", "victims::bystander"]);
    command.arg(format!("victims::{victims}")).env("RUST_BACKTRACE", "0");
    command
}

pub fn text_of(output: &Output) -> String {
    [&output.stdout, &output.stderr].map(|it| String::from_utf8_lossy(it)).concat()
}

/// What the run prints. It must get to its end, with this one failure.
#[track_caller]
pub fn report_of(victim: &str) -> String {
    let output = command(victim).output().unwrap();
    let text = text_of(&output);
    assert!(text.contains("FAILED. 2 passed; 1 failed;"), "{text}");
    assert_eq!(output.status.code(), Some(101), "{text}");
    text
}

/// Runs the command that a report gives.
#[track_caller]
pub fn reproduce(report: &str) -> Output {
    let line = report.lines().find_map(|line| line.strip_prefix("to reproduce: "));
    let mut shell = Command::new("sh");
    shell.args(["-c", line.expect("the report has a command")]);
    shell.env("LLVM_DISABLE_SYMBOLIZATION", "1").output().unwrap()
}
