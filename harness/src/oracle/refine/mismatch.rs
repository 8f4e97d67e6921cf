//! How far apart two runs are.

use super::describe::Contrast;
use super::matcher::{Matcher, Miss};
use crate::interpret::{Int, Provenance};

/// Stands for a difference that is not one of values, which is further than any number of them.
const OTHER_BEHAVIOUR: usize = 1 << 20;

#[derive(Default)]
pub struct Mismatch {
    /// How many actions agreed first.
    pub progress: usize,
    pub misses: usize,
    pub bytes: Vec<Miss>,
    /// Numbers with which a free choice of the earlier run might close the gap.
    pub hints: Vec<Int>,
    /// The later run has poison or undefined behaviour, where the earlier one has a value.
    pub is_less_defined: bool,
    /// The later run has `undef` there.
    pub has_undef: bool,
    /// The later run lets a pointer out that it promises not to capture.
    pub captures: bool,
    /// An earlier object in which two pointers are at another distance in the later run.
    pub rearranged: Option<Provenance>,
    /// The later run did not end.
    pub is_runaway: bool,
    /// Why it proves nothing.
    pub doubt: Option<String>,
    /// Only if the runs are explained.
    pub contrast: Option<Contrast>,
}

impl Mismatch {
    /// The runs do different things.
    pub fn at(progress: usize) -> Mismatch {
        Mismatch { progress, misses: OTHER_BEHAVIOUR, ..Mismatch::default() }
    }

    /// The runs have different values.
    pub fn of(matcher: &Matcher, progress: usize) -> Mismatch {
        Mismatch {
            progress,
            misses: matcher.misses,
            bytes: matcher.missed_bytes.clone(),
            hints: matcher.hints.clone(),
            is_less_defined: matcher.adds_poison,
            captures: matcher.captures,
            has_undef: matcher.has_undef,
            rearranged: matcher.rearranged,
            ..Mismatch::default()
        }
    }

    pub fn is_nearer_than(&self, other: &Mismatch) -> bool {
        (other.progress, self.misses) < (self.progress, other.misses)
    }
}
