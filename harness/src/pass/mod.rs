//! Running a pass, and containing its crash.

mod closure;
mod pipeline;
mod registry;
mod run;
mod supervisor;

pub use self::closure::{function_pass, module_pass};
pub use self::pipeline::Pipeline;
pub(crate) use self::run::without_reproducers;
pub use self::run::{Pass, Run};
pub use crate::llvm::pass::{Remark, RemarkKind};
pub use crate::llvm::{Diagnostic, Severity};
