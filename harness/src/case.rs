//! The kinds of value that a failing case stores whole, and shows as IR.
//!
//! The runner takes any value of any strategy. For a type that is listed here it does more.

use std::any::{Any, TypeId};
use std::fmt::Debug;

use crate::check::graphviz;
use crate::shape::{Shape, take_failing_input};
use crate::{IrWorld, Result};

/// What [`Fuzz`](crate::runner::Fuzz) takes when its type is written with no argument.
pub type UsualCase = Shape;

/// A value of any strategy.
pub(crate) trait Value: Any + Debug {}

impl<T: Any + Debug> Value for T {}

pub(crate) trait Case: Value {
    /// Starts its line among the saved cases.
    fn word(&self) -> &'static str;

    /// One line, which [`restore`] reads in every later release.
    fn stored(&self) -> String;

    /// Puts its IR in an empty world.
    fn build_in(&self, world: &IrWorld) -> Result;

    /// A Graphviz picture of what it has just built. That marks the path of an execution that
    /// has failed on this thread.
    fn picture(&self, world: &IrWorld) -> Option<String>;

    /// The same value, for another run.
    fn copy(&self) -> Box<dyn Case>;
}

pub(crate) fn as_case(value: &dyn Value) -> Option<&dyn Case> {
    (value as &dyn Any).downcast_ref::<Shape>().map(|shape| shape as &dyn Case)
}

/// What to call a value that has no parameter's name.
pub(crate) fn name_of<T: 'static>() -> &'static str {
    if TypeId::of::<T>() == TypeId::of::<Shape>() { "shape" } else { "value" }
}

/// Nothing if no kind has that word.
pub(crate) fn restore(word: &str, text: &str) -> Option<Result<Box<dyn Case>>> {
    (word == "shape").then(|| Ok(Box::new(text.parse::<Shape>()?) as Box<dyn Case>))
}

/// Forgets what an earlier case has left on this thread.
pub(crate) fn begin() {
    take_failing_input();
}

impl Case for Shape {
    fn word(&self) -> &'static str {
        "shape"
    }

    fn stored(&self) -> String {
        self.to_string()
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
