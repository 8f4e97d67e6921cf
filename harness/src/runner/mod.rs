//! What `#[ir_test]` calls, and the same on every core for a long run.

mod caught;
mod excerpt;
mod fuzz;
mod isolated;
mod parameter;
mod property;
mod report;
mod saved;
mod scope;
mod test;

pub use self::fuzz::Fuzz;

/// What `#[ir_test]` expands to.
#[doc(hidden)]
pub mod support {
    pub use super::caught::{TestResult, stop_unless};
    pub use super::parameter::{Arguments, Parameter};
    pub use super::test::Test;
}
