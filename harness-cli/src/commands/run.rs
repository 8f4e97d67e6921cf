//! Interprets a program.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::ExitCode;

use ir_harness::prelude::*;

#[derive(clap::Args)]
pub struct Args {
    /// Text IR or bitcode that defines `main`
    file: PathBuf,
    /// The program's own arguments; put `--` before one that starts with a dash
    arguments: Vec<OsString>,
    /// Make each free choice at random, such as the value of a `freeze` or an object's address
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// How many instructions may run
    #[arg(long, value_name = "N", default_value_t = 10_000_000_000)]
    step_limit: u64,
    /// How many bytes the program may allocate at one time
    #[arg(long, value_name = "BYTES", default_value_t = 256 << 20)]
    memory_limit: u64,
    /// How deeply calls may nest
    #[arg(long, value_name = "N", default_value_t = 100_000)]
    depth_limit: usize,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let world = IrWorld::new();
    world.load(&args.file)?;
    let mut interpreter = (world.interpret("main").inherit_output())
        .step_limit(args.step_limit)
        .memory_limit(args.memory_limit)
        .depth_limit(args.depth_limit);
    if let Some(seed) = args.seed {
        interpreter = interpreter.seed(seed);
    }
    let command_line = [args.file.into_os_string()].into_iter().chain(args.arguments);
    // The system keeps the low byte of a status.
    Ok(ExitCode::from(interpreter.call_as_main(command_line)?.result::<i32>()? as u8))
}
