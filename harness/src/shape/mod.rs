//! Control-flow shapes: random functions that are valid by construction, and shrink.

mod build;
mod execute;
mod feature;
mod generate;
mod interpreted;
mod memory;
mod native;
#[expect(clippy::module_inception, reason = "one noun a file")]
mod shape;
mod shrink;
mod statement;
mod strategy;
mod survey;
mod text;
mod trace;

pub use self::feature::{Coverage, Feature};
pub use self::shape::Shape;
pub use self::strategy::{Shapes, shapes};
pub(crate) use self::trace::take_failing_input;
pub use self::trace::{Event, Execution, Input, Trace};
pub(crate) use crate::random::Random;
