use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::Instant;
use std::{env, fs};

use super::Suite;
use super::configuration::Variables;
use super::discovery::Test;
use super::failure::Failure;
use super::hint::unknown_substitution;
use super::host::Hosts;
use super::line::Lines;
use super::outcome::{Outcome, Verdict};
use super::pass_check::check_runs;
use super::paths::Paths;
use super::plan::{Plan, Steps};
use super::review::review;
use super::script::Script;
use super::shell::{self, Shell};
use super::streams::{MAX_OUTPUT_BYTES, Streams};
use super::update::Turn;
use super::watch::Watch;
use crate::llvm::process::{limit_file_size, set_variable};
use crate::{Error, Result};

/// Gives the verdict on one file after another.
pub struct Worker<'a> {
    pub suite: &'a Suite,
    scratch: &'a Path,
    /// Where a file's commands start and its `%t` is, unless its configuration says otherwise.
    /// It is empty for each file.
    folder: PathBuf,
    /// The configuration's variables, which this process and its hosts have.
    environment: Option<Rc<Variables>>,
    streams: Streams,
    hosts: Hosts,
}

/// A test that is to run.
pub struct File<'a> {
    pub test: &'a Test,
    pub script: Script,
    pub steps: Steps,
}

impl<'a> Worker<'a> {
    pub fn new(suite: &'a Suite, scratch: &'a Path) -> Result<Worker<'a>> {
        let (streams, (folder, environment, hosts)) = (Streams::new()?, Default::default());
        Ok(Worker { suite, scratch, folder, environment, streams, hosts })
    }

    pub fn judge(&mut self, test: &Test) -> Outcome {
        limit_file_size(MAX_OUTPUT_BYTES);
        let mut outcome = Outcome::default();
        if let Err(error) = self.judge_into(test, &mut outcome) {
            outcome.verdict = Verdict::Failed(error.to_string());
        }
        outcome
    }

    fn judge_into(&mut self, test: &Test, outcome: &mut Outcome) -> Result {
        // Another worker may have the same file under another name.
        let _turn = self.suite.updates.then(|| Turn::take(&test.path));
        let script = Script::read(&test.path)?;
        let mut file = match test.plan(&script, self.suite)? {
            Plan::Run(steps) => File { test, script, steps },
            Plan::Skip(reason) => {
                outcome.verdict = Verdict::Skipped(reason);
                return Ok(());
            }
        };
        if let Some(setup) = &test.setup {
            self.adopt(&setup.environment);
        }
        if self.suite.updates && !file.steps.is_expected_to_fail {
            let is_named = self.suite.found.root == Path::new(&test.path);
            outcome.notes.extend(self.update(&mut file, is_named)?);
        }
        let Some(check) = self.suite.check.as_ref().filter(|_| !file.steps.is_expected_to_fail)
        else {
            return self.run(&file, &mut Watch::Nothing);
        };
        let mut watch = Watch::Passes(Vec::new());
        self.run(&file, &mut watch)?;
        let Watch::Passes(runs) = watch else { unreachable!("a watch keeps its kind") };
        check_runs(&runs, check, self.suite, &file.script, outcome)
    }

    /// A mistake in the script or a hang is an error, which `XFAIL` does not excuse.
    pub fn run(&mut self, file: &File, watch: &mut Watch) -> Result {
        let deadline = Instant::now() + self.suite.time_for_a_file();
        self.empty_folder()?;
        let mut failure = self.attempt(file, watch, deadline)?;
        for _ in 0..file.steps.retries {
            if failure.is_none() {
                break;
            }
            watch.forget();
            failure = self.attempt(file, watch, deadline)?;
        }
        match (failure, file.steps.is_expected_to_fail) {
            (None, false) | (Some(_), true) => Ok(()),
            (Some(failure), false) => Err(failure),
            (None, true) => bail!(
                "{} passes, but is marked `XFAIL:`\nif it is fixed, remove the mark",
                file.test.path
            ),
        }
    }

    /// The first line that fails.
    fn attempt(
        &mut self,
        file: &File,
        watch: &mut Watch,
        deadline: Instant,
    ) -> Result<Option<Error>> {
        let File { test, script, steps } = file;
        let (folder, temporaries) = self.folders_of(file)?;
        let shell = Shell::new(&folder, self.scratch, test.setup.as_ref())?;
        let paths = Paths::new(test.path.as_ref(), &temporaries);
        let commands = steps.commands.iter().map(|(line, text)| (*line, paths.insert_into(text)));
        let mut commands: Vec<_> = commands.collect();

        let needs_bash = test.setup.as_ref().is_some_and(|setup| setup.uses_bash)
            && !commands.iter().all(|(_, command)| shell.agrees_with_bash(command));
        // As in lit, a line that does not parse stops the file before any line runs.
        let parse = |(line, command): &(usize, String)| {
            let explain = |problem| format!("{problem}\nRUN: {}", shell::readable(command));
            shell::parse(command)
                .map_err(|error| script.blame_line(*line, error.map_message(explain)))
        };
        let parsed: Vec<_> = match needs_bash {
            true => vec![vec![shell.bash_script(&commands)]],
            false => commands.iter().map(parse).collect::<Result<_>>()?,
        };
        if needs_bash {
            commands[0].1 = "all lines of the file, in bash".to_owned();
        }

        let Worker { suite, streams, hosts, .. } = self;
        let mut lines = Lines::new(suite, streams, hosts, shell, watch, deadline);
        for (index, ((number, command), line)) in commands.iter().zip(parsed).enumerate() {
            let Err(failure) = lines.run(*number, &line) else { continue };
            let suspects =
                if needs_bash { &steps.commands } else { &steps.commands[index..=index] };
            let hint =
                suspects.iter().find_map(|(_, it)| unknown_substitution(it, test.setup.is_some()));
            let report = lines.report(command, &failure) + &hint.unwrap_or_default();
            let error = script.blame_line(*number, Error::new(report));
            return if matches!(failure, Failure::OutOfTime | Failure::Mistake(_)) {
                Err(error)
            } else {
                Ok(Some(error))
            };
        }
        let history = lines.history;
        match watch {
            Watch::Outputs(_) => Ok(None),
            _ => review(script, &history, &suite.substitutions).map(|()| None),
        }
    }

    /// Where the commands start, and where `%t` is.
    fn folders_of(&self, file: &File) -> Result<(PathBuf, PathBuf)> {
        let Some(folder) = file.test.setup.as_ref().and_then(|setup| setup.folder.clone()) else {
            return Ok((self.folder.clone(), self.folder.clone()));
        };
        let temporaries = folder.join("Output");
        let uses_them =
            |(_, it): &(usize, String)| Paths::has_temporary(it) || it.contains("Output");
        let needed = if file.steps.commands.iter().any(uses_them) { &temporaries } else { &folder };
        fs::create_dir_all(needed)
            .map_err(|error| Error::new(format!("cannot make {}: {error}", needed.display())))?;
        Ok((folder, temporaries))
    }

    fn adopt(&mut self, environment: &Rc<Variables>) {
        if self
            .environment
            .replace(environment.clone())
            .is_some_and(|it| Rc::ptr_eq(&it, environment))
        {
            return;
        }
        self.hosts = Hosts::default();
        let inherited = env::vars_os().map(|(name, _)| name);
        for name in inherited.filter(|name| !name.to_string_lossy().starts_with("IR_HARNESS_")) {
            set_variable(&name, None);
        }
        environment.iter().for_each(|(name, value)| set_variable(name.as_ref(), Some(value)));
    }

    fn empty_folder(&mut self) -> Result {
        if fs::read_dir(&self.folder).is_ok_and(|mut entries| entries.next().is_none()) {
            return Ok(());
        }
        // A test may leave what cannot be removed, so the next one gets a new folder.
        let _ = fs::remove_dir_all(&self.folder);
        self.folder = tempfile::Builder::new().prefix("t").tempdir_in(self.scratch)?.keep();
        Ok(())
    }
}
