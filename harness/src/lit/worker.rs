use std::fs;
use std::path::{Path, PathBuf};
use std::time::Instant;

use super::Suite;
use super::host::{Hosts, Streams};
use super::line::{Failure, Lines};
use super::script::Script;
use super::shell::Shell;
use super::substitution::Substitutions;
use crate::llvm::process::{MemoryFile, limit_file_size};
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

/// Output is kept in memory, which an endless printer would fill long before its time is up.
const MOST_FILE_BYTES: u64 = 256 << 20;

impl<'a> Worker<'a> {
    pub fn new(suite: &'a Suite, scratch: &'a Path) -> Result<Worker<'a>> {
        let streams = Streams {
            input: MemoryFile::new()?,
            output: MemoryFile::new()?,
            errors: MemoryFile::new()?,
        };
        Ok(Worker { suite, scratch, folder: PathBuf::new(), streams, hosts: Hosts::default() })
    }

    pub fn judge(&mut self, path: &str) -> Verdict {
        limit_file_size(MOST_FILE_BYTES);
        self.run_file(path).unwrap_or_else(|error| Verdict::Failed(error.to_string()))
    }

    /// A mistake in the script or a hang is an error, which `XFAIL` does not excuse.
    fn run_file(&mut self, path: &str) -> Result<Verdict> {
        let (script, features) = (Script::read(path)?, &self.suite.features);
        if let Some(reason) = script.unmet(features)? {
            return Ok(Verdict::Skipped(reason));
        }
        let is_expected_to_fail = script.is_expected_to_fail(features)?;
        self.empty_folder()?;
        let mut failure = self.attempt(&script, path)?;
        for _ in 0..script.retries()? {
            if failure.is_none() {
                break;
            }
            failure = self.attempt(&script, path)?;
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
    fn attempt(&mut self, script: &Script, path: &str) -> Result<Option<Error>> {
        let Worker { suite, scratch, folder, streams, hosts } = self;
        let commands =
            Substitutions::new(&suite.substitutions, &suite.features, path.as_ref(), folder)
                .commands(script)?;
        let deadline = Instant::now() + suite.timeout;
        let mut lines = Lines {
            suite,
            streams,
            hosts,
            shell: Shell::new(folder, scratch)?,
            deadline,
            transcript: Vec::new(),
        };
        for (directive, command) in commands {
            let Err(failure) = lines.run(&command) else { continue };
            let error = script.blame(directive, Error::new(lines.report(&command, &failure)));
            return if matches!(failure, Failure::OutOfTime | Failure::Mistake(_)) {
                Err(error)
            } else {
                Ok(Some(error))
            };
        }
        Ok(None)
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
