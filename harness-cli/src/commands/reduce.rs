//! Makes a regression test of a file on which a pipeline fails.

use std::io::{Write, stderr, stdout};
use std::path::PathBuf;
use std::slice;

use ir_harness::prelude::*;
use ir_harness::runner::Reduced;
use ir_harness::write_file;

use crate::setup::Setup;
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

pub fn run(args: Args) -> Result {
    let setups = match args.trial.passes {
        Some(_) => vec![Setup::plain(&args.trial)],
        None => Setup::all_in(slice::from_ref(&args.file), &args.trial)?,
    };
    let program = Program::load_unchecked(&args.file)?;
    let mut attempts = setups.iter().map(|setup| args.reduce(&program, setup));
    let first = attempts.next().expect("there is a setup");
    let (text, reduced) = first.or_else(|error| attempts.find_map(Result::ok).ok_or(error))?;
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

impl Args {
    /// With the text of its regression test.
    fn reduce(&self, program: &Program, setup: &Setup) -> Result<(String, Reduced)> {
        let settings = setup.flags.pass_flags.settings();
        let trial = Trial::new(setup, &settings)?;
        let reduce = |effort| -> Result<_> {
            let trial = trial.with_effort(effort);
            let reduced =
                program.reduce_with(&settings, |world| trial.check(world, program.file()))?;
            let reduced = reduced.in_folder(self.output.parent().unwrap_or(&self.output));
            Ok((trial.regression_test(&reduced), reduced))
        };
        // Each step that passes costs the whole effort, so more is spent only if the failure needs it.
        reduce(Effort::RunOnly)
            .or_else(|_| reduce(Effort::Quick))
            .or_else(|_| reduce(Effort::Thorough))
    }
}
