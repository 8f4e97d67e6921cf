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
    /// Prove only that the calls pair up like brackets, as after inlining
    #[arg(long)]
    nested: bool,
}

pub fn run(args: Args) -> Result {
    let world = IrWorld::new();
    world.load(&args.file)?;
    let balance = Balance::new(&args.entry, &args.exit);
    let report =
        if args.nested { balance.allow_nesting() } else { balance }.check_module(&world)?;
    Ok(writeln!(std::io::stdout(), "{report}")?)
}
