//! Products and quotients of fixed-point numbers, which may round either way.

use super::Handler;
use super::integer::{clamped, widened};
use crate::interpret::{Body, Call, ChoiceKind, Int, Machine, Step, Stop, Value};

pub fn find(name: &str) -> Option<Handler> {
    let name = name.strip_suffix(".sat").unwrap_or(name);
    matches!(name, "smul.fix" | "umul.fix" | "sdiv.fix" | "udiv.fix").then_some(compute)
}

fn compute(machine: &mut Machine, call: &Call) -> Step<Value> {
    let Body::Intrinsic(stem, _) = &call.callee.body else { unreachable!("it is an intrinsic") };
    let (is_signed, saturates) = (stem.starts_with("llvm.s"), stem.ends_with(".sat"));
    machine.map_ints(call.result_type(), call.arguments, &mut |machine, ints| {
        let (width, scale) = (ints[0].width(), ints[2].low() as u32);
        let (a, b) = (widened(&ints[0], is_signed), widened(&ints[1], is_signed));
        let options = match stem.contains("div") {
            true => neighbours(&a.shl(scale), &b)?,
            false => neighbours(&a.mul(&b), &Int::new(a.width(), 1).shl(scale))?,
        };
        match options.iter().filter(|it| !saturates && !it.fits(width, is_signed)).count() {
            0 => {}
            1 => return Err(Stop::refused("a fixed-point result that may overflow as it rounds")),
            _ => return Err(Stop::undefined("a fixed-point result overflows")),
        }
        let options = options.map(|rounded| clamped(&rounded, width, is_signed));
        Ok(machine.choose_among(ChoiceKind::Unspecified, options).into())
    })
}

/// A signed quotient, rounded down and rounded up.
fn neighbours(dividend: &Int, divisor: &Int) -> Step<[Int; 2]> {
    if divisor.is_zero() {
        return Err(Stop::undefined("division by zero"));
    }
    let truncated = dividend.sdiv(divisor);
    let gap = Int::new(divisor.width(), (!dividend.srem(divisor).is_zero()).into());
    Ok(match dividend.is_negative() == divisor.is_negative() {
        true => [truncated.clone(), truncated.add(&gap)],
        false => [truncated.sub(&gap), truncated],
    })
}
