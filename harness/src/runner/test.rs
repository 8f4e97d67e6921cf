use std::cell::RefCell;
use std::panic::resume_unwind;
use std::path::Path;
use std::time::Duration;

use proptest::test_runner::{Config, RngSeed};

use super::caught::{Stop, TestResult};
use super::excerpt;
use super::parameter::{Arguments, Parameter};
use super::property::{Plan, Property, Refutation};
use super::saved::SavedCases;
use super::scope::examine;
use crate::process::{
    Ending, Settings, activity, add_options, check_llvm_options, run_test, with_unset_options,
};
use crate::{Error, IrWorld, Result, artifacts, llvm};

/// What `#[should_panic]` asks of a test.
#[derive(Clone, Copy, PartialEq)]
pub enum ExpectedPanic {
    /// The test does not have the attribute.
    None,
    /// It has, with no text.
    Any,
    /// It has, with a text to look for.
    Named,
}

/// Runs a test function, with its fixtures, in a worker. `path` starts with the crate's name.
#[track_caller]
pub fn launch(path: &str, test: fn(), expected: ExpectedPanic) {
    let name = path.split_once("::").map_or(path, |(_, name)| name);
    let ending = match run_test(name, test, warm_up) {
        Ending::Panicked(message)
            if expected == ExpectedPanic::Any && is_rstest_time_out(&message) =>
        {
            Ending::Unfinished(message)
        }
        ending => ending,
    };
    match (ending, expected) {
        (Ending::Passed, _) => {}
        (Ending::Panicked(message), _) => resume_unwind(Box::new(message)),
        // Not to panic is the only way for such a test to fail.
        (Ending::Unfinished(message), ExpectedPanic::Any | ExpectedPanic::Named)
        | (Ending::Vacuous(message), ExpectedPanic::Any) => {
            eprintln!("{message}\nthat is not the panic which `#[should_panic]` asks for")
        }
        (Ending::Died(message) | Ending::Unfinished(message) | Ending::Vacuous(message), _) => {
            panic!("{message}")
        }
    }
}

/// rstest's `#[timeout]` ends a test with an ordinary panic.
fn is_rstest_time_out(message: &str) -> bool {
    message.starts_with("Timeout ") && message.ends_with("s expired")
}

thread_local! {
    /// The first line of the error, if this test has run a `Fuzz` that could not finish.
    static UNFINISHED_RUN: RefCell<Option<String>> = const { RefCell::new(None) };
}

/// A test may expect such an error. But if the test fails with it, that is no expected panic.
pub(super) fn note_refutation(refutation: &Refutation) {
    if let Refutation::Unfinished(error) = refutation {
        UNFINISHED_RUN.set(error.to_string().lines().next().map(str::to_owned));
    }
}

fn is_of_unfinished_run(stop: &Stop) -> bool {
    UNFINISHED_RUN.take().is_some_and(|line| stop.message().contains(&line))
}

/// Binds the symbols and builds the tables that most tests need, for all workers to inherit.
fn warm_up() {
    llvm::initialize_targets();
    let world = IrWorld::new();
    let warmed = world.parse("define i8 @f(i8 %x) {\n  %y = add i8 %x, 0\n  ret i8 %y\n}");
    warmed.and_then(|()| world.run("instsimplify")).expect("LLVM runs its own pass");
}

/// The options of one `#[ir_test]`.
pub struct Test<'a> {
    /// The folder of the user's crate.
    pub crate_folder: &'a str,
    /// The name of the crate, or of the test target, that the test is in.
    pub crate_name: &'a str,
    /// Whether the module is verified at the end.
    pub verify: bool,
    /// LLVM's options in the test's process.
    pub llvm_options: &'a [&'a str],
    /// How long the test, or each case of a property, may take.
    pub time_limit: Option<Duration>,
    /// How many bytes it may take.
    pub memory_limit: Option<u64>,
    /// How many cases a property runs.
    pub cases: Option<u64>,
    /// Where those cases come from.
    pub seed: u64,
    /// Whether a failing case is saved.
    pub save: bool,
}

