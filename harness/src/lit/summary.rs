//! What a run has to say beside libtest's verdicts.

use std::time::Duration;

use super::outcome::{Outcome, Verdict};

pub struct Record {
    pub name: String,
    pub time: Duration,
    pub outcome: Outcome,
}

impl Record {
    /// Of a file that has a `RUN:` line and is no test.
    pub fn passed_over(name: String, reason: &str) -> Record {
        let outcome = Outcome {
            verdict: Verdict::Skipped(reason.to_owned()),
            notes: vec![format!("has a `RUN:` line, but was not run: {reason}")],
            ..Outcome::default()
        };
        Record { name, time: Duration::ZERO, outcome }
    }
}

pub fn print_notes(records: &[Record]) {
    for Record { name, outcome, .. } in records {
        outcome.notes.iter().for_each(|note| eprintln!("note: {name}: {note}"));
    }
}

/// The changed functions of all files that were right, wrong and undecided.
pub fn functions(records: &[Record]) -> [usize; 3] {
    [0, 1, 2].map(|kind| records.iter().map(|record| record.outcome.functions[kind]).sum())
}
