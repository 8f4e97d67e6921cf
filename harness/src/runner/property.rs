use std::cell::RefCell;

use proptest::strategy::{Strategy, ValueTree};
use proptest::test_runner::{TestCaseError, TestError};

use super::caught::{Stop, quietly};
use super::parameter::{Arguments, Parameter, Value, runner};
use super::report::Failure;
use super::saved::{Case, SavedCases};
use super::scope::examine;
use crate::check::snapshot::IN_PROPERTY;
use crate::pass::without_reproducers;
use crate::shape::{Random, take_failing_input};
use crate::{Error, IrWorld, Result};

/// A test with strategies. Each case runs in a fresh world.
pub(super) struct Property<'a> {
    pub parameters: Vec<Parameter>,
    pub verifies: bool,
    pub body: RefCell<&'a mut Body<'a>>,
}

type Body<'a> = dyn FnMut(&IrWorld, Arguments) -> Result + 'a;

/// Which cases to run.
pub(super) struct Plan {
    /// Names the files of a failure.
    pub name: String,
    pub cases: u64,
    pub seed: u64,
    pub saved: Option<SavedCases>,
}

#[derive(PartialEq)]
pub(super) enum Verdict {
    Passed,
    Rejected(String),
    Failed,
}

type Values = Vec<Box<dyn Value>>;

impl Plan {
    pub fn case(&self, index: u64) -> Case {
        Case {
            seed: Random(Random(self.seed).next().wrapping_add(index)).next(),
            shapes: Vec::new(),
        }
    }
}

impl Property<'_> {
    /// Runs the whole plan on this thread.
    pub fn check(&self, plan: &Plan) -> Result {
        const MOST_REJECTS: u64 = 1024;
        self.start(plan)?;
        let (mut passed, mut rejected) = (0, 0);
        while passed < plan.cases {
            match self.try_case(&plan.case(passed + rejected))? {
                Verdict::Passed => passed += 1,
                Verdict::Failed => return Err(self.explain_new(plan, passed + rejected)),
                Verdict::Rejected(_) if rejected < MOST_REJECTS.max(4 * plan.cases) => {
                    rejected += 1
                }
                Verdict::Rejected(reason) => bail!(
                    "only {passed} of {} cases ran, because {rejected} were rejected, the last by {reason}\n\
                     narrow the strategy instead",
                    plan.cases
                ),
            }
        }
        Ok(())
    }

    /// Checks the plan, and tries the saved cases.
    pub fn start(&self, plan: &Plan) -> Result {
        if plan.cases == 0 {
            bail!("a property that runs no case checks nothing\nask for at least one");
        }
        let Some(saved) = &plan.saved else { return Ok(()) };
        for case in saved.read()? {
            // Other parameters come from the seed, unshrunk, and may fail only with the first shape.
            let unshrunk = (case.shapes.len() < self.parameters.len())
                .then(|| Case { seed: case.seed, shapes: Vec::new() });
            for case in [case].into_iter().chain(unshrunk) {
                if self.try_case(&case)? == Verdict::Failed {
                    let replay = format!("it runs first until it is deleted from {saved}");
                    return Err(self.explain(plan, &case, "a saved case fails", |_| replay));
                }
            }
        }
        Ok(())
    }

    pub fn try_case(&self, case: &Case) -> Result<Verdict> {
        Ok(self.verdict(self.tree(case)?.current()))
    }

    pub fn explain_new(&self, plan: &Plan, index: u64) -> Error {
        let heading = format!("case {} of {} from seed {} fails", index + 1, plan.cases, plan.seed);
        self.explain(plan, &plan.case(index), &heading, |shrunk| match &plan.saved {
            Some(saved) => match saved.add(shrunk) {
                Ok(()) => format!("it is saved in {saved}, and runs first from now on"),
                Err(error) => format!("it could not be saved: {error}"),
            },
            None => format!("seed {} finds it again", plan.seed),
        })
    }

    fn explain(
        &self,
        plan: &Plan,
        case: &Case,
        heading: &str,
        replay: impl FnOnce(&Case) -> String,
    ) -> Error {
        let test = |values| match self.verdict(values) {
            Verdict::Failed => Err(TestCaseError::fail("")),
            _ => Ok(()),
        };
        let flaky = || {
            Error::new(format!(
                "{heading}, and passes when it is run again\nthe test depends on more than its case"
            ))
        };
        let Ok(Err(TestError::Fail(_, values))) =
            self.tree(case).map(|tree| runner(0).run_one(tree, test))
        else {
            return flaky();
        };
        let named = || self.parameters.iter().map(|parameter| parameter.name).zip(&values);
        let shapes =
            named().filter_map(|(name, value)| Some((name.to_owned(), value.as_shape()?.clone())));
        let shrunk = Case { seed: case.seed, shapes: shapes.collect() };
        let bindings = named().map(|(name, value)| format!("let {name} = {value:?};")).collect();

        let world = IrWorld::new();
        take_failing_input();
        let Err(stop) = self.run(&world, values) else { return flaky() };
        let shape = shrunk.shapes.first().map(|(_, shape)| shape);
        let failure = Failure {
            name: &plan.name,
            bindings,
            shape,
            input: take_failing_input(),
            world: &world,
            stop,
        };
        Error::new(format!("{heading}: {}\nto replay: {}", failure.describe(), replay(&shrunk)))
    }

    pub fn tree(&self, case: &Case) -> Result<impl ValueTree<Value = Values> + use<>> {
        let mut seeds = Random(case.seed);
        let strategy = |parameter: &Parameter| {
            let seed = seeds.next();
            match case
                .shapes
                .iter()
                .find(|(name, _)| name == parameter.name)
                .or(case.shapes.first().filter(|_| self.parameters.len() == 1))
            {
                Some((_, shape)) => parameter.fixed(shape.clone()),
                None => parameter.seeded(seed),
            }
        };
        let strategies: Vec<_> = self.parameters.iter().map(strategy).collect();
        strategies
            .new_tree(&mut runner(0))
            .map_err(|reason| Error::new(format!("a strategy made no value: {reason}")))
    }

    fn verdict(&self, values: Values) -> Verdict {
        let world = IrWorld::new();
        without_reproducers(&world);
        match self.run(&world, values) {
            Ok(()) => Verdict::Passed,
            Err(Stop::Rejected(reason)) => Verdict::Rejected(reason),
            Err(_) => Verdict::Failed,
        }
    }

    fn run(&self, world: &IrWorld, values: Values) -> Result<(), Stop> {
        let outer = IN_PROPERTY.replace(true);
        let outcome = quietly(|| {
            examine(world, self.verifies, || {
                self.body.borrow_mut()(world, Arguments(values.into_iter()))
            })
        });
        IN_PROPERTY.set(outer);
        outcome
    }
}
