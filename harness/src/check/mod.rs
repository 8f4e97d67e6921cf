//! Asserting what IR looks like: snapshots, FileCheck patterns, and what a pass changed.
//!
//! | To | Use |
//! |---|---|
//! | Compare a whole module or function with a stored copy | [`assert_ir_snapshot!`] |
//! | Match only the lines that matter | [`IrWorld::filecheck`], or [`FileCheck`] for the tool's flags |
//! | See what a pass changes | [`IrWorld::diff`] |
//! | Demand that it changes something, or nothing | [`IrWorld::expect_change`], [`IrWorld::expect_no_change`] |
//!
//! To learn whether the IR is *correct*, see [`oracle`](crate::oracle).
//!
//! [`IrWorld::filecheck`]: crate::IrWorld::filecheck
//! [`IrWorld::diff`]: crate::IrWorld::diff
//! [`IrWorld::expect_change`]: crate::IrWorld::expect_change
//! [`IrWorld::expect_no_change`]: crate::IrWorld::expect_no_change

mod cfg;
mod change;
mod diff;
mod filecheck;
mod normal;
#[doc(hidden)]
pub mod snapshot;

pub(crate) use self::cfg::graphviz;
pub(crate) use self::diff::difference;
pub use self::filecheck::FileCheck;
#[cfg(feature = "lit")]
pub(crate) use self::filecheck::{
    Label, first_bad_pattern, labels, review_implicit_not, with_excerpt, without_suffix,
};
pub use self::normal::NormalForm;
pub use crate::assert_ir_snapshot;
