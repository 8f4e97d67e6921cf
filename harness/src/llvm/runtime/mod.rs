//! What is process-wide in LLVM: its targets, its output, and the ways in which it ends the process.

mod capture;
mod guard;
mod machine;
mod signal_stack;

pub use self::capture::Capture;
pub use self::guard::{Crash, escape, guarded};
pub use self::machine::{Machine, initialize_targets};
