//! Shrinks a failing case, with each attempt in a worker.
//!
//! Most values cannot cross between processes. But a worker is a fork, so it starts with its own
//! copy of the tree of smaller values, and is sent each step that the supervisor takes in it. A
//! case that is only a program is sent whole, as a step of that is slow to take.

use std::cell::RefCell;
use std::time::Duration;

use borsh::BorshSerialize;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestCaseError;

use super::parameter::{Values, runner};
use super::property::{Property, tree};
use super::saved::Origin;
use super::symptom::Symptom;
use super::trial::{Detail, Failure, Outcome};
use crate::Result;
use crate::case::as_program;
use crate::process::{Limits, Pool, decode, encode};
use crate::program::Program;

pub(super) struct Shrunk {
    pub values: Values,
    pub failure: Failure,
    /// As a case of the search would have it.
    pub symptom: Symptom,
    /// If not, these are the values and the failure that were seen first.
    pub repeats: bool,
    /// Those under which its last step was tried.
    pub limits: Limits,
}

/// What it takes for a smaller case to count as the same failure.
#[derive(Clone, Copy)]
struct Rigour {
    reuses_workers: bool,
    /// The pass must rewrite nothing that it left alone in the first case. That bars some good
    /// steps, so it is asked only once a reduction has ended in another miscompile.
    bars_new_rewrites: bool,
}

/// A tree, and the steps that have been taken in it: `true` to simplify, `false` to complicate.
struct Walk<T> {
    tree: T,
    steps: Vec<bool>,
}

/// Those from a position on.
type Steps = (usize, Vec<bool>);

impl<T: ValueTree> Walk<T> {
    fn step(&mut self, simplifies: bool) -> bool {
        self.steps.push(simplifies);
        if simplifies { self.tree.simplify() } else { self.tree.complicate() }
    }

    /// Takes those of the steps from `start` on that are new to it.
    fn follow(&mut self, (start, steps): Steps) {
        for simplifies in &steps[self.steps.len() - start..] {
            self.step(*simplifies);
        }
    }
}

/// What proptest walks in place of the tree.
struct Remote<'a, T>(&'a RefCell<Walk<T>>);

impl<T: ValueTree> ValueTree for Remote<'_, T> {
    type Value = ();

    fn current(&self) {}

    fn simplify(&mut self) -> bool {
        self.0.borrow_mut().step(true)
    }

    fn complicate(&mut self) -> bool {
        self.0.borrow_mut().step(false)
    }
}

