//! One run of a property's body, as a worker does it.

use super::caught::{Stop, quietly};
use super::excerpt;
use super::parameter::{Arguments, Values};
use super::property::Property;
use super::scope::examine;
use super::symptom::Symptom;
use crate::case::{self, as_case, as_program};
use crate::check::graphviz;
use crate::check::snapshot::IN_PROPERTY;
use crate::error::FailingPath;
use crate::oracle::Rewrite;
use crate::pass::WithoutReproducers;
use crate::process::{
    Death, activity, add_options, check_llvm_options, message_of_fields, with_unset_options,
};
use crate::program::{Lesson, lesson};
use crate::tally::{Notes, begin_notes, take_notes, watch_runs};
use crate::{ErrorKind, IrWorld, Result};

/// How much a failure must tell. More costs more.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    /// Its message, with no backtrace.
    Message,
    /// All of its message, and its IR.
    Evidence,
    /// A command that reproduces it, too.
    Reproducer,
}

/// How a case ended. It passed if it has none of the first three.
#[derive(Default)]
pub(super) struct Outcome {
    pub evidence: Option<Evidence>,
    pub rejected: Option<String>,
    pub undecided: Option<String>,
    pub labels: Vec<String>,
    /// Absent if no pass ran, or none was watched.
    pub is_changed: Option<bool>,
    pub lesson: Option<Lesson>,
    pub nanoseconds: u64,
}

message_of_fields!(Outcome: evidence, rejected, undecided, labels, is_changed, lesson, nanoseconds);

/// What a failing case left in its worker.
#[derive(Default)]
pub(super) struct Evidence {
    pub message: String,
    pub symptom: Symptom,
    /// The IR at the failure, unless a crash has taken it.
    pub ir: Option<String>,
    pub picture: Option<String>,
    /// Whether one of the test's LLVM options was not set.
    pub lacks_option: bool,
    /// Of a lesser fault, which must not keep the search from learning.
    pub lesson: Option<Lesson>,
}

message_of_fields!(Evidence: message, symptom, ir, picture, lacks_option, lesson);

/// How a case failed.
pub(super) enum Failure {
    Reported(Box<Evidence>),
    Died(Box<Death>),
}

impl Outcome {
    pub fn or_failure(mut self) -> Result<Outcome, Failure> {
        self.evidence.take().map_or(Ok(self), |evidence| Err(Failure::Reported(Box::new(evidence))))
    }
}

impl Failure {
    pub fn runaway(&self) -> Option<&Death> {
        match self {
            Failure::Died(death) if death.cause.is_runaway() => Some(death),
            _ => None,
        }
    }

    /// Whether the case did not run as it was meant to, so that this is no expected panic.
    pub fn is_unfinished(&self) -> bool {
        match self {
            Failure::Reported(evidence) => evidence.lacks_option,
            Failure::Died(death) => death.cause.is_runaway(),
        }
    }

    pub fn symptom(&self) -> Symptom {
        match self {
            Failure::Reported(evidence) => evidence.symptom.clone(),
            // Which limit a runaway meets first is chance.
            Failure::Died(death) if death.cause.is_runaway() => {
                Symptom::new(death.subject(), "", None)
            }
            Failure::Died(death) => Symptom::new(&death.headline(), &death.crash_site(), None),
        }
    }

    /// That of a death runs the symbolizer.
    pub fn message(&self) -> String {
        match self {
            Failure::Reported(evidence) => evidence.message.clone(),
            Failure::Died(death) => death.to_error().to_string(),
        }
    }
}

impl Property<'_> {
    /// `remake` gives the same values again. An error is the harness's own, and no failing case.
    pub fn run(&self, remake: &dyn Fn() -> Values, detail: Detail) -> Result<Outcome> {
        if !self.has_options.replace(true) {
            add_options(&self.settings.llvm_options)?;
        }
        let (world, values) = (IrWorld::new(), remake());
        let _no_copies = (detail != Detail::Reproducer).then(WithoutReproducers::begin);
        let program = values.iter().find_map(|value| as_program(&**value)).cloned();
        // Of other cases than programs, it is enough to know that the pass ever changes one.
        begin_notes(program.is_some() || !self.has_seen_a_change.get());
        if program.is_some() {
            watch_runs();
        }
        activity::hide_backtraces(detail == Detail::Message);
        activity::take_crash_site();
        Rewrite::take_last();
        case::begin();
        let outer = IN_PROPERTY.replace(true);
        let body = || self.body.borrow_mut()(&world, Arguments(values.into_iter()));
        let ended = quietly(|| examine(&world, self.verifies, body));
        IN_PROPERTY.set(outer);
        activity::hide_backtraces(false);

        let Notes { labels, is_changed, remarks, .. } = take_notes();
        let mut outcome =
            Outcome { labels: Vec::from_iter(labels), is_changed, ..Outcome::default() };
        let learn = || {
            let is_readable = self.verifies && world.check_usable().is_ok();
            let changed = (is_changed == Some(true) && is_readable).then_some(&world);
            let program = program.filter(|_| self.breeder().is_some());
            program.and_then(|program| lesson(&program, changed, remarks))
        };
        match ended {
            Ok(()) => {
                check_llvm_options()?;
                self.has_seen_a_change.update(|seen| seen || is_changed == Some(true));
                outcome.lesson = learn();
            }
            Err(Stop::Rejected(reason)) => outcome.rejected = Some(reason),
            Err(Stop::Failed(error)) if error.kind() == ErrorKind::Undecided => {
                outcome.undecided = Some(error.to_string())
            }
            Err(stop) => {
                let evidence = evidence(&world, &stop, remake, detail);
                let lesson = evidence.symptom.is_lesser.then(learn).flatten();
                outcome.evidence = Some(Evidence { lesson, ..evidence });
            }
        }
        Ok(outcome)
    }
}

fn evidence(world: &IrWorld, stop: &Stop, remake: &dyn Fn() -> Values, detail: Detail) -> Evidence {
    let message = stop.message();
    let symptom = Symptom::new(&message, &activity::take_crash_site(), Rewrite::take_last());
    if detail == Detail::Message {
        return Evidence { message, symptom, ..Evidence::default() };
    }
    let (message, lacks_option) = (with_unset_options(&message), check_llvm_options().is_err());
    let picture = checked_path(world, stop).or_else(|| picture_of(&remake()));
    let ir = excerpt::text_of(world);
    let ir = world.check_usable().is_ok().then_some(ir);
    Evidence { message, symptom, ir, picture, lacks_option, lesson: None }
}

/// The picture of a path along which a checker has failed.
fn checked_path(world: &IrWorld, stop: &Stop) -> Option<String> {
    let Stop::Failed(error) = stop else { return None };
    let FailingPath { function, blocks } = error.detail()?;
    Some(graphviz(world.definition_of(&function.as_str()).ok()?, blocks))
}

pub(super) fn picture_of(values: &Values) -> Option<String> {
    let (case, world) = (values.iter().find_map(|value| as_case(&**value))?, IrWorld::new());
    case.build_in(&world).ok()?;
    case.picture(&world)
}
