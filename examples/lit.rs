//! Runs the `RUN:` lines of the `.ll` files under a folder, with libtest's flags and output.

mod common;

use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use ir_harness::Result;
use ir_harness::lit::{Arguments, Suite};

#[derive(clap::Parser)]
#[command(
    about = "Runs the RUN lines of the .ll files under a folder",
    long_about = None,
    help_template = "{about}\n\n{usage-heading} {usage}\n\n{all-args}"
)]
struct Args {
    /// The folder of tests, or one file
    dir: PathBuf,
    /// Loads a C++ pass plugin into each opt
    #[arg(long, value_name = "PATH")]
    load_pass_plugin: Vec<PathBuf>,
    /// Replaces NAME with TEXT in RUN lines
    #[arg(long, value_name = "NAME=TEXT", value_parser = name_and_text)]
    substitute: Vec<(String, String)>,
    /// Makes NAME true in REQUIRES, UNSUPPORTED, XFAIL and %if
    #[arg(long, value_name = "NAME")]
    feature: Vec<String>,
    /// How long one file may take [default: 60]
    #[arg(long, value_name = "SECONDS")]
    timeout: Option<f64>,
    #[command(flatten)]
    libtest: Arguments,
}

fn name_and_text(argument: &str) -> Result<(String, String), &'static str> {
    let (name, text) = argument.split_once('=').ok_or("expected NAME=TEXT")?;
    Ok((name.to_owned(), text.to_owned()))
}

fn main() -> ExitCode {
    common::main(run)
}

fn run(args: Args) -> Result {
    let mut suite = args.load_pass_plugin.iter().fold(Suite::new(args.dir), Suite::plugin);
    suite = args.substitute.iter().fold(suite, |suite, (name, text)| suite.substitute(name, text));
    suite = args.feature.iter().fold(suite, |suite, name| suite.feature(name));
    if let Some(seconds) = args.timeout {
        suite = suite.timeout(Duration::try_from_secs_f64(seconds)?);
    }
    suite.run_with(&args.libtest)
}
