//! Prints what `opt -passes='print<scalar-evolution>'` prints.

use std::io::Write;
use std::path::PathBuf;

use ir_harness::prelude::*;

#[derive(clap::Args)]
pub struct Args {
    /// Text IR or bitcode
    file: PathBuf,
}

pub fn run(args: Args) -> Result {
    let world = IrWorld::new();
    world.load(&args.file)?;
    let reports = world.functions().into_iter().map(|function| world.scev(function).report());
    Ok(std::io::stdout().write_all(reports.collect::<Result<String>>()?.as_bytes())?)
}
