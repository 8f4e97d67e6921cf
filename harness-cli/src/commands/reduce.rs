//! Makes a regression test of a file on which a pipeline fails.

use std::io::{Write, stderr, stdout};
use std::path::PathBuf;

use ir_harness::prelude::*;
use ir_harness::write_file;

use crate::trial::{Effort, Trial, TrialFlags};

#[derive(clap::Args)]
pub struct Args {
    /// Text IR or bitcode
    file: PathBuf,
    /// Where to write the regression test; - is standard output
    #[arg(short, long, value_name = "OUT")]
    output: PathBuf,
    #[command(flatten)]
    trial: TrialFlags,
}

pub fn run(mut args: Args) -> Result {
    if args.trial.passes.is_none() {
        args.trial.follow(&args.file)?;
    }
    let (program, settings) =
        (Program::load_unchecked(&args.file)?, args.trial.pass_flags.settings());
    let trial = Trial::new(&args.trial, &settings)?;
    let reduce = |effort| -> Result<_> {
        let trial = trial.with_effort(effort);
        let reduced = program.reduce_with(&settings, |world| trial.check(world, program.file()))?;
        let reduced = reduced.in_folder(args.output.parent().unwrap_or(&args.output));
        Ok((trial.regression_test(&reduced), reduced))
    };
    // Each step that passes costs the whole effort, so more is spent only if the failure needs it.
    let (text, reduced) = reduce(Effort::RunOnly)
        .or_else(|_| reduce(Effort::Quick))
        .or_else(|_| reduce(Effort::Thorough))?;
    let written = match args.output == *"-" {
        true => stdout().write_all(text.as_bytes()),
        false => write_file(&args.output, text),
    };
    written
        .map_err(|error| Error::new(format!("cannot write {}: {error}", args.output.display())))?;
    let [before, after] = [&program, reduced.program()].map(|it| it.text().lines().count());
    _ = writeln!(
        stderr(),
        "{}\n\nreduced from {before} lines to {after}, in {}",
        reduced.message(),
        args.output.display()
    );
    Ok(())
}
