//! Shrinks a failing case, with each attempt in a worker.
//!
//! A value cannot cross between processes. But a worker is a fork, so it starts with its own copy
//! of the tree of smaller values, and is sent each step that the supervisor takes in it.

use std::cell::RefCell;
use std::time::Duration;

use proptest::strategy::ValueTree;
use proptest::test_runner::TestCaseError;

use super::parameter::{Values, runner};
use super::property::{Property, tree};
use super::saved::Origin;
use super::trial::{Detail, Evidence, Failure, Verdict};
use crate::Result;
use crate::process::{Limits, Pool, decode, encode};

pub(super) struct Shrunk {
    pub values: Values,
    pub failure: Failure,
    /// If not, these are the values and the failure that were seen first.
    pub repeats: bool,
}

/// A tree, and the steps that have been taken in it: `true` to simplify, `false` to complicate.
struct Walk<T> {
    tree: T,
    steps: Vec<bool>,
}

impl<T: ValueTree> Walk<T> {
    fn step(&mut self, simplifies: bool) -> bool {
        self.steps.push(simplifies);
        if simplifies { self.tree.simplify() } else { self.tree.complicate() }
    }

    /// Takes those of the steps from `start` on that are new to it.
    fn follow(&mut self, (start, steps): (usize, Vec<bool>)) {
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
    /// `slowest` is the longest time of a case that passed.
    pub fn shrink(&self, origin: &Origin, first: Failure, slowest: Duration) -> Result<Shrunk> {
        // Some failures show only with values at certain addresses, or after certain cases.
        const CONFIRMATIONS: usize = 3;
        let walk = RefCell::new(Walk { tree: tree(&self.parameters, origin)?, steps: Vec::new() });
        let unshrunk = walk.borrow().tree.current();
        let is_runaway = first.runaway().is_some();

        let attempts = RefCell::new((self.pool(&walk, Detail::Verdict), 0));
        attempts.borrow_mut().0.limits = self.limits_for_shrinking(&first, slowest);
        attempts.borrow_mut().0.is_quiet = true;
        let shrinking = runner(0).run_one(Remote(&walk), |()| {
            let (pool, sent) = &mut *attempts.borrow_mut();
            let steps = (*sent, walk.borrow().steps[*sent..].to_vec());
            *sent += steps.1.len();
            match attempt(pool, steps) {
                // Sliding into a hang would make each further step cost its whole limit.
                Ok(Some(failure)) if failure.runaway().is_some() == is_runaway => {
                    Err(TestCaseError::fail(""))
                }
                _ => Ok(()),
            }
        });
        drop(attempts);

        let values = walk.borrow().tree.current();
        let mut pool = self.pool(&walk, Detail::Reproducer);
        pool.reuses_workers = false;
        for _ in 0..if is_runaway { 1 } else { CONFIRMATIONS } {
            let position = (walk.borrow().steps.len(), Vec::new());
            if let Some(failure) = attempt(&mut pool, position)? {
                return Ok(Shrunk { values, failure, repeats: true });
            }
        }
        // A slow case may have passed for a hang, under the short limit of shrinking.
        Ok(Shrunk { values: unshrunk, failure: first, repeats: is_runaway && shrinking.is_err() })
    }

    fn pool<'p>(
        &'p self,
        walk: &'p RefCell<Walk<impl ValueTree<Value = Values>>>,
        detail: Detail,
    ) -> Pool<'p> {
        let answer = move |request: &[u8]| {
            walk.borrow_mut().follow(decode(request));
            encode(&self.run(&|| walk.borrow().tree.current(), detail).map(|it| match it {
                Verdict::Failed(evidence) => Some(evidence),
                _ => None,
            }))
        };
        Pool::new(Limits::of(&self.settings), Box::new(answer))
    }

    /// Each smaller case that still hangs costs its whole limit, so that limit is short. The result
    /// is then confirmed with the real one.
    fn limits_for_shrinking(&self, first: &Failure, slowest: Duration) -> Limits {
        let mut limits = Limits::of(&self.settings);
        let short = (10 * slowest).clamp(Duration::from_millis(100), Duration::from_secs(1));
        match first.runaway() {
            Some(death) if death.is_in_step => limits.step_time = limits.step_time.min(short),
            Some(_) => limits.test_time = limits.test_time.min(2 * short),
            None => {}
        }
        limits
    }
}

fn attempt(pool: &mut Pool, steps: (usize, Vec<bool>)) -> Result<Option<Failure>> {
    Ok(match pool.run(encode(&steps))? {
        Ok(answer) => decode::<Result<Option<Evidence>>>(&answer)?.map(Failure::Reported),
        Err(death) => Some(Failure::Died(death)),
    })
}
