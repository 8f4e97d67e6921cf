//! Runs the `RUN:` lines of the test files under a folder, with libtest's flags and output.

use std::path::PathBuf;
use std::time::Duration;

use ir_harness::lit::{Arguments, Suite};
use ir_harness::{Error, Result};

use crate::check_flags::CheckFlags;
use crate::pass_flags::seconds;

/// libtest's flags bring a template of their own.
pub const HELP_TEMPLATE: &str = "{about}\n\n{usage-heading} {usage}\n\n{all-args}";

#[derive(clap::Args)]
pub struct Args {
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
    /// Gives the suite's configuration a parameter, as lit's flag does
    #[arg(long, short = 'D', value_name = "NAME=VALUE")]
    param: Vec<String>,
    /// Also checks the pipeline of each opt line, as the check command does
    #[arg(long)]
    check: bool,
    #[command(flatten)]
    check_flags: CheckFlags,
    /// Rewrites the checks of `opt | FileCheck` lines from what opt prints
    #[arg(long)]
    update: bool,
    /// Also writes the results to FILE, as JUnit XML
    #[arg(long, alias = "xunit-xml-output", value_name = "FILE")]
    junit: Option<PathBuf>,
    /// How long one file may take [default: 60]
    #[arg(long, value_name = "SECONDS", value_parser = seconds)]
    timeout: Option<Duration>,
    #[command(flatten)]
    libtest: Arguments,
}

fn name_and_text(argument: &str) -> Result<(String, String), &'static str> {
    let (name, text) = argument.split_once('=').ok_or("expected NAME=TEXT")?;
    Ok((name.to_owned(), text.to_owned()))
}

pub fn run(args: Args) -> Result {
    let mut suite = args.load_pass_plugin.iter().fold(Suite::new(&args.dir), Suite::plugin);
    suite = args.substitute.iter().fold(suite, |suite, (name, text)| suite.substitute(name, text));
    suite = args.feature.iter().fold(suite, |suite, name| suite.feature(name));
    for parameter in &args.param {
        let (name, value) = parameter.split_once('=').unwrap_or((parameter, ""));
        suite = suite.parameter(name, value);
    }
    suite = args.junit.iter().fold(suite.update(args.update), Suite::junit);
    if args.check {
        suite = suite.check(args.check_flags.check());
    }
    if let Some(timeout) = args.timeout {
        suite = suite.timeout(timeout);
    }
    if suite.count_passes(&args.libtest)? == 0 && !args.libtest.list {
        let message = format!("no file under {} ran, so nothing was tested", args.dir.display());
        return Err(Error::undecided(message));
    }
    Ok(())
}
