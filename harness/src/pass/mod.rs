//! Running a pass.
//!
//! [`IrWorld::run`] takes any [`Pass`]: a pipeline string as for `opt -passes`, a closure from
//! [`function_pass`] or [`module_pass`], or a type of your own. [`IrWorld::load_plugin`] lets a
//! pipeline name passes in C++. A pass that crashes or leaves invalid IR is an error that names it.
//!
//! [`IrWorld::run`]: crate::IrWorld::run
//! [`IrWorld::load_plugin`]: crate::IrWorld::load_plugin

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
