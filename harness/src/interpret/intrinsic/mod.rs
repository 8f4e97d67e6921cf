//! LLVM's intrinsics. Each file has a `find` for its own, by the name without `llvm.` and types.

mod float;
mod hint;
mod integer;
mod memory;

pub use self::float::update_float;
use super::{Call, Machine, Step, Value};

/// The verifier has checked the types, and the arguments' attributes have been applied.
pub type Handler = fn(&mut Machine, &Call) -> Step<Value>;

pub fn find(stem: &str) -> Option<Handler> {
    let name = stem.strip_prefix("llvm.")?;
    [hint::find, integer::find, memory::find].iter().find_map(|find| find(name))
}
