//! LLVM's analyses of one function, made by hand, and the means to tell when they are out of date.
//!
//! Each analysis borrows the function and the analyses that it was made from. It may be asked only
//! while what it has read is valid and unchanged, and must be freed before those analyses are.

mod dominators;
mod edits;
mod evolution;
mod fingerprint;
mod lent;
mod library;
mod loops;
mod node;

pub use self::dominators::{DomTree, PostDomTree, Tree};
pub use self::evolution::{CountKind, Evolution};
pub use self::fingerprint::{Fingerprint, Tripwire};
pub use self::lent::{Address, RawExpr, RawValue};
pub use self::library::Library;
pub use self::loops::{LoopForest, LoopNode};
pub use self::node::{ExprKind, Node};
