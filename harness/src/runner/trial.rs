//! One run of a property's body, as a worker does it.

use std::io::{self, Read, Write};

use borsh::{BorshDeserialize, BorshSerialize};

use super::caught::{Stop, quietly};
use super::excerpt;
use super::parameter::{Arguments, Values};
use super::property::Property;
use super::scope::examine;
use crate::case::{self, as_case};
use crate::check::graphviz;
use crate::check::snapshot::IN_PROPERTY;
use crate::error::FailingPath;
use crate::pass::without_reproducers;
use crate::process::{Death, activity, add_options, check_llvm_options};
use crate::{Error, IrWorld, Result};

/// How much a failure must tell. More costs more.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Detail {
    /// Only that it failed.
    Verdict,
    /// Its message and its IR.
    Evidence,
    /// A command that reproduces it, too.
    Reproducer,
}

pub(super) enum Verdict {
    Passed,
    Rejected(String),
    Failed(Evidence),
}

/// What a failing case left in its worker.
#[derive(Default)]
pub(super) struct Evidence {
    pub message: String,
    /// The IR at the failure, unless a crash has taken it.
    pub ir: Option<String>,
    pub picture: Option<String>,
}

/// How a case failed.
pub(super) enum Failure {
    Reported(Evidence),
    Died(Box<Death>),
}

impl Failure {
    pub fn runaway(&self) -> Option<&Death> {
        match self {
            Failure::Died(death) if death.cause.is_runaway() => Some(death),
            _ => None,
        }
    }
}

impl Property<'_> {
    /// `remake` gives the same values again. An error is the harness's own, and no failing case.
    pub fn run(&self, remake: &dyn Fn() -> Values, detail: Detail) -> Result<Verdict> {
        if !self.has_options.replace(true) {
            add_options(&self.settings.llvm_options)?;
        }
        let (world, values) = (IrWorld::new(), remake());
        if detail != Detail::Reproducer {
            without_reproducers(&world);
        }
        activity::hide_backtraces(detail == Detail::Verdict);
        case::begin();
        let outer = IN_PROPERTY.replace(true);
        let body = || self.body.borrow_mut()(&world, Arguments(values.into_iter()));
        let outcome = quietly(|| examine(&world, self.verifies, body));
        IN_PROPERTY.set(outer);
        activity::hide_backtraces(false);
        Ok(match outcome {
            Ok(()) => check_llvm_options().map(|()| Verdict::Passed)?,
            Err(Stop::Rejected(reason)) => Verdict::Rejected(reason),
            Err(_) if detail == Detail::Verdict => Verdict::Failed(Evidence::default()),
            Err(stop) => {
                let message = stop.message();
                check_llvm_options().map_err(|error| Error::new(format!("{error}\n{message}")))?;
                let picture = checked_path(&world, &stop).or_else(|| picture_of(&remake()));
                let ir = excerpt::text_of(&world);
                let ir = world.check_usable().is_ok().then_some(ir);
                Verdict::Failed(Evidence { message, ir, picture })
            }
        })
    }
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

impl BorshSerialize for Evidence {
    fn serialize<W: Write>(&self, writer: &mut W) -> io::Result<()> {
        (&self.message, &self.ir, &self.picture).serialize(writer)
    }
}

impl BorshDeserialize for Evidence {
    fn deserialize_reader<R: Read>(reader: &mut R) -> io::Result<Evidence> {
        let (message, ir, picture) = BorshDeserialize::deserialize_reader(reader)?;
        Ok(Evidence { message, ir, picture })
    }
}
