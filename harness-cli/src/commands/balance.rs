//! Runs the balance checker on a file.

use std::io::Write;
use std::path::PathBuf;

use ir_harness::prelude::*;

#[derive(clap::Args)]
pub struct Args {
    /// Text IR or bitcode
    file: PathBuf,
    /// The function that is called on entry
    #[arg(long, value_name = "NAME")]
    entry: String,
    /// The function that is called on exit
    #[arg(long, value_name = "NAME")]
    exit: String,
}

pub fn run(args: Args) -> Result {
    let world = IrWorld::new();
    world.load(&args.file)?;
    let count = world.check_module_balance(&args.entry, &args.exit)?;
    Ok(writeln!(std::io::stdout(), "the hooks pair up in {count} of {count} functions")?)
}
