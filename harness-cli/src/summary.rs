//! What `check` has found in all its files.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{Write, stderr};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use ir_harness::{Error, ErrorKind, Result};

/// Of one pipeline on one file: whether it changed it, how many functions passed and failed, what
/// to print, the reason for each undecided function, and the notes.
pub type Findings = (bool, [usize; 2], Vec<String>, Vec<String>, Vec<String>);

#[derive(Default)]
pub struct Summary {
    runs: usize,
    is_any_changed: bool,
    passed: usize,
    failed: usize,
    undecided: BTreeMap<String, usize>,
    notes: BTreeSet<String>,
    bad_inputs: usize,
    skipped: Vec<PathBuf>,
}

impl Summary {
    pub fn skip(&mut self, path: &Path) {
        self.skipped.push(path.to_owned());
    }

    pub fn add(&mut self, path: &Path, reply: Result<Findings>, out: &mut impl Write) -> Result {
        let (is_changed, [passed, failed], lines, reasons, notes) = match reply {
            Ok(findings) => findings,
            Err(error) if error.kind() == ErrorKind::Fault => {
                (true, [0, 1], vec![format!("{error}\n")], Vec::new(), Vec::new())
            }
            Err(error) => {
                let (message, path) = (error.to_string(), path.display().to_string());
                let line =
                    if message.contains(&path) { message } else { format!("{path}: {message}") };
                writeln!(stderr(), "{line}")?;
                self.bad_inputs += 1;
                return Ok(());
            }
        };
        self.runs += 1;
        self.is_any_changed |= is_changed;
        self.passed += passed;
        self.failed += failed;
        reasons.into_iter().for_each(|reason| *self.undecided.entry(reason).or_default() += 1);
        self.notes.extend(notes);
        Ok(lines.iter().try_for_each(|line| writeln!(out, "{}: {line}", path.display()))?)
    }

    /// Writes the closing lines, and gives the exit status.
    pub fn finish(self, out: &mut impl Write) -> Result<ExitCode> {
        const NO_CALL: &str = "no `RUN:` line that gives `opt` the file and a pipeline";
        match (self.runs, self.bad_inputs, &self.skipped[..]) {
            (0, 0, [path]) => {
                return Err(Error::new(format!(
                    "{} has {NO_CALL}\nname one with --passes",
                    path.display()
                )));
            }
            (0, 0, _) => {
                return Err(Error::new(format!(
                    "the files have {NO_CALL}\nname one with --passes"
                )));
            }
            (0, ..) => return Ok(ExitCode::from(2)),
            (.., skipped) => skipped.iter().try_for_each(|path| {
                writeln!(out, "{}: skipped, as it has {NO_CALL}", path.display())
            })?,
        }
        for note in &self.notes {
            writeln!(out, "note: {note}")?;
        }
        if !self.is_any_changed && self.failed == 0 {
            writeln!(out, "note: no pipeline changed anything")?;
        }
        let mut reasons = Vec::from_iter(&self.undecided);
        reasons.sort_by_key(|(_, count)| Reverse(**count));
        if !reasons.is_empty() {
            writeln!(out, "why functions are undecided:")?;
        }
        reasons.iter().try_for_each(|(reason, count)| writeln!(out, "{count:>7}  {reason}"))?;
        let undecided: usize = reasons.iter().map(|(_, count)| **count).sum();
        writeln!(out, "{} passed, {} failed, {undecided} undecided", self.passed, self.failed)?;
        Ok(ExitCode::from(match self {
            Summary { failed: 1.., .. } => 1,
            Summary { bad_inputs: 1.., .. } => 2,
            Summary { passed: 0, .. } if undecided > 0 => 3,
            _ => 0,
        }))
    }
}
