//! One run of a property: its saved cases, and then new ones that learn from those before them.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use super::findings::Occasion;
use super::progress::{Checkpoint, Progress};
use super::property::{Plan, Property, Refutation};
use super::saved::Origin;
use super::search::Course;
use super::trial::{Failure, Outcome};
use crate::error::remedy;
use crate::program::Recipe;
use crate::random::Random;
use crate::tally::Tally;
use crate::{Error, Result};

/// A case learns from those that are this far behind it, so that workers seldom wait for each
/// other. The distance grows by one for every eight cases, up to the greatest.
const MIN_LAG: u64 = 64;
const MAX_LAG: u64 = 4096;
const MIN_REJECTS: u64 = 1024;

pub(super) struct Campaign<'a, 'p> {
    property: &'a Property<'p>,
    plan: &'a Plan<'a>,
    /// They have the first numbers of the search.
    saved: &'a [Origin],
    checkpoint: Option<Checkpoint>,
    progress: Progress,
    last_tick: Instant,
}

/// The cases below this one are all that a case may learn from.
fn horizon(case: u64) -> u64 {
    case.saturating_sub(MAX_LAG.min(MIN_LAG + case / 8))
}

impl<'a, 'p> Campaign<'a, 'p> {
    pub fn new(property: &'a Property<'p>, plan: &'a Plan<'a>, saved: &'a [Origin]) -> Self {
        let checkpoint = plan.resumes_with.as_ref().map(|inputs| {
            let Plan { seed, cases, duration, keeps_going, .. } = plan;
            let choices = format!("{seed} {cases} {duration:?} {keeps_going}");
            let programs = property.breeder().map(|it| it.identity());
            Checkpoint::new(
                &plan.name,
                &choices,
                &format!("{inputs} {programs:?} {:?}", property.settings),
            )
        });
        let progress = checkpoint.as_ref().and_then(Checkpoint::read).unwrap_or_default();
        if progress.settled > 0 {
            eprintln!("going on from an interrupted run, after {}", progress.tally);
        }
        Campaign { property, plan, saved, checkpoint, progress, last_tick: Instant::now() }
    }

    /// The number of the first case to run.
    pub fn first(&self) -> u64 {
        match self.progress.settled {
            0 => 0,
            settled => self.saved.len() as u64 + settled,
        }
    }

    fn is_out_of_time(&self) -> bool {
        let Progress { elapsed, settled, .. } = self.progress;
        self.plan
            .duration
            .is_some_and(|limit| settled > 0 && Duration::from_nanos(elapsed) >= limit)
    }

    fn count(&mut self, case: u64, recipe: &Recipe, outcome: Outcome) {
        let Progress { tally, parents, is_changed, is_decided, rejected, undecided, .. } =
            &mut self.progress;
        for label in outcome.labels {
            *tally.labels.entry(label).or_default() += 1;
        }
        if outcome.rejected.is_some() {
            *rejected = outcome.rejected;
            return;
        }
        tally.cases += 1;
        *is_changed = outcome.is_changed.max(*is_changed);
        let changes = outcome.is_changed.filter(|_| self.property.takes_a_program());
        if let Some(is_changed) = changes {
            *tally.changed.get_or_insert(0) += u64::from(is_changed);
        }
        *is_decided |= outcome.undecided.is_none() && outcome.is_changed != Some(false);
        match outcome.undecided {
            Some(reason) => *undecided = Some(reason),
            None => tally.decided += u64::from(changes != Some(false)),
        }
        outcome.lesson.into_iter().for_each(|lesson| parents.learn(case, recipe, lesson));
        parents.forget_before(horizon(case));
    }

    fn note_failure(&mut self, origin: &Origin, case: Option<u64>, mut failure: Failure) -> Result {
        if let (Failure::Reported(evidence), Some(case)) = (&mut failure, case)
            && let Some(lesson) = evidence.lesson.take()
        {
            self.progress.parents.learn(case, &origin.recipe, lesson);
        }
        let slowest = Duration::from_nanos(self.progress.slowest);
        let occasion = Occasion { origin, case, slowest };
        self.progress.findings.add(self.property, self.plan, occasion, failure)
    }

