//! Compares the functions of two files, or `@src` and `@tgt` of one.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use ir_harness::oracle::Refinement;
use ir_harness::prelude::*;

/// With more functions than this, each gets the usual effort.
const FEW_FUNCTIONS: usize = 8;

#[derive(clap::Args)]
pub struct Args {
    /// Text IR or bitcode. On its own, it has the functions `@src` and `@tgt`
    before: PathBuf,
    /// The same functions after a change
    after: Option<PathBuf>,
    /// A function that the change may add calls of, or a variable that it may count in
    #[arg(long, value_name = "NAME")]
    hook: Vec<String>,
}

pub fn run(args: Args) -> Result<ExitCode> {
    let before = load(&args.before)?;
    if before.functions().is_empty() {
        let path = args.before.display();
        return Err(Error::new(format!(
            "{path} defines no function, so there is nothing to compare"
        )));
    }
    let mut refinement =
        args.hook.iter().fold(Refinement::new(), |options, name| options.hook(name));
    if args.after.is_none() || before.functions().len() <= FEW_FUNCTIONS {
        refinement = refinement.thorough();
    }
    let comparison = match &args.after {
        Some(after) => refinement.compare(&before, &load(after)?)?,
        None => refinement.compare_functions(&before, "src", "tgt").map_err(|error| {
            Error::new(format!("{error}\ngive a file with `@src` and `@tgt`, or two files"))
        })?,
    };
    if comparison.functions.is_empty() {
        writeln!(std::io::stdout(), "note: no function differs")?;
    }
    writeln!(std::io::stdout(), "{comparison}")?;
    Ok(ExitCode::from(match (comparison.failed(), comparison.passed(), comparison.undecided()) {
        (1.., ..) => 1,
        (0, 0, 1..) => 3,
        _ => 0,
    }))
}

/// IR that does not verify is bad input, and no fault of a change.
fn load(path: &Path) -> Result<IrWorld> {
    let world = IrWorld::new();
    world.load(path)?;
    world.verify().map_err(|error| Error::new(format!("{}: {error}", path.display())))?;
    Ok(world)
}
