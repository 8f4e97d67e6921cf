//! LLVM's intrinsics. Each file has a `find` for its own, by the name without `llvm.` and types.

mod constrained;
mod fixed_point;
mod float;
mod hint;
mod integer;
mod masked;
mod mathematics;
mod memory;
mod vector;
mod x86;

pub use self::float::update_float;
use super::{Call, Machine, Step, Value};

/// The verifier has checked the types, and the arguments' attributes have been applied.
pub type Handler = fn(&mut Machine, &Call) -> Step<Value>;

pub fn find(stem: &str) -> Option<Handler> {
    let name = stem.strip_prefix("llvm.")?;
    // An intrinsic keeps its meaning when it stops being experimental.
    let name = name.strip_prefix("experimental.").unwrap_or(name);
    let finders = [
        hint::find,
        integer::find,
        fixed_point::find,
        memory::find,
        float::find,
        mathematics::find,
        vector::find,
        masked::find,
        x86::find,
        constrained::find,
    ];
    finders.iter().find_map(|find| find(name))
}
