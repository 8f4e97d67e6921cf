//! The one loop of `#[ir_test]` and `Fuzz`: saved cases, then new ones, and then the report.

use std::cell::{Cell, RefCell};
use std::num::NonZero;
use std::time::Duration;

use proptest::strategy::{Strategy, ValueTree};

use super::caught::install_panic_hook;
use super::parameter::{Arguments, Parameter, Seeded, Values, runner};
use super::report::Report;
use super::saved::{Origin, SavedCases};
use super::search::{Found, Search};
use super::shrink::Shrunk;
use super::trial::Failure;
use crate::case::{Case, as_case};
use crate::process::Settings;
use crate::random::Random;
use crate::tally::Tally;
use crate::{Error, IrWorld, Result};

/// A test with strategies. Each case runs in a fresh world, in a worker.
pub(super) struct Property<'a> {
    pub parameters: Vec<Parameter>,
    pub verifies: bool,
    pub settings: Settings,
    /// Whether this process has set LLVM's options.
    pub has_options: Cell<bool>,
    pub body: RefCell<&'a mut Body<'a>>,
}

type Body<'a> = dyn FnMut(&IrWorld, Arguments) -> Result + 'a;

/// Which cases to run.
pub(super) struct Plan<'a> {
    /// Names the files of a failure.
    pub name: String,
    pub cases: u64,
    pub seed: u64,
    pub saved: Option<SavedCases>,
    pub workers: NonZero<usize>,
    /// Is told, after each new case, how many are done.
    pub on_progress: Box<dyn Fn(u64) + 'a>,
}

/// Why a property did not pass.
pub(super) enum Refutation {
    /// A case fails.
    Failed(Error),
    /// A case ran out of time, or the harness could not run the cases.
    Unfinished(Error),
    /// Too few cases ran, or none.
    Vacuous(Error),
}

impl Refutation {
    pub fn into_error(self) -> Error {
        let (Refutation::Failed(error)
        | Refutation::Unfinished(error)
        | Refutation::Vacuous(error)) = self;
        error
    }
}

impl From<Error> for Refutation {
    fn from(error: Error) -> Refutation {
        Refutation::Unfinished(error)
    }
}

impl Plan<'_> {
    pub fn origin(&self, index: u64) -> Origin {
        Origin::seed(Random(Random(self.seed).next().wrapping_add(index)).next())
    }
}

