//! Reducing a program on which a test fails in any way.

use std::cell::RefCell;
use std::path::PathBuf;
use std::time::Duration;

use super::caught::install_panic_hook;
use super::parameter::{Arguments, Parameter, Values};
use super::property::{Body, Property};
use super::saved::Origin;
use super::shrink::{Shrunk, attempt};
use super::symptom::{Symptom, function_in};
use super::trial::{Detail, Failure};
use crate::case::as_program;
use crate::process::{Limits, Pool, Settings, decode, encode};
use crate::program::{Program, Reducible, cut_pipeline};
use crate::{Error, IrWorld, Outcome, Result, tally};

/// The smallest program that was found on which a test fails in the same way.
pub struct Reduced {
    pub(super) program: Program,
    pub(super) message: String,
    pub(super) symptom: Symptom,
    pub(super) settings: Settings,
    /// Those under which a hang is still told.
    pub(super) limits: Limits,
    /// Where its regression test will be.
    pub(super) folder: PathBuf,
}

impl Program {
    /// Reduces the program while `test` fails in the same way: with the same error, panic, crash or
    /// hang. The test gets a world that holds the program, and runs in a worker.
    ///
    /// It is an error if the test does not fail on this program.
    ///
    /// ```
    /// use ir_harness::prelude::*;
    ///
    /// let divides = |program: &Program| program.text().contains(" = sdiv ");
    /// let large = (0..).map(|seed| programs().sample(seed)).find(divides).unwrap();
    /// let reduced = large.reduce(|world| {
    ///     let crashes = function_pass(|f| assert!(f.with_opcode("sdiv").is_empty()));
    ///     world.run(crashes).map(drop)
    /// })?;
    /// assert!(reduced.program().text().lines().count() <= 4);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn reduce<R: Outcome<Value = ()>>(&self, test: impl Fn(&IrWorld) -> R) -> Result<Reduced> {
        self.reduce_with(&Settings::default(), test)
    }

    /// Like [`reduce`](Program::reduce), with the limits of the workers and LLVM's options in them.
    pub fn reduce_with<R: Outcome<Value = ()>>(
        &self,
        settings: &Settings,
        test: impl Fn(&IrWorld) -> R,
    ) -> Result<Reduced> {
        reduce(self, settings, &mut |world, mut arguments| {
            let built = arguments.take::<Program>().build(world);
            built.map_err(|error| Error::undecided(error.to_string()))?;
            tally::unwatched(|| test(world)).into_result()
        })
    }
}

fn reduce<'a>(program: &Program, settings: &Settings, body: &'a mut Body<'a>) -> Result<Reduced> {
    install_panic_hook();
    let mut property = Property::new(Vec::new(), true, settings.clone(), body);
    let (start, first) = property.narrow(program)?;
    property.parameters.push(Parameter::new("program", Reducible(start)));
    let shrunk = property.shrink(&Origin::seed(0), first, Duration::ZERO, Detail::Evidence)?;
    if !shrunk.repeats {
        return Err(Error::undecided(format!(
            "the failure does not repeat, so it cannot be reduced: {}",
            shrunk.failure.message()
        )));
    }
    Ok(Reduced::of(&shrunk, shrunk.failure.message(), settings).expect("the value is a program"))
}

impl Property<'_> {
    /// The failure of a program, in as few of its functions as have it.
    fn narrow(&self, program: &Program) -> Result<(Program, Failure)> {
        let answer = |request: &[u8]| {
            let part = decode::<Option<Program>>(request).unwrap_or_else(|| program.clone());
            encode(&self.run(&|| vec![Box::new(part.clone())], Detail::Message))
        };
        let mut pool = Pool::new(Limits::of(&self.settings), Box::new(answer));
        let first = match attempt(&mut pool, &None::<Program>)? {
            Err(failure) => failure,
            Ok(outcome) => match outcome.undecided {
                Some(reason) => return program.checked().and(Err(Error::undecided(reason))),
                None => bail!("nothing fails on this program, so there is no failure to reduce"),
            },
        };
        pool.is_quiet = true;
        let (message, symptom, mut last) = (first.message(), first.symptom(), None);
        let part = program.with_fewest_functions(function_in(&message), &mut |part| {
            let values = || -> Values { vec![Box::new(part.clone())] };
            pool.limits = self.limits_for_shrinking(&first, Duration::ZERO, &values);
            let failure = attempt(&mut pool, &Some(part)).ok().and_then(Result::err);
            let failure = failure.filter(|it| it.symptom().stems_from(&symptom));
            failure.map(|failure| last = Some(failure)).is_some()
        });
        part.zip(last).map_or_else(|| Ok((program.checked()?, first)), Ok)
    }
}

impl Reduced {
    pub(super) fn of(shrunk: &Shrunk, message: String, settings: &Settings) -> Option<Reduced> {
        let program = shrunk.values.iter().find_map(|value| as_program(&**value))?.clone();
        let (symptom, settings) = (shrunk.symptom.clone(), settings.clone());
        Some(Reduced {
            program,
            message,
            symptom,
            settings,
            limits: shrunk.limits,
            folder: PathBuf::new(),
        })
    }

    /// The program.
    pub fn program(&self) -> &Program {
        &self.program
    }

    /// How the test fails on it.
    pub fn message(&self) -> &str {
        &self.message
    }

    /// The fewest of a pipeline's passes with which the program still fails in that way. A name
    /// such as `default<O2>` is spelt out first.
    ///
    /// `test` gets a world that holds the program, and the pipeline to try.
    pub fn cut_pipeline<R: Outcome<Value = ()>>(
        &self,
        pipeline: &str,
        test: impl Fn(&IrWorld, &str) -> R,
    ) -> String {
        let candidate = RefCell::new(String::new());
        let mut body = |world: &IrWorld, _: Arguments| {
            self.program.build(world)?;
            test(world, &candidate.borrow()).into_result()
        };
        let property = Property::new(Vec::new(), true, self.settings.clone(), &mut body);
        let answer = |request: &[u8]| {
            candidate.replace(decode(request));
            encode(&property.run(&Vec::new, Detail::Message))
        };
        let mut pool = Pool::new(self.limits, Box::new(answer));
        pool.is_quiet = true;
        cut_pipeline(
            pipeline,
            &mut |text| matches!(attempt(&mut pool, &text), Ok(Err(failure)) if failure.symptom().stems_from(&self.symptom)),
        )
    }
}
