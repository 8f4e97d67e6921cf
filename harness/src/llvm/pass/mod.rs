//! LLVM's pass manager.

mod pipeline;
mod plugin;

pub use self::pipeline::{Observer, PipelineRun, Remark, RemarkKind, Unit};
pub use self::plugin::Plugin;
