//! LLVM's pass manager.

mod alias;
mod cost_model;
mod origin;
mod pipeline;
mod plugin;

pub use self::alias::{AliasStack, Aliasing, Extent};
pub use self::cost_model::{CostModel, Costs};
pub use self::origin::is_in_llvm;
pub use self::pipeline::{Level, Observer, PassStart, PipelineRun, Remark, RemarkKind};
pub use self::plugin::Plugin;
