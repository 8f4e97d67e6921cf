//! Running a test on many generated cases.
//!
//! A parameter of an `#[ir_test]` that has a `#[strategy]` runs a few hundred cases in one process.
//! [`Fuzz`] runs the same on every core, for as long as you like.

mod campaign;
mod caught;
mod excerpt;
mod findings;
mod fuzz;
mod parameter;
mod progress;
mod property;
mod reduced;
mod regression;
mod report;
mod saved;
mod scope;
mod search;
mod shrink;
mod symptom;
mod test;
mod trial;

pub use self::fuzz::Fuzz;
pub use self::reduced::Reduced;
pub use crate::tally::{Tally, label_case};

/// What `#[ir_test]` expands to.
#[doc(hidden)]
pub mod support {
    pub use ir_harness_macros::launched_test as test;

    pub use super::caught::{TestResult, stop_unless};
    pub use super::parameter::{Arguments, Parameter};
    pub use super::test::{ExpectedPanic, Test, launch};
}
