use std::cell::RefCell;
use std::panic::resume_unwind;
use std::path::Path;
use std::time::Duration;

use proptest::test_runner::{Config, RngSeed};

use super::caught::{Stop, catch};
use super::parameter::{Arguments, Parameter};
use super::property::{Plan, Property};
use super::saved::SavedCases;
use super::scope::examine;
use super::{excerpt, isolated};
use crate::{IrWorld, Result, artifacts};

/// The options of one `#[ir_test]`.
pub struct Test<'a> {
    /// The folder of the user's crate.
    pub crate_folder: &'a str,
    /// The name of the crate, or of the test target, that the test is in.
    pub crate_name: &'a str,
    /// Whether the module is verified at the end.
    pub verify: bool,
    /// Whether the test has a process of its own.
    pub isolated: bool,
    /// LLVM's options in that process.
    pub llvm_options: &'a [&'a str],
    /// How long that process may take.
    pub time_limit: Duration,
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
        isolated: false,
        llvm_options: &[],
        time_limit: Duration::from_secs(60),
        cases: None,
        seed: 0,
        save: true,
    };

    /// Runs a test that has no strategy.
    #[track_caller]
    pub fn once(&self, body: Box<dyn FnOnce(&IrWorld) -> Result + '_>) {
        self.conclude(Box::new(|| {
            let world = IrWorld::new();
            examine(&world, self.verify, || body(&world)).inspect_err(|stop| {
                eprintln!("{}\n", excerpt::beside_failure(&world, &stop.message()));
            })
        }));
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
            name,
        };
        let property = Property { parameters, verifies: self.verify, body: RefCell::new(body) };
        self.conclude(Box::new(|| catch(|| property.check(&plan))));
    }

    /// A failure is always a panic, so that `#[should_panic]` works whatever the body returns.
    #[track_caller]
    fn conclude(&self, run: Box<dyn FnOnce() -> Result<(), Stop> + '_>) {
        match if self.isolated { isolated::run(self, run) } else { run() } {
            Ok(()) => {}
            Err(Stop::Panicked { payload, .. }) => resume_unwind(payload),
            Err(stop) => panic!("{}", stop.message()),
        }
    }
}
