//! Counts that the cases of a run keep. A case runs in a worker, so it cannot count in a variable.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

thread_local! {
    static LABELS: RefCell<BTreeSet<String>> = const { RefCell::new(BTreeSet::new()) };
}

/// Counts the current case under `label`, for [`Fuzz::tally`](crate::runner::Fuzz::tally).
pub fn label_case(label: &str) {
    LABELS.with_borrow_mut(|labels| {
        if !labels.contains(label) {
            labels.insert(label.to_owned());
        }
    });
}

/// How many of a run's cases had each label.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Tally(pub(crate) BTreeMap<String, u64>);

impl Tally {
    /// How many cases had this label.
    pub fn count(&self, label: &str) -> u64 {
        self.0.get(label).copied().unwrap_or(0)
    }

    /// Each label with its count, in the order of the labels.
    pub fn iter(&self) -> impl Iterator<Item = (&str, u64)> {
        self.0.iter().map(|(label, count)| (&**label, *count))
    }

    pub(crate) fn add(&mut self, counts: impl IntoIterator<Item = (String, u64)>) {
        for (label, count) in counts {
            *self.0.entry(label).or_default() += count;
        }
    }
}

/// The labels that this thread has given since the last call.
pub(crate) fn take_labels() -> BTreeSet<String> {
    LABELS.take()
}
