//! Runs numbered cases on workers, and finds the same first failure with any number of them.

use std::collections::BTreeMap;
use std::num::NonZero;
use std::time::{Duration, Instant};

use proptest::strategy::ValueTree;

use super::property::{Property, tree};
use super::saved::Origin;
use super::trial::{Detail, Evidence, Failure, Verdict};
use crate::Result;
use crate::process::{Limits, Pool, activity, decode, encode};
use crate::tally::{Tally, take_labels};

/// Long enough to hide the time of a message, and short enough to keep the workers even.
const BATCH_TIME: Duration = Duration::from_millis(20);

pub(super) struct Search<'a> {
    pub origin: &'a dyn Fn(u64) -> Origin,
    /// How many cases must pass. A rejected one is replaced by the next.
    pub wanted: u64,
    /// How many there are to take from.
    pub available: u64,
    pub workers: NonZero<usize>,
    pub on_progress: &'a dyn Fn(u64),
}

#[derive(Default)]
pub(super) struct Found {
    pub passed: u64,
    /// The last case that was rejected, and why.
    pub rejected: Option<(u64, String)>,
    pub tally: Tally,
    /// The longest time of a case that did not fail.
    pub slowest: Duration,
    pub failure: Option<(u64, Failure)>,
}

/// The first case of a batch, and the one past its last.
type Batch = (u64, u64);

/// The case that a worker stopped before, how many passed, the last rejection, the tally, the
/// longest case in nanoseconds, and the failure of the last case that it ran.
type Done = (u64, u64, Option<(u64, String)>, BTreeMap<String, u64>, u64, Option<Evidence>);

impl Property<'_> {
    pub fn search(&self, search: Search) -> Result<Found> {
        let answer = |request: &[u8]| encode(&self.run_batch(search.origin, decode(request)));
        let mut pool = Pool::new(Limits::of(&self.settings), Box::new(answer));
        pool.count = search.workers.get();
        let mut found = Found::default();
        let (mut next, mut size) = (0, 1);
        // By their first case. Those that a worker left undone wait their turn again.
        let (mut running, mut undone) = (BTreeMap::<u64, u64>::new(), BTreeMap::new());
        loop {
            let limit = found.failure.as_ref().map_or(search.available, |(index, _)| *index);
            pool.cancel(|start| start > limit);
            running.retain(|start, _| *start <= limit);
            undone.retain(|start, _| *start < limit);
            while pool.has_room() {
                let (start, end) = undone.pop_first().unwrap_or_else(|| {
                    let open: u64 = running.iter().map(|(start, end)| end - start).sum();
                    let needed = search.wanted.saturating_sub(found.passed + open);
                    let count = needed.div_ceil(pool.count as u64).min(size);
                    let start = next;
                    next += count.min(limit.saturating_sub(start));
                    (start, next)
                });
                if start == end {
                    break;
                }
                pool.submit(start, encode(&(start, end)))?;
                running.insert(start, end);
            }

            let Some((start, answer)) = pool.wait() else { break };
            let end = running.remove(&start).expect("the batch was submitted");
            let failure = match answer {
                Err(death) => Some((death.case.clamp(start, end - 1), Failure::Died(death))),
                Ok(answer) => {
                    let (stop, passed, rejected, labels, slowest, evidence) =
                        decode::<Result<Done>>(&answer)?;
                    (found.passed + 1..=found.passed + passed).for_each(search.on_progress);
                    found.passed += passed;
                    found.rejected = found.rejected.max(rejected);
                    found.tally.add(labels);
                    found.slowest = found.slowest.max(Duration::from_nanos(slowest));
                    size = (BATCH_TIME.as_nanos() as u64 / (slowest / 4).max(1))
                        .clamp(1, size.saturating_mul(4));
                    undone.extend((stop < end).then_some((stop, end)));
                    evidence.map(|evidence| (stop - 1, Failure::Reported(evidence)))
                }
            };
            if let Some(failure) = failure.filter(|(index, _)| *index < limit) {
                found.failure = Some(failure);
            }
        }
        if found.failure.is_none() {
            pool.finish()?;
        }
        Ok(found)
    }

    /// In a worker. It stops at a failure, and after a crash that the case has dealt with.
    fn run_batch(&self, origin: &dyn Fn(u64) -> Origin, (start, end): Batch) -> Result<Done> {
        let (mut passed, mut rejected, mut tally) = (0, None, Tally::default());
        let (mut index, mut slowest, mut evidence) = (start, Duration::ZERO, None);
        while index < end && evidence.is_none() && (index == start || !activity::has_crashed()) {
            activity::begin_case(index);
            take_labels();
            let (began, tree) = (Instant::now(), tree(&self.parameters, &origin(index))?);
            match self.run(&|| tree.current(), Detail::Evidence)? {
                Verdict::Passed => passed += 1,
                Verdict::Rejected(reason) => rejected = Some((index, reason)),
                Verdict::Failed(found) => evidence = Some(found),
            }
            if evidence.is_none() {
                slowest = slowest.max(began.elapsed());
                tally.add(take_labels().into_iter().map(|label| (label, 1)));
            }
            index += 1;
        }
        Ok((index, passed, rejected, tally.0, slowest.as_nanos() as u64, evidence))
    }
}
