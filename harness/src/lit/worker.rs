use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::Suite;
use super::failure::Failure;
use super::host::Hosts;
use super::line::Lines;
use super::review::review;
use super::script::Script;
use super::shell::{self, Shell};
use super::streams::{MAX_OUTPUT_BYTES, Streams};
use super::substitution::Substitutions;
use crate::llvm::process::limit_file_size;
use crate::{Error, Result};

/// Gives the verdict on one file after another.
pub struct Worker<'a> {
    suite: &'a Suite,
    scratch: &'a Path,
    /// Where a file's commands start and its `%t` is. It is empty for each file.
    folder: PathBuf,
    streams: Streams,
    hosts: Hosts,
}

pub enum Verdict {
    Passed,
    Skipped(String),
    Failed(String),
}

impl Verdict {
    pub fn encode(self) -> String {
        match self {
            Verdict::Passed => "P".to_owned(),
            Verdict::Skipped(reason) => format!("S{reason}"),
            Verdict::Failed(message) => format!("F{message}"),
        }
    }

    pub fn decode(text: &str) -> Verdict {
        match text.split_at(1) {
            ("P", _) => Verdict::Passed,
            ("S", reason) => Verdict::Skipped(reason.to_owned()),
            (_, message) => Verdict::Failed(message.to_owned()),
        }
    }
}

impl<'a> Worker<'a> {
    pub fn new(suite: &'a Suite, scratch: &'a Path) -> Result<Worker<'a>> {
        let streams = Streams::new()?;
        Ok(Worker { suite, scratch, folder: PathBuf::new(), streams, hosts: Hosts::default() })
    }

    pub fn judge(&mut self, path: &str) -> Verdict {
        limit_file_size(MAX_OUTPUT_BYTES);
        self.run_file(path).unwrap_or_else(|error| Verdict::Failed(error.to_string()))
    }

    /// A mistake in the script or a hang is an error, which `XFAIL` does not excuse.
    fn run_file(&mut self, path: &str) -> Result<Verdict> {
        let (script, features) = (Script::read(path)?, &self.suite.features);
        let (is_expected_to_fail, retries) =
            (script.is_expected_to_fail(features)?, script.retries()?);
        if let Some(reason) = script.unmet(features)? {
            return Ok(Verdict::Skipped(reason));
        }
        let deadline = Instant::now() + self.suite.timeout;
        self.empty_folder()?;
        let mut failure = self.attempt(&script, deadline)?;
        for _ in 0..retries {
            if failure.is_none() {
                break;
            }
            failure = self.attempt(&script, deadline)?;
        }
        match (failure, is_expected_to_fail) {
            (None, false) | (Some(_), true) => Ok(Verdict::Passed),
            (Some(failure), false) => Err(failure),
            (None, true) => {
                bail!("{path} passes, but is marked `XFAIL:`\nif it is fixed, remove the mark")
            }
        }
    }

    /// The first line that fails.
    fn attempt(&mut self, script: &Script, deadline: Instant) -> Result<Option<Error>> {
        let Worker { suite, scratch, folder, streams, hosts } = self;
        let commands =
            Substitutions::new(&suite.substitutions, &suite.features, script.path.as_ref(), folder)
                .commands(script)?;
        // As in lit, a line that does not parse stops the file before any line runs.
        let parsed = commands.iter().map(|(directive, command)| {
            let explain = |problem| format!("{problem}\nRUN: {}", shell::readable(command));
            shell::parse(command)
                .map_err(|error| script.blame(directive, error.map_message(explain)))
        });
        let parsed: Vec<_> = parsed.collect::<Result<_>>()?;
        let mut lines = Lines::new(suite, streams, hosts, Shell::new(folder, scratch)?, deadline);
        for ((directive, command), line) in commands.iter().zip(parsed) {
            let Err(failure) = lines.run(&line) else { continue };
            let error = script.blame(directive, Error::new(lines.report(command, &failure)));
            return if matches!(failure, Failure::OutOfTime | Failure::Mistake(_)) {
                Err(error)
            } else {
                Ok(Some(error))
            };
        }
        review(script, &lines.history, &suite.substitutions).map(|()| None)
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