impl Test<'_> {
    /// What the attribute means with no options.
    pub const DEFAULT: Test<'static> = Test {
        crate_folder: "",
        crate_name: "",
        verify: true,
        llvm_options: &[],
        time_limit: None,
        memory_limit: None,
        cases: None,
        seed: 0,
        save: true,
    };

    /// Runs a test that takes nothing but the world.
    #[track_caller]
    pub fn run<R: TestResult>(&self, body: fn(&IrWorld) -> R) {
        self.once(Box::new(|world| body(world).into_result()));
    }

    /// Runs a test that has no strategy.
    ///
    /// A failure is always a panic, so that `#[should_panic]` works whatever the body returns.
    #[track_caller]
    pub fn once(&self, body: Box<dyn FnOnce(&IrWorld) -> Result + '_>) {
        let settings = self.settings();
        activity::ask_for_limits(&settings);
        add_options(&settings.llvm_options).unwrap_or_else(|error| end(Ending::Unfinished, error));
        let world = IrWorld::new();
        let outcome = examine(&world, self.verify, || body(&world)).inspect_err(|stop| {
            eprintln!("{}\n", excerpt::beside_failure(&world, &stop.message()));
        });
        drop(world);
        if let Err(error) = check_llvm_options() {
            let error = outcome
                .map_or_else(|stop| with_unset_options(&stop.message()), |()| error.to_string());
            end(Ending::Unfinished, Error::new(error));
        }
        match outcome {
            Ok(()) => {}
            Err(stop) if is_of_unfinished_run(&stop) => {
                end(Ending::Unfinished, Error::new(stop.message()))
            }
            Err(Stop::Panicked { payload, .. }) => resume_unwind(payload),
            Err(stop @ Stop::Rejected(_)) => end(Ending::Vacuous, Error::new(stop.message())),
            Err(stop) => panic!("{}", stop.message()),
        }
    }

    /// Runs a test on many cases.
    #[track_caller]
    pub fn property(
        &self,
        parameters: Vec<Parameter>,
        body: &mut dyn FnMut(&IrWorld, Arguments) -> Result,
    ) {
        let from_environment = Config::default();
        let cases = self.cases.filter(|_| std::env::var_os("PROPTEST_CASES").is_none());
        let name = artifacts::test_name();
        let file = Path::new(self.crate_folder)
            .join("ir-harness-cases")
            .join(self.crate_name)
            .join(artifacts::file_name(&name) + ".txt");
        let plan = Plan {
            cases: cases.unwrap_or(from_environment.cases.into()),
            seed: match from_environment.rng_seed {
                RngSeed::Fixed(seed) => seed,
                RngSeed::Random => self.seed,
            },
            saved: self.save.then(|| SavedCases::at(file)),
            // One worker, as the other cores run other tests.
            ..Plan::new(name)
        };
        let property = Property::new(parameters, self.verify, self.settings(), body);
        match property.check(&plan) {
            Ok(tally) if property.takes_a_program() => eprintln!("{tally}"),
            Ok(_) => {}
            Err(Refutation::Failed(error)) => panic!("{error}"),
            Err(Refutation::Unfinished(error)) => end(Ending::Unfinished, error),
            Err(Refutation::Vacuous(error)) => end(Ending::Vacuous, error),
        }
    }

    fn settings(&self) -> Settings {
        Settings {
            time_limit: self.time_limit,
            pass_time_limit: None,
            memory_limit: self.memory_limit,
            llvm_options: self.llvm_options.iter().map(|option| option.to_string()).collect(),
        }
    }
}

/// Unwinds to [`launch`].
fn end(ending: fn(String) -> Ending, error: Error) -> ! {
    resume_unwind(Box::new(ending(error.to_string())))
}
