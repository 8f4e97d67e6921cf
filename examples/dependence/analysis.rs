//! A small dependence analysis: the GCD test, and a distance where both strides are equal.
//!
//! It is for aligned accesses of one size, in one loop, whose addresses do not wrap.

use ir_harness::prelude::*;

/// In which iterations two addresses are equal.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Dependence {
    None,
    /// The second meets the first this many iterations later, and at no other time.
    Distance(i64),
    Unknown,
}

/// The analysis takes the address that is `first` in iteration `i` and `second` in iteration `j`,
/// and asks whether `first_stride * i - second_stride * j = gap` has a solution.
pub fn between<'w>(first: Expr<'w>, second: Expr<'w>) -> Dependence {
    let equation = || {
        let (first, second) = (first.as_add_rec()?, second.as_add_rec()?);
        let (start, other) = (first.start(), second.start());
        let gap = (start.pointer_base() == other.pointer_base()).then(|| other - start)?;
        Some((first.step().as_constant()?, second.step().as_constant()?, gap.as_constant()?))
    };
    match equation() {
        Some((stride, other, gap)) if gap % gcd(stride, other) != 0 => Dependence::None,
        Some((stride, other, gap)) if stride == other => Dependence::Distance(-gap / stride),
        _ => Dependence::Unknown,
    }
}

fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a.abs() } else { gcd(b, a % b) }
}
