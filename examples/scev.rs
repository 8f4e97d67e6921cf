//! Prints what `opt -passes='print<scalar-evolution>'` prints.

mod common;

use std::io::Write;
use std::path::PathBuf;
use std::process::ExitCode;

use ir_harness::prelude::*;

/// Prints the ScalarEvolution of each function in a file.
#[derive(clap::Parser)]
#[command(name = "scev")]
struct Args {
    /// Text IR or bitcode.
    file: PathBuf,
}

fn main() -> ExitCode {
    common::main(run)
}

fn run(args: Args) -> Result {
    let world = IrWorld::new();
    world.load(&args.file)?;
    let reports = world.functions().into_iter().map(|function| world.scev(function).report());
    Ok(std::io::stdout().write_all(reports.collect::<Result<String>>()?.as_bytes())?)
}