    pub fn conclude(self) -> Result<Tally, Refutation> {
        let (plan, is_out_of_time) = (self.plan, self.is_out_of_time());
        let Progress { tally, findings, is_changed, is_decided, rejected, undecided, .. } =
            self.progress;
        self.checkpoint.into_iter().for_each(Checkpoint::remove);
        if let Some(error) = findings.to_error(plan.keeps_going.then_some(&tally)) {
            return Err(if findings.are_unfinished() {
                Refutation::Unfinished(error)
            } else {
                Refutation::Failed(error)
            });
        }
        let cases = tally.cases;
        let complaint = match (rejected, undecided) {
            (Some(reason), _) if cases == 0 || cases < plan.cases && !is_out_of_time => format!(
                "only {cases} of {} cases ran, because the others were rejected, the last by {reason}\n\
                 narrow the strategy instead",
                plan.cases
            ),
            (_, Some(reason)) if !is_decided => {
                format!("none of the {cases} cases could be decided, the last because {reason}")
            }
            _ if is_changed == Some(false) => format!(
                "the pass changed none of the {cases} cases, so it was not tested\n\
                 in a pipeline with passes of your own, only their changes count\n\
                 give it more cases, or a corpus of IR that it changes{}",
                remedy(
                    "; a test runs a pass that should change nothing with `expect_no_change`",
                    ""
                )
            ),
            _ => return Ok(tally),
        };
        Err(Refutation::Vacuous(Error::undecided(complaint)))
    }
}

impl Course for Campaign<'_, '_> {
    fn room(&self, next: u64) -> u64 {
        let (saved, Progress { settled, tally, .. }) = (self.saved.len() as u64, &self.progress);
        let Some(next) = next.checked_sub(saved) else { return saved - next };
        let wanted = self.plan.cases.saturating_sub(tally.cases);
        let available =
            self.plan.cases.saturating_add(self.plan.cases.saturating_mul(4).max(MIN_REJECTS));
        let foreseeable = match self.property.breeder() {
            Some(_) => (settled + MIN_LAG) * 8 / 7,
            None => u64::MAX,
        };
        let end = settled.saturating_add(wanted.min(MAX_LAG)).min(available).min(foreseeable);
        if self.is_out_of_time() { 0 } else { end.saturating_sub(next) }
    }

    fn recipe(&self, index: u64) -> Recipe {
        let Some((case, breeder)) =
            index.checked_sub(self.saved.len() as u64).zip(self.property.breeder())
        else {
            return Recipe::Fresh;
        };
        // Every other case is a file, so that a short run on a large corpus has mutants too.
        if case.is_multiple_of(2) && case / 2 < breeder.file_count() {
            return Recipe::File(case / 2);
        }
        let random = Random(!self.plan.origin(case).seed);
        self.progress.parents.choose(horizon(case), random).map_or(Recipe::Fresh, Recipe::Mutant)
    }

    fn settle(
        &mut self,
        index: u64,
        recipe: Recipe,
        ended: Result<Outcome, Failure>,
    ) -> Result<ControlFlow<()>> {
        let case = index.checked_sub(self.saved.len() as u64);
        match (ended, case) {
            (Ok(outcome), case) => {
                self.progress.slowest = self.progress.slowest.max(outcome.nanoseconds);
                case.into_iter()
                    .zip([outcome])
                    .for_each(|(case, outcome)| self.count(case, &recipe, outcome));
            }
            (Err(failure), None) => {
                self.note_failure(&self.saved[index as usize], None, failure)?
            }
            (Err(failure), Some(case)) => {
                self.note_failure(
                    &Origin { recipe, ..self.plan.origin(case) },
                    Some(case),
                    failure,
                )?;
                self.progress.tally.cases += 1;
                self.progress.tally.failed += 1;
            }
        }
        if !self.plan.keeps_going && self.progress.findings.suffice_after(case.unwrap_or(0)) {
            return Ok(ControlFlow::Break(()));
        }
        let tick = std::mem::replace(&mut self.last_tick, Instant::now());
        self.progress.elapsed += (self.last_tick - tick).as_nanos() as u64;
        if let Some(case) = case {
            self.progress.settled = case + 1;
            (self.plan.on_progress)(&self.progress.tally);
            self.checkpoint
                .iter_mut()
                .filter(|it| it.is_due())
                .for_each(|it| it.write(&self.progress));
        }
        Ok(ControlFlow::Continue(()))
    }
}
