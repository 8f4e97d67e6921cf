//! What is process-wide in LLVM: its targets, and the ways in which it ends the process.

mod guard;
mod machine;

pub use self::guard::{Crash, escape, guarded};
pub use self::machine::{Machine, initialize_targets};
