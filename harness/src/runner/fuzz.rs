use std::cell::Cell;
use std::fmt::Debug;
use std::marker::PhantomData;
use std::num::NonZero;
use std::path::PathBuf;
use std::time::Duration;
use std::{slice, thread};

use proptest::strategy::{Strategy, ValueTree};

use super::parameter::{Arguments, Parameter};
use super::property::{Plan, Property, Refutation, tree};
use super::reduced::Reduced;
use super::saved::SavedCases;
use super::test::note_refutation;
use crate::case::{UsualCase, name_of};
use crate::process::Settings;
use crate::process::activity::LentLimits;
use crate::program::Program;
use crate::tally::Tally;
use crate::{IrWorld, Outcome, Result, artifacts, files};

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
        let workers = thread::available_parallelism().unwrap_or(NonZero::<usize>::MIN);
        let plan = Plan { workers, ..Plan::new(artifacts::test_name()) };
        let parameter = Parameter::new(name_of::<T>(), strategy);
        Fuzz { parameter, plan, settings: Settings::default(), values: PhantomData }
    }

    /// How many cases must pass. One that is rejected is replaced.
    pub fn cases(mut self, cases: u64) -> Self {
        self.plan.cases = cases;
        self
    }

    /// Starts cases for this long, however many that is. A later `cases` sets a limit again.
    pub fn duration(mut self, duration: Duration) -> Self {
        (self.plan.duration, self.plan.cases) = (Some(duration), u64::MAX);
        self
    }

    /// Goes on after a failure, and reports the first case of each cause, shrunk.
    pub fn keep_going(mut self) -> Self {
        self.plan.keeps_going = true;
        self
    }

    /// Goes on from where the same run was interrupted, if it was.
    ///
    /// It starts afresh if this program or its corpus has changed, or one of `inputs`: the other
    /// files that the test reads, such as a plugin. `options` are all else that the test depends on.
    pub fn resuming(mut self, inputs: &[PathBuf], options: &str) -> Self {
        let stamps: Vec<String> = inputs.iter().map(|input| files::stamp(input)).collect();
        self.plan.resumes_with = Some(format!("{stamps:?} {options}"));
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
    pub fn on_progress(self, report: impl Fn(u64) + 'a) -> Self {
        let told = Cell::new(0);
        self.on_tally(move |tally| {
            let passed = tally.cases() - tally.failed();
            if told.replace(passed) != passed {
                report(passed);
            }
        })
    }

    /// Like [`on_progress`](Fuzz::on_progress), whose place it takes, with all the counts.
    pub fn on_tally(mut self, report: impl Fn(&Tally) + 'a) -> Self {
        self.plan.on_progress = Box::new(report);
        self
    }

    /// Runs `test` on each case in a fresh world. The error describes the first failure, shrunk.
    ///
    /// `test` runs in workers, so this process does not see what it does to a variable.
    pub fn run<R: Outcome<Value = ()>>(&self, test: impl Fn(&IrWorld, T) -> R) -> Result {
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
    pub fn tally<R: Outcome<Value = ()>>(&self, test: impl Fn(&IrWorld, T) -> R) -> Result<Tally> {
        let mut body =
            |world: &IrWorld, mut arguments: Arguments| test(world, arguments.take()).into_result();
        let mut settings = self.settings.clone();
        let _limits = LentLimits::to(&mut settings);
        let property = Property::new(vec![self.parameter.clone()], true, settings, &mut body);
        property.check(&self.plan).inspect_err(note_refutation).map_err(Refutation::into_error)
    }

    /// The cases of this run, if none is rejected and none is a mutant of an earlier one.
    pub(crate) fn values(&self) -> impl Iterator<Item = Result<T>> {
        (0..self.plan.cases).map(|index| {
            let tree = tree(slice::from_ref(&self.parameter), &self.plan.origin(index))?;
            Ok(Arguments(tree.current().into_iter()).take())
        })
    }
}

impl<'a> Fuzz<'a, Program> {
    /// Makes the text of a failing program's file, such as its
    /// [`regression_test`](Reduced::regression_test). It runs in this process.
    pub fn program_file(mut self, text: impl Fn(&Reduced) -> String + 'a) -> Self {
        self.plan.program_file = Some(Box::new(text));
        self
    }
}
