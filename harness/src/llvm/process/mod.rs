//! What belongs to a whole process: LLVM's options, its streams, and child processes.

mod child;
mod entry;
mod environment;
mod exit;
#[cfg(feature = "lit")]
mod opt;
mod options;
mod streams;
mod symbols;
mod thread;

pub use self::child::{Child, end_with_parent};
pub use self::entry::Entry;
pub use self::environment::original_environment;
pub use self::exit::{
    checks_leaks, exits_slowly, finds_leaks, run_destructors_at_exit, skip_leak_check,
};
pub use self::options::{is_option, set_options};
pub use self::streams::{
    MemoryFile, flush_streams, is_ready, redirect_streams, take_standard_input, unbuffer_output,
};
pub use self::symbols::demangle;
pub use self::thread::on_uncaptured_thread;
#[cfg(feature = "lit")]
pub use self::{
    child::limit_file_size,
    opt::{RemarkFlags, built_targets, set_variable},
    streams::buffer_errors,
};