impl Property<'_> {
    pub fn check(&self, plan: &Plan) -> Result<Tally, Refutation> {
        const MIN_REJECTS: u64 = 1024;
        if plan.cases == 0 {
            return Err(Refutation::Vacuous(Error::new(
                "a property that runs no case checks nothing\nask for at least one",
            )));
        }
        install_panic_hook();
        let saved = self.saved_cases(plan).map_err(Refutation::Vacuous)?;
        let count = saved.len() as u64;
        let replay = self.search(Search {
            origin: &|index| saved[index as usize].clone(),
            wanted: count,
            available: count,
            workers: plan.workers,
            on_progress: &drop,
        })?;
        if let Some((index, failure)) = replay.failure {
            let origin = &saved[index as usize];
            return Err(self.explain(plan, origin, failure, replay.slowest, None));
        }

        let Found { passed, rejected, tally, slowest, failure } = self.search(Search {
            origin: &|index| plan.origin(index),
            wanted: plan.cases,
            available: plan.cases.saturating_add(plan.cases.saturating_mul(4).max(MIN_REJECTS)),
            workers: plan.workers,
            on_progress: &plan.on_progress,
        })?;
        match (failure, rejected) {
            (Some((index, failure)), _) => {
                Err(self.explain(plan, &plan.origin(index), failure, slowest, Some(index)))
            }
            (None, Some((_, reason))) if passed < plan.cases => {
                Err(Refutation::Vacuous(Error::undecided(format!(
                    "only {passed} of {} cases ran, because the others were rejected, the last by {reason}\n\
                     narrow the strategy instead",
                    plan.cases
                ))))
            }
            _ => Ok(tally),
        }
    }

    fn saved_cases(&self, plan: &Plan) -> Result<Vec<Origin>> {
        let Some(saved) = &plan.saved else { return Ok(Vec::new()) };
        let mut cases = Vec::new();
        for mut case in saved.read()? {
            for (name, value) in &mut case.stored {
                *name = self.parameter_for(name, &**value).map(str::to_owned).ok_or_else(|| {
                    let names: Vec<&str> = self.parameters.iter().map(|it| it.name).collect();
                    Error::new(format!(
                        "{saved} has a {} for `{name}`, which fits none of the parameters `{}`\n\
                         give it its parameter's name there, or delete the case of seed {}",
                        value.word(),
                        names.join("`, `"),
                        case.seed
                    ))
                })?;
            }
            // Other parameters come from the seed, unshrunk, and may fail only with the first value.
            let is_partial = (1..self.parameters.len()).contains(&case.stored.len());
            let unshrunk = is_partial.then(|| Origin::seed(case.seed));
            cases.extend([case].into_iter().chain(unshrunk));
        }
        Ok(cases)
    }

    /// The only parameter may have been renamed.
    fn parameter_for(&self, name: &str, value: &dyn Case) -> Option<&'static str> {
        let is_named = |parameter: &Parameter| parameter.name == name || self.parameters.len() == 1;
        self.parameters.iter().find(|it| is_named(it) && it.takes(value)).map(|it| it.name)
    }

    /// `index` is that of a new case. `slowest` is the longest time of one that passed.
    fn explain(
        &self,
        plan: &Plan,
        origin: &Origin,
        first: Failure,
        slowest: Duration,
        index: Option<u64>,
    ) -> Refutation {
        let Shrunk { values, failure, repeats } = match self.shrink(origin, first, slowest) {
            Ok(shrunk) => shrunk,
            Err(error) => return error.into(),
        };
        let stored = self.parameters.iter().zip(&values).filter_map(|(parameter, value)| {
            Some((parameter.name.to_owned(), as_case(&**value)?.copy().into()))
        });
        let shrunk = Origin { seed: origin.seed, stored: stored.collect() };
        let replay = match (&plan.saved, index) {
            (Some(saved), None) => format!("it runs first until it is deleted from {saved}"),
            (Some(saved), Some(_)) => match saved.add(&shrunk) {
                Ok(()) => format!("it is saved in {saved}, and runs first from now on"),
                Err(error) => format!("it could not be saved in {saved}: {error}"),
            },
            (None, _) => format!("seed {} finds it again", plan.seed),
        };
        let heading = index.map_or("a saved case fails".to_owned(), |index| {
            format!("case {} of {} from seed {} fails", index + 1, plan.cases, plan.seed)
        });
        let is_time_out = matches!(&failure, Failure::Died(death) if death.cause.is_time_out());
        let report =
            Report { name: &plan.name, parameters: &self.parameters, values, failure, repeats };
        let error = Error::fault(format!("{heading}: {}\nto replay: {replay}", report.describe()));
        if is_time_out { Refutation::Unfinished(error) } else { Refutation::Failed(error) }
    }
}

pub(super) fn tree(
    parameters: &[Parameter],
    origin: &Origin,
) -> Result<impl ValueTree<Value = Values> + use<>> {
    let mut seeds = Random(origin.seed);
    let strategy = |parameter: &Parameter| {
        let seed = seeds.next();
        match origin.stored.iter().find(|(name, _)| name == parameter.name) {
            Some((_, value)) => Seeded::fixed(value.clone()),
            None => parameter.seeded(seed),
        }
    };
    let strategies: Vec<Seeded> = parameters.iter().map(strategy).collect();
    strategies
        .new_tree(&mut runner(0))
        .map_err(|reason| Error::new(format!("a strategy made no value: {reason}")))
}
