//! What is process-wide in LLVM: its targets, and the ways in which it ends the process.

mod crash;
mod frames;
mod guard;
mod handlers;
mod machine;
mod record;
mod signal_stack;
mod threads;

pub use self::crash::Crash;
pub use self::guard::{escape, guarded};
pub use self::handlers::{REPORT_SIGNAL, watch_this_thread};
pub use self::machine::{Machine, initialize_targets};
pub(crate) use self::record::Text;
pub use self::record::{Record, SharedRecord};
pub use self::threads::{Threads, this_thread};