impl Property<'_> {
    /// `slowest` is the longest time of a case that passed, and `detail` is for the result.
    pub fn shrink(
        &self,
        origin: &Origin,
        first: Failure,
        slowest: Duration,
        detail: Detail,
    ) -> Result<Shrunk> {
        let rigour = Rigour { reuses_workers: true, bars_new_rewrites: false };
        self.shrink_with(origin, first, slowest, detail, rigour)
    }

    fn shrink_with(
        &self,
        origin: &Origin,
        first: Failure,
        slowest: Duration,
        detail: Detail,
        rigour: Rigour,
    ) -> Result<Shrunk> {
        let Rigour { reuses_workers, bars_new_rewrites } = rigour;
        // Some failures show only with values at certain addresses, or after certain cases.
        const CONFIRMATIONS: usize = 3;
        let walk = RefCell::new(Walk { tree: tree(&self.parameters, origin)?, steps: Vec::new() });
        let unshrunk = walk.borrow().tree.current();
        let is_runaway = first.runaway().is_some();
        // Any failure of a small value will do, but a program can show many faults of one pass.
        let symptom = self.takes_a_program().then(|| first.symptom());
        let agrees = if bars_new_rewrites { Symptom::is_within } else { Symptom::is_like };
        let last = RefCell::new(first.symptom());
        let is_the_same = |failure: &Failure| {
            let own = failure.symptom();
            // Sliding into a hang would make each further step cost its whole limit.
            let is_the_same = failure.runaway().is_some() == is_runaway
                && symptom
                    .as_ref()
                    .is_none_or(|first| agrees(&own, first) && own.continues(&last.borrow()));
            if is_the_same && symptom.is_some() {
                last.replace(own);
            }
            is_the_same
        };
        let limits =
            || self.limits_for_shrinking(&first, slowest, &|| walk.borrow().tree.current());

        let request = |steps: Steps| {
            let values = (symptom.is_some() && self.parameters.len() == 1)
                .then(|| walk.borrow().tree.current());
            (values.and_then(|values| as_program(&*values[0]).cloned()), steps)
        };

        let attempts = RefCell::new((self.pool(&walk, Detail::Message), 0));
        attempts.borrow_mut().0.is_quiet = true;
        attempts.borrow_mut().0.reuses_workers = reuses_workers;
        let shrinking = runner(0).run_one(Remote(&walk), |()| {
            let (pool, sent) = &mut *attempts.borrow_mut();
            let steps = (*sent, walk.borrow().steps[*sent..].to_vec());
            *sent += steps.1.len();
            pool.limits = limits();
            // That the first value fails is known, and a large program is slow to run.
            let is_known = symptom.is_some() && *sent == 0;
            match is_known
                || matches!(attempt(pool, &request(steps)), Ok(Err(failure)) if is_the_same(&failure))
            {
                true => Err(TestCaseError::fail("")),
                false => Ok(()),
            }
        });
        drop(attempts);
        if !bars_new_rewrites && !last.borrow().stems_from(&first.symptom()) {
            let rigour = Rigour { bars_new_rewrites: true, ..rigour };
            return self.shrink_with(origin, first, slowest, detail, rigour);
        }

        let (values, limits) = (walk.borrow().tree.current(), limits());
        let mut pool = self.pool(&walk, detail);
        pool.reuses_workers = false;
        for _ in 0..if is_runaway { 1 } else { CONFIRMATIONS } {
            let position = (walk.borrow().steps.len(), Vec::<bool>::new());
            if let Err(failure) = attempt(&mut pool, &request(position))? {
                return Ok(Shrunk { values, failure, symptom: last.take(), repeats: true, limits });
            }
        }
        // A failure may have left something, such as a poisoned lock, that failed later attempts.
        if reuses_workers && !is_runaway && shrinking.is_err() {
            let rigour = Rigour { reuses_workers: false, ..rigour };
            return self.shrink_with(origin, first, slowest, detail, rigour);
        }
        // A slow case may have passed for a hang, under the short limit of shrinking.
        let repeats = is_runaway && shrinking.is_err();
        let (symptom, limits) = (first.symptom(), Limits::of(&self.settings));
        Ok(Shrunk { values: unshrunk, failure: first, symptom, repeats, limits })
    }

    fn pool<'p>(
        &'p self,
        walk: &'p RefCell<Walk<impl ValueTree<Value = Values>>>,
        detail: Detail,
    ) -> Pool<'p> {
        let answer = move |request: &[u8]| match decode::<(Option<Program>, Steps)>(request) {
            (Some(program), _) => encode(&self.run(&|| vec![Box::new(program.clone())], detail)),
            (None, steps) => {
                walk.borrow_mut().follow(steps);
                encode(&self.run(&|| walk.borrow().tree.current(), detail))
            }
        };
        Pool::new(Limits::of(&self.settings), Box::new(answer))
    }

    /// Each smaller case that still hangs costs its whole limit, so that limit is short. The result
    /// is then confirmed with the real one.
    pub fn limits_for_shrinking(
        &self,
        first: &Failure,
        slowest: Duration,
        values: &dyn Fn() -> Values,
    ) -> Limits {
        const TIME_FOR_A_BYTE_OF_IR: Duration = Duration::from_micros(2);
        let mut limits = Limits::of(&self.settings);
        let Some(death) = first.runaway() else { return limits };
        let bytes: usize =
            values().iter().filter_map(|it| Some(as_program(&**it)?.text().len())).sum();
        let short = (10 * slowest).clamp(Duration::from_millis(100), Duration::from_secs(1));
        match death.is_in_step {
            true if bytes > 0 => {
                let short = Duration::from_millis(100) + TIME_FOR_A_BYTE_OF_IR * bytes as u32;
                limits.step_time = limits.step_time.min(short)
            }
            true => limits.step_time = limits.step_time.min(short),
            false => limits.test_time = limits.test_time.min(2 * short),
        }
        limits
    }
}

/// Of a pool whose workers answer with an outcome.
pub(super) fn attempt(
    pool: &mut Pool,
    request: &impl BorshSerialize,
) -> Result<Result<Outcome, Failure>> {
    Ok(match pool.run(encode(request))? {
        Ok(answer) => decode::<Result<Outcome>>(&answer)?.or_failure(),
        Err(death) => Err(Failure::Died(death)),
    })
}
