//! Making IR. Nothing here folds, and a new instruction is in no block.

mod flags;
mod global;
mod instruction;
mod intrinsic;
mod metadata;
mod types;

pub use self::flags::{Flags, Ordering, Predicate, Tail};
pub use self::global::{AttributeSite, Linkage};
pub use self::intrinsic::IntrinsicId;
pub use self::metadata::Md;
