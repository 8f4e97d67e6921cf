//! The one loop of `#[ir_test]` and `Fuzz`: saved cases, then new ones, and then the report.

use std::cell::{Cell, RefCell};
use std::num::NonZero;
use std::rc::Rc;
use std::time::Duration;

use proptest::strategy::{Strategy, ValueTree};

use super::campaign::Campaign;
use super::caught::install_panic_hook;
use super::findings::Occasion;
use super::parameter::{Arguments, Parameter, Seeded, Values, runner};
use super::reduced::Reduced;
use super::report::Report;
use super::saved::{Origin, SavedCases};
use super::search::Search;
use super::shrink::Shrunk;
use super::trial::Detail;
use crate::case::{Case, as_case};
use crate::process::Settings;
use crate::program::{Breeder, Program};
use crate::random::Random;
use crate::tally::Tally;
use crate::{Error, IrWorld, Result, artifacts};

/// A test with strategies. Each case runs in a fresh world, in a worker.
pub(super) struct Property<'a> {
    pub parameters: Vec<Parameter>,
    pub verifies: bool,
    pub settings: Settings,
    /// Whether this process has set LLVM's options.
    pub has_options: Cell<bool>,
    /// Whether it has seen a pass change a case.
    pub has_seen_a_change: Cell<bool>,
    pub body: RefCell<&'a mut Body<'a>>,
}

pub(super) type Body<'a> = dyn FnMut(&IrWorld, Arguments) -> Result + 'a;

/// Which cases to run.
pub(super) struct Plan<'a> {
    /// Names the files of a failure.
    pub name: String,
    pub cases: u64,
    pub seed: u64,
    pub saved: Option<SavedCases>,
    pub workers: NonZero<usize>,
    /// After which no further case starts.
    pub duration: Option<Duration>,
    pub keeps_going: bool,
    /// What the test reads besides its cases, if an interrupted run is to go on.
    pub resumes_with: Option<String>,
    /// Is told of each new case.
    pub on_progress: Box<dyn Fn(&Tally) + 'a>,
    /// Makes the file of a failing program, which then reproduces the failure.
    pub program_file: Option<ProgramFile<'a>>,
}

type ProgramFile<'a> = Box<dyn Fn(&Reduced) -> String + 'a>;

/// Why a property did not pass.
pub(super) enum Refutation {
    /// A case fails.
    Failed(Error),
    /// A case was stopped at a limit, or the harness could not run the cases.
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
    /// 256 cases from seed 0, on one worker.
    pub fn new(name: String) -> Self {
        Plan {
            name,
            cases: 256,
            seed: 0,
            saved: None,
            workers: NonZero::<usize>::MIN,
            duration: None,
            keeps_going: false,
            resumes_with: None,
            on_progress: Box::new(|_| {}),
            program_file: None,
        }
    }

    /// Of the run of a shrunk case that is reported.
    pub fn final_detail(&self) -> Detail {
        if self.program_file.is_some() { Detail::Evidence } else { Detail::Reproducer }
    }

    pub fn origin(&self, index: u64) -> Origin {
        Origin::seed(Random(Random(self.seed).next().wrapping_add(index)).next())
    }
}

