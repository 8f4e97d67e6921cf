//! Finding out whether a pass or an analysis is correct, with no expected output written down.
//!
//! | To check | Use |
//! |---|---|
//! | A pass, on the world's module | [`IrWorld::check_pass`], or [`PassCheck`] for options |
//! | That one function or module may replace another | [`Refinement`] |
//! | The answers of an analysis, against execution | [`IrWorld::check_analyses`], [`IrWorld::claims`] |
//!
//! Each of them interprets the code on many inputs but not on all, so success is not a proof. A check
//! that can judge nothing fails, with an error of the kind [`Undecided`](crate::ErrorKind::Undecided).
//!
//! [`IrWorld::check_pass`]: crate::IrWorld::check_pass
//! [`IrWorld::check_analyses`]: crate::IrWorld::check_analyses
//! [`IrWorld::claims`]: crate::IrWorld::claims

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
