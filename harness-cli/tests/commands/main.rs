//! The program's commands. `lit` has a suite of its own.

#[path = "../../../tests/common/mod.rs"]
mod common;

mod check;
mod compare;
mod fuzz;
mod hooks;
mod reduce;
mod run;
mod scev;

use std::process::Command;

fn ir_harness(command: &str) -> Command {
    let mut program = common::own_program(env!("CARGO_BIN_EXE_ir-harness"));
    program.arg(command);
    program
}

/// Standard error of a command that must end with this status.
#[track_caller]
fn failure_of(command: &mut Command, status: i32) -> String {
    let output = command.output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert_eq!(output.status.code(), Some(status), "{message}");
    message
}

#[test]
fn an_unknown_command_is_bad_usage() {
    common::assert_contains(failure_of(&mut ir_harness("fuz"), 2), "'fuzz'");
}
