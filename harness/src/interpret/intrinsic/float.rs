//! The float intrinsics whose results are exact, or rounded once.

use std::cmp::Ordering::{self, Greater, Less};

use super::Handler;
use super::integer::unzipped;
use crate::interpret::{
    Call, ChoiceKind, Class, Flags, Float, FloatOp, Format, Int, Layout, Machine, Operation, Round,
    Step, Stop, Value,
};

/// What a minimum or a maximum does with a NaN and with zeros of both signs.
#[derive(Clone, Copy, PartialEq)]
pub enum Extreme {
    /// `minnum`: it skips a NaN, though perhaps not a signalling one, and takes either zero.
    Num,
    /// `minimum`: a NaN wins.
    Propagating,
    /// `minimumnum`: it skips any NaN.
    Number,
}

pub fn find(name: &str) -> Option<Handler> {
    Some(match name {
        "fabs" => |machine, call| bitwise(machine, call, |it| it[0].with_sign(false)),
        "copysign" => {
            |machine, call| bitwise(machine, call, |it| it[0].with_sign(it[1].is_negative()))
        }
        "arithmetic.fence" => |machine, call| bitwise(machine, call, |it| it[0]),
        "sqrt" => |machine, call| rounded(machine, call, |it| it[0].sqrt()),
        "fma" => |machine, call| rounded(machine, call, |it| it[0].fused(it[1], it[2])),
        "fmuladd" => multiply_add,
        "floor" => {
            |machine, call| rounded(machine, call, |it| it[0].to_integral(Round::TowardNegative))
        }
        "ceil" => {
            |machine, call| rounded(machine, call, |it| it[0].to_integral(Round::TowardPositive))
        }
        "trunc" => {
            |machine, call| rounded(machine, call, |it| it[0].to_integral(Round::TowardZero))
        }
        "round" => {
            |machine, call| rounded(machine, call, |it| it[0].to_integral(Round::NearestTiesToAway))
        }
        "rint" | "nearbyint" | "roundeven" => {
            |machine, call| rounded(machine, call, |it| it[0].to_integral(Round::NearestTiesToEven))
        }
        "canonicalize" => |machine, call| rounded(machine, call, |it| it[0]),
        "minnum" => |machine, call| extremes(machine, call, Extreme::Num, Less),
        "maxnum" => |machine, call| extremes(machine, call, Extreme::Num, Greater),
        "minimum" => |machine, call| extremes(machine, call, Extreme::Propagating, Less),
        "maximum" => |machine, call| extremes(machine, call, Extreme::Propagating, Greater),
        "minimumnum" => |machine, call| extremes(machine, call, Extreme::Number, Less),
        "maximumnum" => |machine, call| extremes(machine, call, Extreme::Number, Greater),
        "lround" | "llround" => {
            |machine, call| nearest_int(machine, call, Round::NearestTiesToAway)
        }
        "lrint" | "llrint" => |machine, call| nearest_int(machine, call, Round::NearestTiesToEven),
        "fptosi.sat" => |machine, call| saturating_int(machine, call, true),
        "fptoui.sat" => |machine, call| saturating_int(machine, call, false),
        "is.fpclass" => |machine, call| {
            with_int(machine, call, |_, _, float, mask| {
                (float.class_bit() & mask.low() != 0).into()
            })
        },
        "ldexp" => |machine, call| {
            with_int(machine, call, |machine, flags, float, exponent| {
                let distance = exponent.abs().saturated().min(i32::MAX as u64) as i32;
                let scaled = float.scale(if exponent.is_negative() { -distance } else { distance });
                machine.rounded(flags, scaled, &[float])
            })
        },
        "frexp" => split_exponent,
        "modf" => split_fraction,
        "convert.to.fp16" => |machine, call| {
            floats(machine, call, &mut |machine, it| {
                Ok(machine.rounded(call.flags, it[0].convert(Format::Half), it))
            })
        },
        "convert.from.fp16" => |machine, call| {
            let (half, to) = (Layout::float(Format::Half), call.result_type());
            machine.cast(
                crate::interpret::Cast::FloatToFloat,
                call.flags,
                &half,
                to,
                &call.arguments[0],
            )
        },
        "get.rounding" => |_, _| Ok(Value::int(32, 1)),
        _ => return None,
    })
}

/// For each lane, where all the arguments are floats of one type.
pub fn floats(
    machine: &mut Machine,
    call: &Call,
    apply: &mut dyn FnMut(&mut Machine, &[Float]) -> Step<Value>,
) -> Step<Value> {
    let ty = call.argument_type(0);
    machine.map_floats(ty, ty, call.flags, call.arguments, apply)
}

/// For each lane of a float and an integer.
pub fn with_int(
    machine: &mut Machine,
    call: &Call,
    apply: fn(&mut Machine, Flags, Float, &Int) -> Value,
) -> Step<Value> {
    let ty = call.argument_type(0);
    machine.lanewise(ty, call.arguments, &mut |machine, values| match machine.pick(&values[1]) {
        Ok(int) => {
            machine.map_floats(ty.lane(), ty, call.flags, &values[..1], &mut |machine, it| {
                Ok(apply(machine, call.flags, it[0], &int))
            })
        }
        Err(origin) => Ok(Value::Poison(origin)),
    })
}

fn bitwise(machine: &mut Machine, call: &Call, apply: fn(&[Float]) -> Float) -> Step<Value> {
    floats(machine, call, &mut |machine, it| Ok(machine.flagged(call.flags, apply(it))))
}

