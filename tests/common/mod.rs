//! Helpers that several suites share.
#![allow(dead_code, reason = "each suite uses some of them")]

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use std::process::Command;

/// A tool of the LLVM under test, such as `clang++` or `opt`.
pub fn llvm_tool(name: &str) -> Command {
    Command::new(ir_harness::llvm_bin_dir().join(name))
}

/// A program that this workspace builds.
pub fn own_program(path: impl AsRef<Path>) -> Command {
    let mut command = Command::new(path.as_ref());
    // `just leaks` keeps LeakSanitizer out of child processes, except our own.
    command.envs(std::env::var_os("LEAK_CHECK_PRELOAD").map(|libraries| ("LD_PRELOAD", libraries)));
    command
}

/// Standard output of a command that must succeed.
#[track_caller]
pub fn stdout_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("cannot run {command:?}: {error}"));
    let (stdout, stderr) =
        (String::from_utf8_lossy(&output.stdout), String::from_utf8_lossy(&output.stderr));
    assert!(output.status.success(), "{command:?} ended with {}\n{stdout}{stderr}", output.status);
    stdout.into_owned()
}

/// The message of a result that must be an error.
#[track_caller]
pub fn error_of<T>(result: ir_harness::Result<T>) -> String {
    result.err().expect("it should have failed").to_string()
}

/// The message with which `body` must panic.
#[track_caller]
pub fn panic_of<T>(body: impl FnOnce() -> T) -> String {
    let payload = catch_unwind(AssertUnwindSafe(body)).err().expect("it should have panicked");
    let literal = payload.downcast_ref::<&str>().map(|text| text.to_string());
    literal.unwrap_or_else(|| *payload.downcast::<String>().expect("a panic carries text"))
}

#[track_caller]
pub fn assert_contains(text: impl AsRef<str>, part: &str) {
    assert!(text.as_ref().contains(part), "`{part}` is not in:\n{}", text.as_ref());
}
