//! What belongs to a whole process: LLVM's options, its streams, and child processes.

#[cfg(feature = "lit")]
mod child;
#[cfg(feature = "lit")]
mod opt;
mod options;
#[cfg(feature = "lit")]
mod streams;

pub use self::options::set_options;
#[cfg(feature = "lit")]
pub use self::{
    child::{Child, limit_file_size},
    opt::{built_targets, is_option, set_variable},
    streams::{MemoryFile, buffer_errors, flush_streams, redirect_streams},
};
