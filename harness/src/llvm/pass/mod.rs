//! LLVM's pass manager.

mod alias;
mod cost_model;
mod pipeline;
mod plugin;

pub use self::alias::{AliasStack, Aliasing, Extent};
pub use self::cost_model::{CostModel, Costs};
pub use self::pipeline::{Observer, PipelineRun, Remark, RemarkKind, Unit};
pub use self::plugin::Plugin;
