//! Counts that the cases of a run keep. A case runs in a worker, so it cannot count in a variable.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use crate::fnv;
use crate::process::message_of_fields;

thread_local! {
    static NOTES: RefCell<Notes> = RefCell::default();
    static IS_CURSORY: Cell<bool> = const { Cell::new(false) };
}

/// What the current case has done so far.
#[derive(Default)]
pub(crate) struct Notes {
    pub labels: BTreeSet<String>,
    is_case: bool,
    /// Whether the runner wants to know if a pass changes it.
    is_asked: bool,
    /// Whether a plain run of a pass is meant to, as it is where a test compares behaviour.
    watches_runs: bool,
    /// Absent until a pass has been checked, or has run and was watched.
    pub is_changed: Option<bool>,
    /// A hash of each kind of remark that a pass has made.
    pub remarks: Vec<u32>,
}

/// Counts the current case under `label`, for [`Fuzz::tally`](crate::runner::Fuzz::tally).
pub fn label_case(label: &str) {
    NOTES.with_borrow_mut(|notes| {
        if !notes.labels.contains(label) {
            notes.labels.insert(label.to_owned());
        }
    });
}

pub(crate) fn begin_notes(is_asked: bool) {
    NOTES.set(Notes { is_case: true, is_asked, ..Notes::default() });
}

/// From now on, a pass that this case runs is meant to change it.
pub(crate) fn watch_runs() {
    NOTES.with_borrow_mut(|notes| notes.watches_runs = true);
}

pub(crate) fn take_notes() -> Notes {
    NOTES.take()
}

/// Whether this thread is running one of a property's many cases.
pub(crate) fn is_in_case() -> bool {
    NOTES.with_borrow(|notes| notes.is_case)
}

/// Runs a case. In a cursory one, a check tries fewer inputs, and does not run the pass again.
pub(crate) fn cursory_if<T>(is_cursory: bool, run: impl FnOnce() -> T) -> T {
    IS_CURSORY.set(is_cursory);
    let result = run();
    IS_CURSORY.set(false);
    result
}

pub(crate) fn is_cursory() -> bool {
    IS_CURSORY.get()
}

/// Whether the runner has yet to learn that a pass changes this case.
pub(crate) fn watches_for_change() -> bool {
    NOTES
        .with_borrow(|notes| notes.is_asked && notes.watches_runs && notes.is_changed != Some(true))
}

pub(crate) fn note_change(is_changed: bool) {
    NOTES.with_borrow_mut(|notes| {
        notes.is_changed = notes.is_changed.max(notes.is_asked.then_some(is_changed))
    });
}

pub(crate) fn note_remark(pass: &str, name: &str) {
    NOTES.with_borrow_mut(|notes| {
        let hash = fnv::extend(fnv::extend(fnv::EMPTY, pass), name);
        if notes.is_asked && !notes.remarks.contains(&hash) {
            notes.remarks.push(hash);
        }
    });
}

/// Runs passes that are not meant to change the case.
pub(crate) fn unwatched<T>(run: impl FnOnce() -> T) -> T {
    let watched = NOTES.with_borrow_mut(|notes| std::mem::take(&mut notes.watches_runs));
    let result = run();
    NOTES.with_borrow_mut(|notes| notes.watches_runs = watched);
    result
}

/// How a run's cases went, and how many had each label.
///
/// It prints as `256 cases: 31 changed, 30 decided`.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally {
    pub(crate) labels: BTreeMap<String, u64>,
    pub(crate) cases: u64,
    /// Absent unless a pass has run on a program.
    pub(crate) changed: Option<u64>,
    pub(crate) decided: u64,
    pub(crate) failed: u64,
}

message_of_fields!(Tally: labels, cases, changed, decided, failed);

impl Tally {
    /// How many cases had this label.
    pub fn count(&self, label: &str) -> u64 {
        self.labels.get(label).copied().unwrap_or(0)
    }

    /// Each label with its count, in the order of the labels.
    pub fn iter(&self) -> impl Iterator<Item = (&str, u64)> {
        self.labels.iter().map(|(label, count)| (&**label, *count))
    }

    /// How many cases ran, and were not rejected.
    pub fn cases(&self) -> u64 {
        self.cases
    }

    /// How many programs a pass changed, of those that did not fail.
    pub fn changed(&self) -> u64 {
        self.changed.unwrap_or(0)
    }

    /// How many cases passed, without the programs that every pass left alone.
    pub fn decided(&self) -> u64 {
        self.decided
    }

    /// How many cases failed, in a run that keeps going.
    pub fn failed(&self) -> u64 {
        self.failed
    }
}

impl fmt::Display for Tally {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let changed = self.changed.map(|count| format!("{count} changed, ")).unwrap_or_default();
        write!(formatter, "{} cases: {changed}{} decided", self.cases, self.decided)?;
        if self.failed > 0 { write!(formatter, ", {} failed", self.failed) } else { Ok(()) }
    }
}