impl<'a> Property<'a> {
    pub fn new(
        parameters: Vec<Parameter>,
        verifies: bool,
        settings: Settings,
        body: &'a mut Body<'a>,
    ) -> Property<'a> {
        let (has_options, has_seen_a_change, body) =
            (Cell::new(false), Cell::new(false), RefCell::new(body));
        Property { parameters, verifies, settings, has_options, has_seen_a_change, body }
    }

    pub fn takes_a_program(&self) -> bool {
        self.parameters.iter().any(Parameter::is::<Program>)
    }

    /// The search chooses the first program of a case, if it knows that one's strategy.
    pub fn breeder(&self) -> Option<&Breeder> {
        self.parameters.iter().find(|parameter| parameter.is::<Program>())?.breeder.as_ref()
    }

    pub fn check(&self, plan: &Plan) -> Result<Tally, Refutation> {
        if plan.cases == 0 {
            return Err(Refutation::Vacuous(Error::new(
                "a property that runs no case checks nothing\nask for at least one",
            )));
        }
        install_panic_hook();
        let saved = self.saved_cases(plan).map_err(Refutation::Vacuous)?;
        let mut campaign = Campaign::new(self, plan, &saved);
        let search = Search {
            first: campaign.first(),
            origin: &|index| match index.checked_sub(saved.len() as u64) {
                Some(case) => plan.origin(case),
                None => saved[index as usize].clone(),
            },
            // A crash may come again and again, and the symbolizer is slow.
            detail: if plan.keeps_going { Detail::Message } else { Detail::Evidence },
            workers: plan.workers,
        };
        self.search(search, &mut campaign)?;
        campaign.conclude()
    }

    fn saved_cases(&self, plan: &Plan) -> Result<Vec<Origin>> {
        let Some(saved) = &plan.saved else { return Ok(Vec::new()) };
        let mut cases = Vec::new();
        for mut case in saved.read()? {
            for (name, value) in &mut case.stored {
                // A property that took shapes may take programs by now.
                if self.parameter_for(name, &**value).is_none() && self.takes_a_program() {
                    *value = Rc::new(value.to_program()?);
                }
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

    /// Saves a failing case, writes its files under `name`, and describes it.
    pub fn explain(&self, plan: &Plan, name: &str, occasion: &Occasion, shrunk: &Shrunk) -> String {
        let &Occasion { origin, case, .. } = occasion;
        let message = shrunk.failure.message();
        let stored = self.parameters.iter().zip(&shrunk.values).filter_map(|(parameter, value)| {
            Some((parameter.name.to_owned(), as_case(&**value)?.copy().into()))
        });
        let to_save = Origin { stored: stored.collect(), ..Origin::seed(origin.seed) };
        let reduced = Reduced::of(shrunk, message.clone(), &self.settings).map(|reduced| {
            let file = plan.saved.as_ref().map(|saved| saved.file_of(reduced.program()));
            let mut folder = file.unwrap_or_else(|| artifacts::path(name, "ll"));
            folder.pop();
            reduced.in_folder(folder)
        });
        let text = reduced.as_ref().map(|reduced| match &plan.program_file {
            Some(program_file) => program_file(reduced),
            None => reduced.with_message(),
        });
        let saving = plan.saved.as_ref().map(|saved| match case {
            Some(_) => (saved, saved.add(&to_save, text.as_deref())),
            None => (saved, Ok(())),
        });
        let replay = match &saving {
            Some((saved, _)) if case.is_none() => {
                format!("it runs first until it is deleted from {saved}")
            }
            Some((saved, Ok(()))) => format!("it is saved in {saved}, and runs first from now on"),
            Some((saved, Err(error))) => format!("it could not be saved in {saved}: {error}"),
            None => format!("seed {} finds it again", plan.seed),
        };
        let program_file = reduced.zip(text).map(|(reduced, text)| {
            let saved = saving
                .map(|(saved, _)| saved.file_of(reduced.program()))
                .filter(|file| file.exists());
            saved.map_or_else(
                || artifacts::write(name, "ll", &text),
                |file| file.display().to_string(),
            )
        });
        let heading = match case {
            None => "a saved case fails".to_owned(),
            Some(case) if plan.cases == u64::MAX => {
                format!("case {} from seed {} fails", case + 1, plan.seed)
            }
            Some(case) => {
                format!("case {} of {} from seed {} fails", case + 1, plan.cases, plan.seed)
            }
        };
        let report = Report {
            name,
            parameters: &self.parameters,
            shrunk,
            message: &message,
            program_file,
            is_test: plan.program_file.is_some(),
        };
        format!("{heading}: {}\nto replay: {replay}", report.describe())
    }
}

pub(super) fn tree(
    parameters: &[Parameter],
    origin: &Origin,
) -> Result<impl ValueTree<Value = Values> + use<>> {
    let (mut seeds, mut recipe) = (Random(origin.seed), Some(&origin.recipe));
    let strategy = |parameter: &Parameter| {
        let (seed, recipe) = (seeds.next(), recipe.take_if(|_| parameter.is::<Program>()));
        let stored = origin.stored.iter().find(|(name, _)| name == parameter.name);
        Ok(match (stored, parameter.breeder.as_ref().zip(recipe)) {
            (Some((_, value)), _) => Seeded::fixed(value.clone()),
            (None, Some((breeder, recipe))) => Seeded::reducible(breeder.make(recipe, seed)?),
            (None, None) => parameter.seeded(seed),
        })
    };
    let strategies: Vec<Seeded> = parameters.iter().map(strategy).collect::<Result<_>>()?;
    strategies
        .new_tree(&mut runner(0))
        .map_err(|reason| Error::new(format!("a strategy made no value: {reason}")))
}
