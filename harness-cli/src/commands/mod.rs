//! One module for each command, with its `Args` and its `run`.

mod balance;
mod check;
mod compare;
mod fuzz;
mod instrument;
mod lit;
mod reduce;
mod run;
mod scev;

use std::process::ExitCode;

use ir_harness::Result;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Check that a pipeline is right on some files, with no expected output
    Check(check::Args),
    /// Check that each function of one file refines its namesake in another
    Compare(compare::Args),
    /// Check a pipeline on generated programs, or on mutants of your own files
    Fuzz(fuzz::Args),
    /// Cut a file on which a pipeline fails down to a regression test
    Reduce(reduce::Args),
    /// Interpret the `main` of a file, with its output and its exit status
    Run(run::Args),
    /// Run the RUN lines of the test files under a folder
    #[command(long_about = None, help_template = lit::HELP_TEMPLATE)]
    Lit(lit::Args),
    /// Make each function call one hook when it is entered, and another when it is left in any way
    Instrument(instrument::Args),
    /// Prove that two hooks pair up on every path of each function that calls either
    Balance(balance::Args),
    /// Print the ScalarEvolution of each function in a file
    Scev(scev::Args),
}

impl Command {
    /// An error's kind decides the exit status.
    pub fn run(self) -> Result<ExitCode> {
        match self {
            Command::Check(args) => return check::run(args),
            Command::Compare(args) => return compare::run(args),
            Command::Fuzz(args) => fuzz::run(args)?,
            Command::Reduce(args) => reduce::run(args)?,
            Command::Run(args) => return run::run(args),
            Command::Lit(args) => lit::run(args)?,
            Command::Instrument(args) => instrument::run(args)?,
            Command::Balance(args) => balance::run(args)?,
            Command::Scev(args) => scev::run(args)?,
        }
        Ok(ExitCode::SUCCESS)
    }
}
