use std::path::PathBuf;
use std::process::ExitCode;
use std::time::Duration;

use libtest_mimic::Arguments;

use super::condition::Features;
use super::discovery::Found;
use crate::oracle::PassCheck;
use crate::pass::Pass;
use crate::{IrWorld, Result};

/// A folder of `.ll` files with `RUN:` lines, for the `main` of a `harness = false` test.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     ir_harness::lit::Suite::new("tests/ir").run()
/// }
/// ```
#[must_use = "a suite does nothing until `run` is called"]
pub struct Suite {
    pub(super) folder: PathBuf,
    pub(super) passes: Vec<(String, Registration)>,
    pub(super) plugins: Vec<PathBuf>,
    pub(super) substitutions: Vec<(String, String)>,
    pub(super) features: Features,
    pub(super) added_features: Vec<String>,
    /// Each as `NAME=VALUE`.
    pub(super) parameters: Vec<String>,
    timeout: Option<Duration>,
    pub(super) check: Option<PassCheck>,
    pub(super) updates: bool,
    pub(super) junit: Option<PathBuf>,
    /// Empty until the run starts.
    pub(super) found: Found,
    pub(super) runs_many_files: bool,
}

type Registration = Box<dyn Fn(&IrWorld, &str)>;

impl Suite {
    /// The `.ll` files under a folder and the other files with a `RUN:` line, but for those in
    /// `Inputs`, `Output` and hidden folders. If lit has a configuration for the folder, that decides.
    pub fn new(folder: impl Into<PathBuf>) -> Suite {
        Suite {
            folder: folder.into(),
            passes: Vec::new(),
            plugins: Vec::new(),
            substitutions: Vec::new(),
            features: Features::of_this_llvm(),
            added_features: Vec::new(),
            parameters: Vec::new(),
            timeout: None,
            check: None,
            updates: false,
            junit: None,
            found: Found::default(),
            runs_many_files: false,
        }
    }

    /// Lets `opt -passes` name a Rust pass, which `make` makes anew for each line.
    pub fn pass<P: Pass + 'static>(mut self, name: &str, make: impl Fn() -> P + 'static) -> Suite {
        self.passes.push((
            name.to_owned(),
            Box::new(move |world, name| world.register_pass(name, make())),
        ));
        self
    }

    /// Loads a C++ pass plugin into each `opt`.
    pub fn plugin(mut self, path: impl Into<PathBuf>) -> Suite {
        self.plugins.push(path.into());
        self
    }

    /// Replaces `name`, such as `%mycc`, with shell text. That may use `%s` and later substitutions.
    pub fn substitute(mut self, name: &str, text: &str) -> Suite {
        self.substitutions.push((name.to_owned(), text.to_owned()));
        self
    }

    /// Makes a name true in `REQUIRES`, `UNSUPPORTED`, `XFAIL` and `%if`.
    pub fn feature(mut self, name: &str) -> Suite {
        self.features.add(name);
        self.added_features.push(name.to_owned());
        self
    }

    /// Gives the configuration a value in `lit_config.params`, as lit's `--param` does.
    pub fn parameter(mut self, name: &str, value: &str) -> Suite {
        self.parameters.push(format!("{name}={value}"));
        self
    }

    /// How long one file may take. The default is the configuration's limit, or else a minute.
    pub fn timeout(self, timeout: Duration) -> Suite {
        // A deadline must fit in an `Instant`.
        Suite { timeout: Some(timeout.min(Duration::from_secs(u32::MAX.into()))), ..self }
    }

    /// Also puts each `opt` line of a file that passes through this check of its pipeline.
    pub fn check(self, check: PassCheck) -> Suite {
        Suite { check: Some(check), ..self }
    }

    /// Rewrites the checks of `opt | FileCheck` lines from what `opt` prints, if `updates` is true.
    pub fn update(self, updates: bool) -> Suite {
        Suite { updates, ..self }
    }

    /// Also writes the results to a file, as JUnit XML.
    pub fn junit(self, path: impl Into<PathBuf>) -> Suite {
        Suite { junit: Some(path.into()), ..self }
    }

    /// Runs the files that the command line selects. It forks, so start no thread before it.
    pub fn run(self) -> ExitCode {
        let outcome = self.run_with(&Arguments::from_args());
        outcome
            .inspect_err(|error| eprintln!("error: {error}"))
            .map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
    }

    /// Like [`run`](Suite::run), with flags that are parsed already. A failed file is an error.
    pub fn run_with(self, arguments: &Arguments) -> Result {
        self.count_passes(arguments).map(drop)
    }

    pub(super) fn time_for_a_file(&self) -> Duration {
        self.timeout.or(self.found.timeout).unwrap_or(Duration::from_secs(60))
    }

    /// How often a file may take that time. An update tries the old checks and the new ones.
    pub(super) fn rounds(&self) -> u32 {
        1 + 6 * u32::from(self.updates) + u32::from(self.check.is_some())
    }
}
