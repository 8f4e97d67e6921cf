//! Random functions with rich control flow and exceptions, and no undefined behaviour.
//!
//! [`shapes`] generates them. Because a [`Shape`] always terminates, a test can
//! [execute](Shape::execute) it before and after a pass, and compare the two [`Trace`]s. That suits
//! an instrumentation pass or an analysis; for an optimisation, start with
//! [`programs`](crate::program::programs).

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
pub use self::shrink::ShapeTree;
pub use self::strategy::{Shapes, shapes};
pub(crate) use self::trace::take_failing_input;
pub use self::trace::{Event, Execution, Input, Trace};
pub(crate) use crate::random::Random;
