//! Whether a pass is right, with no expected output written down.
//!
//! [`IrWorld::check_pass`](crate::IrWorld::check_pass) is the way in.

mod analyses;
mod audit;
mod blame;
mod examination;
mod exports;
mod pass_check;
mod promise;
mod refine;
mod replay;
mod report;
mod rerun;
mod rewrite;
mod subject;
mod synthetic;
mod variables;

pub use self::analyses::Claims;
pub use self::pass_check::PassCheck;
pub use self::promise::Promise;
pub use self::refine::{Comparison, Evidence, Refinement, Verdict};
pub use self::report::{Checked, Report};
pub(crate) use self::rewrite::Rewrite;
