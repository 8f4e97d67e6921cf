//! Snapshots, FileCheck patterns, and what a pass changed.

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
