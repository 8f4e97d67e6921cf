//! Runs numbered cases on workers, and hands over their outcomes in order. So nothing that is
//! decided from those depends on the number of workers.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use proptest::strategy::ValueTree;

use super::property::{Property, tree};
use super::saved::Origin;
use super::trial::{Detail, Failure, Outcome};
use crate::process::{Limits, Pool, activity, decode, encode};
use crate::program::Recipe;
use crate::{Result, tally};

/// Long enough to hide the time of a message, and short enough to keep the workers even.
const BATCH_TIME: Duration = Duration::from_millis(20);

/// This many cases are checked in full, and after them one in so many.
const THOROUGH_CASES: u64 = 256;
const THOROUGH_INTERVAL: u64 = 8;

/// By their first case.
type Batches = BTreeMap<u64, Vec<Recipe>>;

/// What chooses the cases of a search, and hears how they went.
pub(super) trait Course {
    /// How many more cases may start now, with the number `next` and up.
    fn room(&self, next: u64) -> u64;

    fn recipe(&self, index: u64) -> Recipe;

    fn settle(
        &mut self,
        index: u64,
        recipe: Recipe,
        ended: Result<Outcome, Failure>,
    ) -> Result<ControlFlow<()>>;
}

pub(super) struct Search<'a> {
    pub first: u64,
    /// All of a case but its recipe.
    pub origin: &'a dyn Fn(u64) -> Origin,
    pub detail: Detail,
    pub workers: NonZero<usize>,
}

impl Property<'_> {
    pub fn search(&self, search: Search, course: &mut dyn Course) -> Result {
        let answer = |request: &[u8]| encode(&self.run_batch(&search, decode(request)));
        let mut pool = Pool::new(Limits::of(&self.settings), Box::new(answer));
        pool.count = search.workers.get();
        let (mut next, mut settled, mut size) = (search.first, search.first, 1);
        // What a worker left undone waits its turn again.
        let (mut running, mut undone) = <(Batches, Batches)>::default();
        let mut ended = BTreeMap::new();
        loop {
            while pool.has_room() {
                let (start, batch) = undone.pop_first().unwrap_or_else(|| {
                    let start = next;
                    next += course.room(start).div_ceil(pool.count as u64).min(size);
                    (start, (start..next).map(|index| course.recipe(index)).collect())
                });
                if batch.is_empty() {
                    break;
                }
                pool.submit(start, encode(&(start, &batch)))?;
                running.insert(start, batch);
            }

            let Some((start, answer)) = pool.wait() else { return pool.finish() };
            let mut batch = running.remove(&start).expect("the batch was submitted");
            let (first, ends): (u64, Vec<Result<Outcome, Failure>>) = match answer {
                Err(death) => {
                    let last = start + batch.len() as u64 - 1;
                    (death.case.clamp(start, last), vec![Err(Failure::Died(death))])
                }
                Ok(answer) => {
                    let outcomes = decode::<Result<Vec<Outcome>>>(&answer)?;
                    let slowest = outcomes.iter().map(|it| it.nanoseconds).max().unwrap_or(0);
                    size = (BATCH_TIME.as_nanos() as u64 / (slowest / 4).max(1))
                        .clamp(1, size.saturating_mul(4));
                    (start, outcomes.into_iter().map(Outcome::or_failure).collect())
                }
            };
            let mut done = batch.split_off((first - start) as usize);
            let rest = (first + ends.len() as u64, done.split_off(ends.len()));
            undone.extend([(start, batch), rest].into_iter().filter(|(_, left)| !left.is_empty()));
            ended.extend((first..).zip(done.into_iter().zip(ends)));
            while let Some((recipe, end)) = ended.remove(&settled) {
                if course.settle(settled, recipe, end)?.is_break() {
                    return Ok(());
                }
                settled += 1;
            }
        }
    }

    /// The promises that take further runs cost more than all else, and a pass that breaks one does
    /// so on most of what it rewrites. So a long search holds only some programs to those, and runs
    /// the others on fewer inputs.
    fn is_cursory(&self, index: u64, origin: &Origin) -> bool {
        let is_given = matches!(origin.recipe, Recipe::File(_)) || !origin.stored.is_empty();
        self.breeder().is_some()
            && index >= THOROUGH_CASES
            && !is_given
            && !origin.seed.is_multiple_of(THOROUGH_INTERVAL)
    }

    /// In a worker. It stops at a failure, and after a crash that the case has dealt with.
    fn run_batch(
        &self,
        search: &Search,
        (start, batch): (u64, Vec<Recipe>),
    ) -> Result<Vec<Outcome>> {
        let mut outcomes = Vec::with_capacity(batch.len());
        for (index, recipe) in (start..).zip(batch) {
            activity::begin_case(index);
            let began = Instant::now();
            let origin = Origin { recipe, ..(search.origin)(index) };
            let tree = tree(&self.parameters, &origin)?;
            let run = || self.run(&|| tree.current(), search.detail);
            let outcome = tally::cursory_if(self.is_cursory(index, &origin), run)?;
            let stops = outcome.evidence.is_some() || activity::has_crashed();
            outcomes.push(Outcome { nanoseconds: began.elapsed().as_nanos() as u64, ..outcome });
            if stops {
                break;
            }
        }
        Ok(outcomes)
    }
}
