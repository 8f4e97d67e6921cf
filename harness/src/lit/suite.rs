use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};
use std::process::ExitCode;
use std::sync::{Arc, Mutex};
use std::time::Duration;
use std::{fs, thread};

use libtest_mimic::{Arguments, Completion, Failed, Trial};

use super::condition::Features;
use super::discovery::find_files;
use super::keeper::Keeper;
use super::scratch::Scratch;
use super::script::Script;
use super::worker::Verdict;
use crate::artifacts::quoted;
use crate::pass::Pass;
use crate::{Error, IrWorld, Result, llvm, llvm_bin_dir, process};

/// A folder of `.ll` files with `RUN:` lines, for the `main` of a `harness = false` test.
///
/// ```no_run
/// fn main() -> std::process::ExitCode {
///     ir_harness::lit::Suite::new("tests/ir").run()
/// }
/// ```
#[must_use = "a suite does nothing until `run` is called"]
pub struct Suite {
    folder: PathBuf,
    pub(super) passes: Vec<(String, Registration)>,
    pub(super) plugins: Vec<PathBuf>,
    pub(super) substitutions: Vec<(String, String)>,
    pub(super) features: Features,
    pub(super) timeout: Duration,
    pub(super) runs_many_files: bool,
}

type Registration = Box<dyn Fn(&IrWorld, &str)>;

impl Suite {
    /// The `.ll` files under a folder and the other files with a `RUN:` line, but for those in
    /// `Inputs`, `Output` and hidden folders.
    pub fn new(folder: impl Into<PathBuf>) -> Suite {
        Suite {
            folder: folder.into(),
            passes: Vec::new(),
            plugins: Vec::new(),
            substitutions: Vec::new(),
            features: Features::of_this_llvm(),
            timeout: Duration::from_secs(60),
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
        self
    }

    /// How long one file may take. The default is a minute.
    pub fn timeout(self, timeout: Duration) -> Suite {
        // A deadline must fit in an `Instant`.
        Suite { timeout: timeout.min(Duration::from_secs(u32::MAX.into())), ..self }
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

    /// Like [`run_with`](Suite::run_with), and gives the number of files that ran and passed.
    pub fn count_passes(mut self, arguments: &Arguments) -> Result<u64> {
        let files = find_files(&self.folder)?;
        let workers = Arc::new(Mutex::new(Vec::new()));
        let trials: Vec<Trial> = (files.iter())
            .map(|(name, path)| {
                // nextest goes by the list. In a run, the worker finds out.
                let is_skipped =
                    |script: Script| matches!(script.unmet(&self.features), Ok(Some(_)));
                let is_ignored = arguments.list && Script::read(path).is_ok_and(is_skipped);
                let (path, workers) = (path.clone(), workers.clone());
                Trial::ignorable_test(name, move || run_file(&path, &workers))
                    .with_ignored_flag(is_ignored)
            })
            .collect();

        // libtest-mimic would panic.
        if let Some(path) = &arguments.logfile {
            fs::File::create(path)
                .map_err(|error| Error::new(format!("cannot write {path}: {error}")))?;
        }
        let scratch = Scratch::new()?;
        if !arguments.list {
            self.prepare(scratch.path())?;
            let selected = trials.iter().filter(|trial| !arguments.is_filtered_out(trial)).count();
            self.runs_many_files = selected > 1;
            let threads = arguments
                .test_threads
                .map_or_else(|| thread::available_parallelism().map(usize::from), Ok)?;
            if threads == 0 {
                bail!("--test-threads must be at least 1");
            }
            for _ in 0..threads.min(selected) {
                let mut keeper = Keeper::new(&self, scratch.path());
                let server = process::Worker::start(move |path| keeper.judge(path))?;
                workers.lock().expect("no thread has started").push(server);
            }
        }
        let conclusion = libtest_mimic::run(arguments, trials);
        workers.lock().expect("the threads have ended").clear();
        match conclusion.num_failed {
            0 => Ok(conclusion.num_passed),
            failed => Err(Error::fault(format!(
                "{failed} of the files under {} failed",
                self.folder.display()
            ))),
        }
    }

    /// Does once what every worker needs, and refuses what would fail every file.
    fn prepare(&mut self, scratch: &Path) -> Result {
        llvm::initialize_targets();
        if self.timeout.is_zero() {
            bail!("the timeout must be more than zero");
        }
        if self.substitutions.iter().any(|(name, _)| name.is_empty()) {
            bail!("a substitution needs a name, such as `%mycc`");
        }
        if self.plugins.is_empty() {
            return Ok(());
        }
        let mut command =
            format!("#!/bin/sh\nexec {}", quoted(&llvm_bin_dir().join("opt").to_string_lossy()));
        for plugin in &mut self.plugins {
            IrWorld::new().load_plugin(&plugin)?;
            *plugin = plugin.canonicalize()?;
            command += &format!(" -load-pass-plugin={}", quoted(&plugin.to_string_lossy()));
        }
        // The scratch folder comes first on the shell's `PATH`.
        let wrapper = scratch.join("opt");
        fs::write(&wrapper, command + " \"$@\"\n")?;
        Ok(fs::set_permissions(wrapper, fs::Permissions::from_mode(0o700))?)
    }
}

fn run_file(path: &str, workers: &Mutex<Vec<process::Worker>>) -> Result<Completion, Failed> {
    let mut worker = workers.lock()?.pop().expect("there is a worker for each thread");
    let reply = worker.ask(path, None);
    workers.lock()?.push(worker);
    match Verdict::decode(&reply.map_err(|death| format!("the worker process {}", death.cause))?) {
        Verdict::Passed => Ok(Completion::Completed),
        Verdict::Skipped(reason) => Ok(Completion::ignored_with(reason)),
        Verdict::Failed(message) => Err(message.into()),
    }
}
