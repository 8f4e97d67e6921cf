//! What a search has learnt: the programs on which the pass did something new.

use std::collections::{BTreeMap, VecDeque};

use super::effect::{Effect, Outline};
use super::{Parent, Program, Recipe};
use crate::IrWorld;
use crate::process::message_of_fields;
use crate::random::Random;

/// How many of the latest parents are mutated. What was new last is what is rarest.
const MAX_PARENTS: usize = 512;
/// Up to this many are kept though they show nothing new, for a pass that seldom does anything.
const MIN_PARENTS: usize = 48;
/// After this many cases with no new parent, so is a program that is no mutant of one.
const STRANGER_INTERVAL: u64 = 32;
/// Mutants grow, and a large one is slow to check and seldom defined.
pub(super) const MAX_PARENT_BYTES: usize = 12 << 10;

/// What one case has to teach: its program, and the features of what the pass did to it.
pub(crate) type Lesson = (Parent, Vec<u32>);

#[derive(Default)]
pub(crate) struct Parents {
    /// Each with the number of its case, in that order.
    kept: VecDeque<(u64, Parent)>,
    /// For each feature, the bytes of the smallest parent that shows it.
    smallest: BTreeMap<u32, u32>,
}

message_of_fields!(Parents: kept, smallest);

/// `world` holds what the pass made of the program, and `remarks` stand for what it said.
pub(crate) fn lesson(
    program: &Program,
    changed: Option<&IrWorld>,
    remarks: Vec<u32>,
) -> Option<Lesson> {
    let before = program.outline().filter(|_| changed.is_some() || !remarks.is_empty())?;
    let Effect { mut features, focus } =
        changed.map(|world| Effect::between(before, &Outline::of(world.ir()))).unwrap_or_default();
    features.extend(remarks);
    Some((Parent { program: program.clone(), focus }, features))
}

impl Parents {
    /// Lessons come in the order of their cases.
    pub fn learn(&mut self, case: u64, recipe: &Recipe, (parent, features): Lesson) {
        let (bytes, mut is_better) = (parent.program.text().len() as u32, false);
        for feature in features {
            let least = self.smallest.entry(feature).or_insert(u32::MAX);
            if bytes < *least / 4 * 3 {
                (*least, is_better) = (bytes, true);
            }
        }
        let is_due = self.kept.len() < MIN_PARENTS
            || self.kept.back().is_some_and(|(last, _)| case - last >= STRANGER_INTERVAL);
        if is_better || is_due && !matches!(recipe, Recipe::Mutant(_)) {
            self.kept.push_back((case, parent));
        }
    }

    /// Half of all cases are mutants of a parent from a case below `horizon`, most often a small one.
    pub fn choose(&self, horizon: u64, mut random: Random) -> Option<Parent> {
        let count = self.kept.partition_point(|(case, _)| *case < horizon);
        if count == 0 || random.one_in(2) {
            return None;
        }
        let reach = if random.one_in(3) { 16 } else { MAX_PARENTS };
        let rivals =
            (0..=random.below(2)).map(|_| &self.kept[count - 1 - random.below(reach.min(count))].1);
        rivals.min_by_key(|parent| parent.program.text().len()).cloned()
    }

    /// Drops those that `choose` cannot give from this horizon on.
    pub fn forget_before(&mut self, horizon: u64) {
        while self.kept.get(MAX_PARENTS).is_some_and(|(case, _)| *case < horizon) {
            self.kept.pop_front();
        }
    }
}
