//! Runs the balance checker on a file.

mod common;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use ir_harness::prelude::*;

/// Proves that two hooks pair up on every path of each function that calls either.
#[derive(clap::Parser)]
struct Args {
    /// Text IR or bitcode
    file: PathBuf,
    /// The function that is called on entry
    #[arg(long, value_name = "NAME")]
    entry: String,
    /// The function that is called on exit
    #[arg(long, value_name = "NAME")]
    exit: String,
}

fn main() -> ExitCode {
    common::main(run)
}

fn run(args: Args) -> Result {
    let world = IrWorld::new();
    world.load(&args.file)?;
    let count = world.check_module_balance(&args.entry, &args.exit)?;
    Ok(writeln!(std::io::stdout(), "the hooks pair up in {count} of {count} functions")?)
}
