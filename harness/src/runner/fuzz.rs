use std::cell::RefCell;
use std::num::NonZero;
use std::path::PathBuf;
use std::sync::atomic::{AtomicU64, Ordering};
use std::thread;

use proptest::strategy::ValueTree;

use super::parameter::{Arguments, Parameter};
use super::property::{Plan, Property, Verdict};
use super::saved::SavedCases;
use crate::shape::{Coverage, Shape, Shapes};
use crate::{IrWorld, Outcome, Result, artifacts};

/// A long run of a property over shapes, on every core.
///
/// With the same seed it runs the same cases as `#[ir_test]`, and finds the same failure with
/// any number of threads.
#[must_use = "nothing runs until `run`"]
pub struct Fuzz<'a> {
    shapes: Shapes,
    plan: Plan,
    threads: NonZero<usize>,
    on_progress: Box<dyn Fn(u64) + Sync + 'a>,
}

type Test<'a> = dyn Fn(&IrWorld, Shape) -> Result + Sync + 'a;

impl<'a> Fuzz<'a> {
    /// 256 cases from seed 0. A failing case is not saved.
    pub fn new(shapes: Shapes) -> Fuzz<'a> {
        Fuzz {
            shapes,
            plan: Plan { name: artifacts::test_name(), cases: 256, seed: 0, saved: None },
            threads: thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN),
            on_progress: Box::new(drop),
        }
    }

    /// How many cases to run.
    pub fn cases(mut self, cases: u64) -> Self {
        self.plan.cases = cases;
        self
    }

    /// Where the cases come from. Give each machine its own.
    pub fn seed(mut self, seed: u64) -> Self {
        self.plan.seed = seed;
        self
    }

    /// How many threads to use.
    pub fn threads(self, threads: NonZero<usize>) -> Self {
        Fuzz { threads, ..self }
    }

    /// Names the files of a failure, and saves failing cases under `target/` by that name.
    pub fn named(mut self, name: &str) -> Self {
        self.plan.name = name.to_owned();
        self.saved_in(artifacts::path(name, "txt"))
    }

    /// Saves failing cases in a file, and runs those first.
    pub fn saved_in(mut self, file: impl Into<PathBuf>) -> Self {
        self.plan.saved = Some(SavedCases::at(file.into()));
        self
    }

    /// Is told, after each case, how many are done.
    pub fn on_progress(self, report: impl Fn(u64) + Sync + 'a) -> Self {
        Fuzz { on_progress: Box::new(report), ..self }
    }

    /// Runs `test` on each case in a fresh world. The error describes the first failure, shrunk.
    pub fn run<R: Outcome<Value = ()>>(
        &self,
        test: impl Fn(&IrWorld, Shape) -> R + Sync,
    ) -> Result {
        self.search(&|world, shape| test(world, shape).into_result())
    }

    /// How often the cases of this run reach each feature.
    pub fn coverage(&self) -> Result<Coverage> {
        self.with_property(&|_, _| Ok(()), |property| {
            let shape = |index| {
                Ok(Arguments(property.tree(&self.plan.case(index))?.current().into_iter())
                    .take::<Shape>())
            };
            (0..self.plan.cases).map(shape).collect()
        })
    }

    fn search(&self, test: &Test) -> Result {
        self.with_property(test, |property| property.start(&self.plan))?;
        let (next, done, first_failure) =
            (AtomicU64::new(0), AtomicU64::new(0), AtomicU64::new(self.plan.cases));
        let work = |property: &Property| {
            loop {
                let index = next.fetch_add(1, Ordering::Relaxed);
                if index >= first_failure.load(Ordering::Relaxed) {
                    return;
                }
                if !property
                    .try_case(&self.plan.case(index))
                    .is_ok_and(|verdict| verdict == Verdict::Passed)
                {
                    first_failure.fetch_min(index, Ordering::Relaxed);
                }
                (self.on_progress)(done.fetch_add(1, Ordering::Relaxed) + 1);
            }
        };
        thread::scope(|scope| {
            for _ in 1..self.threads.get() {
                scope.spawn(|| self.with_property(test, work));
            }
            self.with_property(test, work);
        });
        match first_failure.into_inner() {
            index if index == self.plan.cases => Ok(()),
            index => {
                Err(self.with_property(test, |property| property.explain_new(&self.plan, index)))
            }
        }
    }

    /// A strategy cannot be shared between threads, so each makes its own property.
    fn with_property<T>(&self, test: &Test, then: impl FnOnce(&Property) -> T) -> T {
        let mut body = |world: &IrWorld, mut arguments: Arguments| test(world, arguments.take());
        then(&Property {
            parameters: vec![Parameter::new("shape", self.shapes)],
            verifies: true,
            body: RefCell::new(&mut body),
        })
    }
}
