//! Snapshots and FileCheck patterns.

mod cfg;
mod filecheck;
mod normal;
#[doc(hidden)]
pub mod snapshot;

pub(crate) use self::cfg::graphviz;
pub use self::filecheck::FileCheck;
pub use self::normal::NormalForm;
pub use crate::assert_ir_snapshot;
