//! What `ir!` expands to: a [`LazyScript`], and a call of [`build`], which interprets it.
//!
//! The macro has checked all that it can know. What it cannot know is the type of a value from
//! Rust, of an intrinsic or of a function that was in the module before. So the interpreter types
//! the constants beside those, and checks operands as far as LLVM needs to reach its verifier.

mod attributes;
mod built;
mod calls;
mod constants;
mod decode;
mod exact;
mod insertion;
mod instructions;
mod interpreter;
mod items;
mod memory;
mod metadata;
mod splice;
mod statements;
mod structs;
mod tbaa;
mod tree;

pub use self::built::{Built, Fields, LabelledLoop, build, handles};
pub use self::decode::LazyScript;
pub use self::splice::{SplicedType, SplicedValue};
use self::tree::*;
