//! The kinds of value that a failing case stores whole, and shows as IR.
//!
//! The runner takes any value of any strategy. For a type that is listed here it does more.

use std::any::{Any, TypeId};
use std::fmt::{Debug, Display};
use std::path::Path;

use crate::check::graphviz;
use crate::program::Program;
use crate::shape::{Shape, take_failing_input};
use crate::{IrWorld, Result};

/// What [`Fuzz`](crate::runner::Fuzz) takes when its type is written with no argument.
pub type UsualCase = Shape;

/// A value of any strategy.
pub(crate) trait Value: Any + Debug {}

impl<T: Any + Debug> Value for T {}

/// It displays as the text that is stored, which [`restore`] reads in every later release.
pub(crate) trait Case: Value + Display {
    /// Starts its line among the saved cases.
    fn word(&self) -> &'static str;

    /// Puts its IR in an empty world.
    fn build_in(&self, world: &IrWorld) -> Result;

    /// A Graphviz picture of what it has just built. That marks the path of an execution that
    /// has failed on this thread.
    fn picture(&self, world: &IrWorld) -> Option<String>;

    /// The same value, for another run.
    fn copy(&self) -> Box<dyn Case>;

    fn to_program(&self) -> Result<Program> {
        let world = IrWorld::new();
        self.build_in(&world).map(|()| Program::of_module(world.ir()))
    }
}

pub(crate) fn as_case(value: &dyn Value) -> Option<&dyn Case> {
    let shape = (value as &dyn Any).downcast_ref::<Shape>().map(|shape| shape as &dyn Case);
    shape.or_else(|| as_program(value).map(|program| program as &dyn Case))
}

pub(crate) fn as_program(value: &dyn Value) -> Option<&Program> {
    (value as &dyn Any).downcast_ref()
}

/// What to call a value that has no parameter's name.
pub(crate) fn name_of<T: 'static>() -> &'static str {
    let names = [(TypeId::of::<Shape>(), "shape"), (TypeId::of::<Program>(), "program")];
    names.into_iter().find(|(id, _)| *id == TypeId::of::<T>()).map_or("value", |(_, name)| name)
}

/// Nothing if no kind has that word. A program is in a file, which `text` names from `folder`.
pub(crate) fn restore(word: &str, text: &str, folder: &Path) -> Option<Result<Box<dyn Case>>> {
    match word {
        "shape" => Some(text.parse::<Shape>().map(|shape| shape.copy())),
        "program" => Some(Program::load(folder.join(text)).map(|program| program.copy())),
        _ => None,
    }
}

/// Forgets what an earlier case has left on this thread.
pub(crate) fn begin() {
    take_failing_input();
}

impl Case for Shape {
    fn word(&self) -> &'static str {
        "shape"
    }

    fn build_in(&self, world: &IrWorld) -> Result {
        self.build(world);
        Ok(())
    }

    fn picture(&self, world: &IrWorld) -> Option<String> {
        let path = take_failing_input().and_then(|input| self.path(&input).ok());
        Some(graphviz(world.definition_of(&"shape").ok()?, &path.unwrap_or_default()))
    }

    fn copy(&self) -> Box<dyn Case> {
        Box::new(self.clone())
    }
}

impl Case for Program {
    fn word(&self) -> &'static str {
        "program"
    }

    fn build_in(&self, world: &IrWorld) -> Result {
        self.build(world)
    }

    fn picture(&self, _: &IrWorld) -> Option<String> {
        None
    }

    fn copy(&self) -> Box<dyn Case> {
        Box::new(self.clone())
    }
}
