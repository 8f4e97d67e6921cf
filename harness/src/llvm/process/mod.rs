//! What belongs to a whole process: LLVM's options, its streams, and child processes.

mod options;

pub use self::options::set_options;
