//! One run of a suite, from finding its tests to the last note.

use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::sync::{Arc, Mutex};
use std::time::Instant;
use std::{env, fs, thread};

use libtest_mimic::{Arguments, Completion, Failed, Trial};

use super::discovery::{Found, Test};
use super::keeper::{Judge, Keeper};
use super::outcome::{Outcome, Verdict};
use super::plan::Plan;
use super::scratch::Scratch;
use super::script::Script;
use super::summary::{self, Record};
use super::{Suite, junit};
use crate::artifacts::quoted;
use crate::{Error, IrWorld, Result, llvm, llvm_bin_dir, write_file};

/// What libtest's threads share.
#[derive(Default)]
struct Shared {
    keepers: Vec<Judge>,
    records: Vec<Record>,
}

impl Suite {
    /// Like [`run_with`](Suite::run_with), and gives the number of files that ran and passed.
    pub fn count_passes(mut self, arguments: &Arguments) -> Result<u64> {
        self.refuse_bad_settings(arguments)?;
        let only = arguments.filter.as_deref().filter(|_| arguments.exact);
        self.found = Found::in_suite(&self, only)?;
        let is_selected = |name: &str| !arguments.is_filtered_out(&Trial::test(name, || Ok(())));
        self.refuse_second_path(arguments)?;
        let selected = self.found.tests.iter().filter(|test| is_selected(&test.name));
        let selected = selected.map(refuse_foreign_format).collect::<Result<Vec<()>>>()?.len();
        let mut passed_over = if only.is_none() { self.found.passed_over() } else { Vec::new() };
        passed_over.retain(|(name, _)| is_selected(name));

        let shared = Arc::new(Mutex::new(Shared::default()));
        let mut trials = self.trials(arguments, &shared);
        if arguments.list {
            // nextest hides what a run prints, but counts these as skipped.
            for (name, reason) in passed_over.iter().filter(|_| env::var_os("NEXTEST").is_some()) {
                let skip = Completion::ignored_with(reason);
                trials.push(Trial::ignorable_test(name, || Ok(skip)).with_ignored_flag(true));
            }
            return Ok(libtest_mimic::run(arguments, trials).num_passed);
        }

        let scratch = Scratch::new()?;
        self.prepare(scratch.path())?;
        self.runs_many_files = selected > 1;
        let threads = arguments
            .test_threads
            .map_or_else(|| thread::available_parallelism().map(usize::from), Ok)?;
        for _ in 0..threads.min(selected) {
            let mut keeper = Keeper::new(&self, scratch.path());
            let server = Judge::start(move |number| keeper.judge(number))?;
            shared.lock().expect("no thread has started").keepers.push(server);
        }
        let conclusion = libtest_mimic::run(arguments, trials);
        let mut records =
            std::mem::take(&mut *shared.lock().expect("the threads have ended")).records;
        records.sort_by(|left, right| left.name.cmp(&right.name));
        records.extend(passed_over.into_iter().map(|(name, why)| Record::passed_over(name, why)));
        self.conclude(&records, conclusion.num_failed).map(|()| conclusion.num_passed)
    }

    fn refuse_bad_settings(&self, arguments: &Arguments) -> Result {
        if self.time_for_a_file().is_zero() {
            bail!("the timeout must be more than zero");
        }
        if self.substitutions.iter().any(|(name, _)| name.is_empty()) {
            bail!("a substitution needs a name, such as `%mycc`");
        }
        if arguments.test_threads == Some(0) {
            bail!("--test-threads must be at least 1");
        }
        // libtest-mimic would panic.
        if let Some(path) = &arguments.logfile {
            fs::File::create(path)
                .map_err(|error| Error::new(format!("cannot write {path}: {error}")))?;
        }
        Ok(())
    }

    /// lit takes several paths. As a filter, a second one would leave out tests of both.
    fn refuse_second_path(&self, arguments: &Arguments) -> Result {
        let Some(filter) = arguments.filter.as_deref() else { return Ok(()) };
        let is_part = |test: &Test| format!("/{}/", test.name).contains(&format!("/{filter}/"));
        // Under a build folder, the path of a test does not exist, but its folder does.
        let folder = Path::new(filter).parent().filter(|it| !self.folder.join(it).exists());
        let is_path = Path::new(filter).exists() || folder.is_some_and(Path::exists);
        if is_path && !self.folder.join(filter).exists() && !self.found.tests.iter().any(is_part) {
            bail!(
                "`{filter}` is a second path, but a run takes one, and then a filter of names\n\
                 name a folder that holds both, or run each by itself"
            );
        }
        Ok(())
    }

    fn trials(&self, arguments: &Arguments, shared: &Arc<Mutex<Shared>>) -> Vec<Trial> {
        let trial = |(number, test): (usize, &Test)| {
            // nextest goes by the list. In a run, the worker finds out.
            let plan = || Script::read(&test.path).and_then(|script| test.plan(&script, self));
            let is_ignored = arguments.list && matches!(plan(), Ok(Plan::Skip(_)));
            let (name, shared) = (test.name.clone(), shared.clone());
            Trial::ignorable_test(&test.name, move || run_file(number, name, &shared))
                .with_ignored_flag(is_ignored)
        };
        self.found.tests.iter().enumerate().map(trial).collect()
    }

    fn conclude(&self, records: &[Record], failed_files: u64) -> Result {
        let folder = self.folder.display();
        summary::print_notes(records);
        if let Some(path) = &self.junit {
            write_file(path, junit::report(&folder.to_string(), records))
                .map_err(|error| Error::new(format!("cannot write {}: {error}", path.display())))?;
        }
        let [passed, failed, undecided] = summary::functions(records);
        if self.check.is_some() {
            eprintln!("changed functions: {passed} passed, {failed} failed, {undecided} undecided");
        }
        if failed_files > 0 {
            return Err(Error::fault(format!("{failed_files} of the files under {folder} failed")));
        }
        // Under nextest a run is one file, and says nothing of the suite.
        if self.check.is_some() && passed == 0 && env::var_os("NEXTEST").is_none() {
            let message = format!("no change that `opt` made under {folder} could be checked");
            return Err(Error::undecided(message));
        }
        Ok(())
    }

    /// Does once what every worker needs, and refuses what would fail every file.
    fn prepare(&mut self, scratch: &Path) -> Result {
        llvm::initialize_targets();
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

fn refuse_foreign_format(test: &Test) -> Result {
    match test.setup.as_ref().and_then(|setup| setup.foreign_format.as_ref()) {
        None => Ok(()),
        Some(format) => bail!(
            "the configuration of {} has the test format `{format}`, and only `ShTest` can run here\n\
             leave such tests to lit, and leave them out with `--skip`",
            test.name
        ),
    }
}

fn run_file(number: usize, name: String, shared: &Mutex<Shared>) -> Result<Completion, Failed> {
    let mut keeper = shared.lock()?.keepers.pop().expect("there is a keeper for each thread");
    let start = Instant::now();
    let outcome = keeper
        .ask(&number, None)
        .unwrap_or_else(|death| Outcome::failure(format!("the worker process {}", death.cause)));
    let (verdict, mut shared) = (outcome.verdict.clone(), shared.lock()?);
    shared.keepers.push(keeper);
    shared.records.push(Record { name, time: start.elapsed(), outcome });
    match verdict {
        Verdict::Passed => Ok(Completion::Completed),
        Verdict::Skipped(reason) => Ok(Completion::ignored_with(reason)),
        Verdict::Failed(message) => Err(message.into()),
    }
}
