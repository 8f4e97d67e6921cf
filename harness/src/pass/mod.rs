//! Running a pass, and containing its crash.

mod closure;
mod inspector;
mod pipeline;
mod registry;
mod run;
mod supervisor;

pub use self::closure::{function_pass, module_pass};
pub(crate) use self::inspector::Inspector;
pub use self::pipeline::Pipeline;
pub use self::run::{Pass, Run};
pub(crate) use self::run::{WithoutReproducers, step_in, wants_reproducers};
pub use crate::llvm::pass::{Remark, RemarkKind};
pub use crate::llvm::{Diagnostic, Severity};
