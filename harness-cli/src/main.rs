//! The `ir-harness` program: a thin layer over the library's public API.

mod check_flags;
mod commands;
mod file_flags;
mod hook_flags;
mod pass_flags;
mod setup;
mod summary;
mod trial;

use std::env;
use std::io::{self, Write};
use std::process::ExitCode;

use clap::{CommandFactory, Parser};
use ir_harness::{Error, ErrorKind};

use crate::commands::Command;

/// Tests code that analyses or transforms LLVM IR
#[derive(Parser)]
#[command(name = "ir-harness", version, after_help = EXIT_STATUSES)]
struct Program {
    #[command(subcommand)]
    command: Command,
}

const EXIT_STATUSES: &str = "\
Exit status:
  0  Something was checked, and no fault was found
  1  A fault: in the pass, in a test, or a function that the transform refuses
  2  Bad input or usage; no output file is touched
  3  Nothing could be decided, or the fuzzed pass never changed anything";

/// As a shell reports a program that `SIGPIPE` has ended.
const READER_HAS_GONE: u8 = 141;

fn main() -> ExitCode {
    Error::advise_flags();
    let words = pass_flags::spell_out_llvm_options(Program::command(), env::args_os().collect());
    // On bad usage, clap exits with status 2.
    Program::parse_from(words).command.run().unwrap_or_else(|error| {
        if error.to_string().contains("Broken pipe (os error") && error.kind() == ErrorKind::Other {
            return ExitCode::from(READER_HAS_GONE);
        }
        // The status must stand even if the reader of the message has gone.
        _ = writeln!(io::stderr(), "{error}");
        ExitCode::from(match error.kind() {
            ErrorKind::Fault => 1,
            ErrorKind::Undecided => 3,
            _ => 2,
        })
    })
}
