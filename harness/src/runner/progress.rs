//! How far a run has come, and the file from which an interrupted one goes on.

use std::path::PathBuf;
use std::time::{Duration, Instant};
use std::{env, fs};

use super::findings::Findings;
use crate::process::{encode, message_of_fields};
use crate::program::Parents;
use crate::tally::Tally;
use crate::{artifacts, files};

const CHECKPOINT_INTERVAL: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct Progress {
    /// The number of new cases whose outcome is known, with the rejected ones.
    pub settled: u64,
    pub tally: Tally,
    pub parents: Parents,
    pub findings: Findings,
    /// Absent until a pass has run and was watched.
    pub is_changed: Option<bool>,
    /// Whether a case has passed that no pass is known to have left alone.
    pub is_decided: bool,
    /// Why the last such case was.
    pub rejected: Option<String>,
    pub undecided: Option<String>,
    /// Both in nanoseconds: the longest time of a case that did not fail, and that of the run.
    pub slowest: u64,
    pub elapsed: u64,
}

message_of_fields!(Progress: settled, tally, parents, findings, is_changed, is_decided, rejected, undecided, slowest, elapsed);

/// No stored format: only the very program that wrote the file reads it.
pub(super) struct Checkpoint {
    file: PathBuf,
    /// All that the outcomes depend on.
    identity: Vec<u8>,
    last_write: Instant,
}

impl Checkpoint {
    /// `choices` tell runs of one name apart, and `inputs` change when a file that they read does.
    pub fn new(name: &str, choices: &str, inputs: &str) -> Checkpoint {
        let program = env::current_exe().map(|path| files::stamp(&path)).unwrap_or_default();
        let file = artifacts::path(&format!("{name} {choices}"), "progress");
        Checkpoint {
            file,
            identity: encode(&(choices, inputs, program)),
            last_write: Instant::now(),
        }
    }

    pub fn read(&self) -> Option<Progress> {
        borsh::from_slice(fs::read(&self.file).ok()?.strip_prefix(&*self.identity)?).ok()
    }

    pub fn is_due(&self) -> bool {
        self.last_write.elapsed() >= CHECKPOINT_INTERVAL
    }

    /// A run that cannot write the file is as good, until it is interrupted.
    pub fn write(&mut self, progress: &Progress) {
        let contents = [&*self.identity, &encode(progress)].concat();
        let _ = files::lock(&self.file).and_then(|_turn| files::write_file(&self.file, contents));
        self.last_write = Instant::now();
    }

    pub fn remove(self) {
        let _ = fs::remove_file(self.file);
    }
}