fn rounded(machine: &mut Machine, call: &Call, apply: fn(&[Float]) -> Float) -> Step<Value> {
    floats(machine, call, &mut |machine, it| Ok(machine.rounded(call.flags, apply(it), it)))
}

fn multiply_add(machine: &mut Machine, call: &Call) -> Step<Value> {
    floats(machine, call, &mut |machine, it| {
        let separate = it[0].apply(FloatOp::Mul, it[1]).apply(FloatOp::Add, it[2]);
        let options = [separate, it[0].fused(it[1], it[2])];
        let options = options
            .map(|result| if result.is_nan() { result.format.nan() } else { result }.to_int());
        let result =
            separate.format.with_bits(machine.choose_among(ChoiceKind::Fusion, options).low128());
        Ok(machine.rounded(call.flags, result, it))
    })
}

fn extremes(machine: &mut Machine, call: &Call, kind: Extreme, side: Ordering) -> Step<Value> {
    floats(machine, call, &mut |machine, it| Ok(extreme(machine, call.flags, kind, side, it)))
}

pub fn extreme(
    machine: &mut Machine,
    flags: Flags,
    kind: Extreme,
    side: Ordering,
    pair: &[Float],
) -> Value {
    let (a, b) = (pair[0], pair[1]);
    let result = match a.compare(b) {
        None => {
            let (nan, other) = if a.is_nan() { (a, b) } else { (b, a) };
            let may_win = kind == Extreme::Num && nan.is_signaling() && !other.is_nan();
            let wins = kind == Extreme::Propagating
                || may_win
                    && machine.choose_among(ChoiceKind::Nan, [false.into(), true.into()]).bit(0);
            if wins { nan } else { other }
        }
        Some(Ordering::Equal) if a.is_negative() != b.is_negative() => {
            let ordered = a.with_sign(side == Less);
            if kind == Extreme::Num { machine.either_zero(ordered) } else { ordered }
        }
        Some(order) if order == side => a,
        Some(_) => b,
    };
    machine.rounded(flags, result, pair)
}

/// What an `atomicrmw` of floats stores.
pub fn update_float(
    machine: &mut Machine,
    name: &str,
    ty: &Layout,
    operands: &[Value],
) -> Step<Value> {
    let (kind, side) = match name {
        "fadd" => {
            return machine.compute(&Operation::Float(FloatOp::Add), Flags::NONE, ty, operands);
        }
        "fsub" => {
            return machine.compute(&Operation::Float(FloatOp::Sub), Flags::NONE, ty, operands);
        }
        "fmin" => (Extreme::Num, Less),
        "fmax" => (Extreme::Num, Greater),
        "fminimum" => (Extreme::Propagating, Less),
        "fmaximum" => (Extreme::Propagating, Greater),
        _ => return Err(Stop::refused(format_args!("`atomicrmw {name}`"))),
    };
    machine.map_floats(ty, ty, Flags::NONE, operands, &mut |machine, it| {
        Ok(extreme(machine, Flags::NONE, kind, side, it))
    })
}

/// A result that does not fit is any number.
fn nearest_int(machine: &mut Machine, call: &Call, round: Round) -> Step<Value> {
    let ty = call.result_type().lane();
    floats(machine, call, &mut |machine, it| {
        let int = it[0].to_integral(round).truncate(ty.width(), true);
        Ok(int.map_or_else(|| machine.freeze(ty, &Value::undef(ty)), Value::Int))
    })
}

fn saturating_int(machine: &mut Machine, call: &Call, is_signed: bool) -> Step<Value> {
    let width = call.result_type().lane().width();
    floats(machine, call, &mut |_, it| {
        let nearest = || match (it[0].is_nan(), it[0].is_negative(), is_signed) {
            (true, ..) | (_, true, false) => Int::zero(width),
            (_, true, true) => Int::signed_min(width),
            (_, false, true) => Int::signed_max(width),
            (_, false, false) => Int::ones(width),
        };
        Ok(it[0].truncate(width, is_signed).unwrap_or_else(nearest).into())
    })
}

fn split_exponent(machine: &mut Machine, call: &Call) -> Step<Value> {
    let ty = call.result_type().part(1).0.lane();
    let pairs = floats(machine, call, &mut |machine, it| {
        let (fraction, exponent) = match it[0].class() {
            Class::Nan | Class::Infinite => (it[0], Value::undef(ty)),
            _ => (it[0].split().0, Int::signed(ty.width(), it[0].split().1.into()).into()),
        };
        Ok([machine.rounded(call.flags, fraction, it), machine.freeze(ty, &exponent)]
            .into_iter()
            .collect())
    })?;
    Ok(unzipped(&pairs, call.argument_type(0)))
}

fn split_fraction(machine: &mut Machine, call: &Call) -> Step<Value> {
    let pairs = floats(machine, call, &mut |machine, it| {
        let whole = it[0].to_integral(Round::TowardZero);
        let fraction = match it[0].class() {
            Class::Infinite => it[0].format.with_bits(0),
            _ => it[0].apply(FloatOp::Sub, whole),
        };
        let parts = [fraction.with_sign(it[0].is_negative()), whole];
        Ok(parts.map(|part| machine.rounded(call.flags, part, it)).into_iter().collect())
    })?;
    Ok(unzipped(&pairs, call.argument_type(0)))
}
