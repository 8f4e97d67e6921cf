//! What the programs share: how they read arguments and report a failure.

use std::process::ExitCode;

use ir_harness::Result;

/// Any failure, bad arguments included, is a message on standard error and exit status 1.
pub fn main<Args: clap::Parser>(run: impl FnOnce(Args) -> Result) -> ExitCode {
    let outcome = match Args::try_parse() {
        Ok(args) => run(args).map_err(|error| error.to_string()),
        Err(help) if !help.use_stderr() => help.print().map_err(|error| error.to_string()),
        Err(usage) => Err(usage.to_string()),
    };
    outcome.map_or_else(
        |message| {
            eprintln!("{}", message.trim_end());
            ExitCode::FAILURE
        },
        |()| ExitCode::SUCCESS,
    )
}
