//! Integers of any width and floats of any format, with no knowledge of poison or of IR.

mod float;
mod int;

pub use self::float::{Class, Float, FloatOp, Format, Round};
pub use self::int::Int;
