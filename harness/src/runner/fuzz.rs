use std::cell::{Cell, RefCell};
use std::fmt::Debug;
use std::marker::PhantomData;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;
use std::{slice, thread};

use proptest::strategy::{Strategy, ValueTree};

use super::parameter::{Arguments, Parameter};
use super::property::{Plan, Property, Refutation, tree};
use super::saved::SavedCases;
use crate::case::{UsualCase, name_of};
use crate::process::Settings;
use crate::tally::Tally;
use crate::{IrWorld, Outcome, Result, artifacts};

/// A long run of a property, with a worker process on every core.
///
/// With the same seed it runs the same cases as `#[ir_test]`, and finds the same failure with
/// any number of workers.
///
/// ```
/// use ir_harness::prelude::*;
///
/// Fuzz::new(shapes()).cases(50).run(|world, shape| {
///     shape.build(world);
///     world.run("simplifycfg").map(drop)
/// })?;
/// # Ok::<(), Error>(())
/// ```
#[must_use = "nothing runs until `run`"]
pub struct Fuzz<'a, T = UsualCase> {
    parameter: Parameter,
    plan: Plan<'a>,
    settings: Settings,
    values: PhantomData<fn() -> T>,
}

impl<'a, T: Debug + 'static> Fuzz<'a, T> {
    /// 256 cases of any proptest strategy, from seed 0. A failing case is not saved.
    pub fn new(strategy: impl Strategy<Value = T> + 'static) -> Fuzz<'a, T> {
        let plan = Plan {
            name: artifacts::test_name(),
            cases: 256,
            seed: 0,
            saved: None,
            workers: thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN),
            on_progress: Box::new(drop),
        };
        let parameter = Parameter::new(name_of::<T>(), strategy);
        Fuzz { parameter, plan, settings: Settings::default(), values: PhantomData }
    }

    /// How many cases must pass. One that is rejected is replaced.
    pub fn cases(mut self, cases: u64) -> Self {
        self.plan.cases = cases;
        self
    }

    /// Where the cases come from. Give each machine its own.
    pub fn seed(mut self, seed: u64) -> Self {
        self.plan.seed = seed;
        self
    }

    /// How many cases run at a time, each in a worker.
    pub fn threads(mut self, threads: NonZero<usize>) -> Self {
        self.plan.workers = threads;
        self
    }

    /// How long one case may take, as `time_limit` of `#[ir_test]`.
    pub fn time_limit(mut self, limit: Duration) -> Self {
        self.settings.time_limit = Some(limit);
        self
    }

    /// All the limits of the workers, and LLVM's options in them.
    pub fn settings(self, settings: Settings) -> Self {
        Fuzz { settings, ..self }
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

    /// Is told, for each case that passes, how many have. It runs in this process.
    pub fn on_progress(mut self, report: impl Fn(u64) + 'a) -> Self {
        self.plan.on_progress = Box::new(report);
        self
    }

    /// Runs `test` on each case in a fresh world. The error describes the first failure, shrunk.
    ///
    /// `test` runs in workers, so this process does not see what it does to a variable.
    pub fn run<R: Outcome<Value = ()>>(&self, test: impl Fn(&IrWorld, T) -> R + Sync) -> Result {
        self.tally(test).map(drop)
    }

    /// Like [`run`](Fuzz::run), and counts the labels that the cases give themselves.
    ///
    /// ```
    /// use ir_harness::prelude::*;
    /// use ir_harness::runner::label_case;
    ///
    /// let tally = Fuzz::new(shapes()).cases(50).tally(|world, shape| {
    ///     if !world.loops(shape.build(world)).all().is_empty() {
    ///         label_case("has a loop");
    ///     }
    /// })?;
    /// assert!(tally.count("has a loop") > 10);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn tally<R: Outcome<Value = ()>>(
        &self,
        test: impl Fn(&IrWorld, T) -> R + Sync,
    ) -> Result<Tally> {
        let mut body =
            |world: &IrWorld, mut arguments: Arguments| test(world, arguments.take()).into_result();
        let property = Property {
            parameters: vec![self.parameter.clone()],
            verifies: true,
            settings: self.settings.clone(),
            has_options: Cell::new(false),
            body: RefCell::new(&mut body),
        };
        property.check(&self.plan).map_err(Refutation::into_error)
    }

    /// The cases of this run, if none is rejected.
    pub(crate) fn values(&self) -> impl Iterator<Item = Result<T>> {
        (0..self.plan.cases).map(|index| {
            let tree = tree(slice::from_ref(&self.parameter), &self.plan.origin(index))?;
            Ok(Arguments(tree.current().into_iter()).take())
        })
    }
}
