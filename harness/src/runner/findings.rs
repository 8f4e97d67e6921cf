//! The failures of a run, by their causes.
//!
//! A symptom alone does not tell two miscompiles of one pass apart; their reduced cases do. Reducing
//! takes as long as hundreds of cases, so not every failure is reduced.

use std::collections::BTreeSet;
use std::fs;
use std::time::Duration;

use super::property::{Plan, Property};
use super::saved::Origin;
use super::symptom::Symptom;
use super::trial::Failure;
use crate::case::as_program;
use crate::error::remedy;
use crate::process::message_of_fields;
use crate::program::Program;
use crate::tally::Tally;
use crate::{Error, Result, artifacts};

/// After a lesser fault, a run that does not keep going looks this far for a graver one.
const CASES_AFTER_LESSER_FAULT: u64 = 1000;
/// It stops sooner once so many cases have that fault, as each is slow and was judged in full.
const CASES_WITH_LESSER_FAULT: u64 = 256;

/// How many reductions may lead to a known cause: at first, and then once in so many cases.
const SPARE_FOR_FAMILIAR: (u64, u64) = (8, 250);
const SPARE_FOR_UNFAMILIAR: (u64, u64) = (32, 100);

#[derive(Default)]
pub(super) struct Findings {
    causes: Vec<Cause>,
    /// How many reductions have led to a known cause.
    repeats: u64,
    /// Those of the failures so far. One with a new trait is always reduced.
    traits: BTreeSet<u32>,
}

message_of_fields!(Findings: causes, repeats, traits);

struct Cause {
    /// Of each case that was reduced to it. The first stands for the cause.
    symptoms: Vec<Symptom>,
    /// Of the first.
    report: String,
    first_case: u64,
    count: u64,
    is_unfinished: bool,
    /// The name of its files and the reduced program, if this run has found it.
    files: Option<(String, Program)>,
}

message_of_fields!(Cause: symptoms, report, first_case, count, is_unfinished, files);

/// A case that has failed.
pub(super) struct Occasion<'a> {
    pub origin: &'a Origin,
    /// Its number, unless it is a saved one.
    pub case: Option<u64>,
    /// The longest time of a case that passed.
    pub slowest: Duration,
}

impl Findings {
    /// Counts a failure under its cause, and explains it if that is new.
    pub fn add(
        &mut self,
        property: &Property,
        plan: &Plan,
        occasion: Occasion,
        failure: Failure,
    ) -> Result {
        let (whole, known_traits) = (failure.symptom(), self.traits.len());
        self.traits.extend(whole.traits());
        let is_novel = self.traits.len() > known_traits;
        if let Some(known) = self.presumed_cause(&whole, is_novel, occasion.case) {
            self.causes[known].count += 1;
            return Ok(());
        }
        let shrunk =
            property.shrink(occasion.origin, failure, occasion.slowest, plan.final_detail())?;
        let symptom = shrunk.symptom.clone();
        let explains =
            |first: &Symptom| first.has_cause_of(&symptom) || symptom.follows_from(first);
        if let Some(known) = self.causes.iter_mut().find(|it| explains(&it.symptoms[0])) {
            known.symptoms.push(symptom);
            known.count += 1;
            self.repeats += u64::from(!is_novel);
            return Ok(());
        }
        let effects: Vec<Cause> =
            self.causes.extract_if(.., |it| it.symptoms[0].follows_from(&symptom)).collect();
        effects.iter().for_each(|effect| effect.remove_files(plan));
        let name = match plan.keeps_going || !self.causes.is_empty() {
            true => format!("{}-{:08x}", plan.name, symptom.hash()),
            false => plan.name.clone(),
        };
        let program = shrunk.values.iter().find_map(|value| as_program(&**value));
        self.causes.push(Cause {
            symptoms: vec![symptom],
            report: property.explain(plan, &name, &occasion, &shrunk),
            first_case: occasion.case.unwrap_or(0),
            count: 1 + effects.iter().map(|effect| effect.count).sum::<u64>(),
            is_unfinished: shrunk.failure.is_unfinished(),
            files: occasion.case.and(program).map(|program| (name, program.clone())),
        });
        Ok(())
    }

    /// None if the case is to be reduced. A miscompile is *familiar* if the pass did to the case what
    /// it does in a known cause. That may still hide another, so some of those are reduced too.
    fn presumed_cause(
        &self,
        symptom: &Symptom,
        is_novel: bool,
        case: Option<u64>,
    ) -> Option<usize> {
        let mut firsts = self.causes.iter().map(|cause| &cause.symptoms[0]);
        if let Some(same) = firsts.position(|it| !it.is_miscompile() && it.is_like(symptom)) {
            return Some(same);
        }
        let is_alike = |cause: &Cause| cause.symptoms.iter().any(|it| it.is_like(symptom));
        let alike = self.causes.iter().position(is_alike).filter(|_| !is_novel)?;
        let familiar = (self.causes.iter())
            .position(|cause| cause.symptoms.iter().any(|known| known.is_within(symptom)));
        let (at_first, interval) =
            if familiar.is_some() { SPARE_FOR_FAMILIAR } else { SPARE_FOR_UNFAMILIAR };
        (self.repeats >= at_first + case? / interval).then_some(familiar.unwrap_or(alike))
    }

    /// Whether a run that does not keep going has found enough, after so many new cases.
    pub fn suffice_after(&self, cases: u64) -> bool {
        self.causes.iter().any(|cause| {
            !cause.symptoms[0].is_lesser
                || cause.count >= CASES_WITH_LESSER_FAULT
                || cases > cause.first_case + CASES_AFTER_LESSER_FAULT
        })
    }

    /// Whether no case that failed ran as it was meant to.
    pub fn are_unfinished(&self) -> bool {
        self.causes.iter().all(|cause| cause.is_unfinished)
    }

    /// The graver faults come first. `tally` is that of a run that keeps going.
    pub fn to_error(&self, tally: Option<&Tally>) -> Option<Error> {
        let mut causes: Vec<&Cause> = self.causes.iter().collect();
        causes.sort_by_key(|cause| cause.symptoms[0].is_lesser);
        let headed = |(number, Cause { report, count, .. }): (usize, &&Cause)| {
            let cases = if *count == 1 { "1 case".to_owned() } else { format!("{count} cases") };
            format!("=== cause {number} of {}, in {cases} ===\n{report}\n\n", causes.len())
        };
        Some(Error::fault(match (&causes[..], tally) {
            ([], _) => return None,
            ([only], None) if only.symptoms[0].is_lesser => {
                let advice = remedy("", "\nto look further for a miscompile, use `--keep-going`");
                format!("{}{advice}", only.report)
            }
            ([only], None) => only.report.clone(),
            (_, tally) => {
                let each = (1..).zip(&causes).map(headed);
                each.chain(tally.map(Tally::to_string)).collect()
            }
        }))
    }
}

impl Cause {
    /// One that cannot be removed is only a spare test, so that is no error.
    fn remove_files(&self, plan: &Plan) {
        match (&self.files, &plan.saved) {
            (Some((_, program)), Some(saved)) => _ = saved.remove(program),
            (Some((name, _)), None) => _ = fs::remove_file(artifacts::path(name, "ll")),
            (None, _) => {}
        }
    }
}
