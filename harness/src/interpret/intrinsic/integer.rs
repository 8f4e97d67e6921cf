use std::cmp::Ordering;

use super::Handler;
use crate::interpret::{Call, Cause, Int, Layout, Machine, Step, Value};

type Arithmetic = fn(&Int, &Int) -> Int;

pub fn find(name: &str) -> Option<Handler> {
    Some(match name {
        "smax" => |machine, call| map(machine, call, |it| extreme(it, Ordering::Greater, true)),
        "smin" => |machine, call| map(machine, call, |it| extreme(it, Ordering::Less, true)),
        "umax" => |machine, call| map(machine, call, |it| extreme(it, Ordering::Greater, false)),
        "umin" => |machine, call| map(machine, call, |it| extreme(it, Ordering::Less, false)),
        "scmp" => |machine, call| three_way(machine, call, true),
        "ucmp" => |machine, call| three_way(machine, call, false),
        "abs" => |machine, call| {
            map_partial(machine, call, |it| {
                let magnitude = it[0].abs();
                if it[1].bit(0) && magnitude.is_negative() {
                    Err(Cause::SignedOverflow)
                } else {
                    Ok(magnitude)
                }
            })
        },
        "ctpop" => |machine, call| map(machine, call, |it| like(&it[0], it[0].count_ones())),
        "ctlz" => |machine, call| {
            map_partial(machine, call, |it| zeros(it, it[0].width() - it[0].active_bits()))
        },
        "cttz" => {
            |machine, call| map_partial(machine, call, |it| zeros(it, it[0].trailing_zeros()))
        }
        "bswap" => |machine, call| permute(machine, call, |it| reversed(it, 8)),
        "bitreverse" => |machine, call| permute(machine, call, |it| reversed(it, 1)),
        "fshl" => |machine, call| funnel(machine, call, true),
        "fshr" => |machine, call| funnel(machine, call, false),
        "clmul" => |machine, call| {
            map(machine, call, |it| {
                let set = (0..it[0].width()).filter(|&bit| it[1].bit(bit));
                set.fold(like(&it[0], 0), |product, bit| product.xor(&it[0].shl(bit)))
            })
        },
        "sadd.with.overflow" => |machine, call| with_overflow(machine, call, Int::add, true),
        "uadd.with.overflow" => |machine, call| with_overflow(machine, call, Int::add, false),
        "ssub.with.overflow" => |machine, call| with_overflow(machine, call, Int::sub, true),
        "usub.with.overflow" => |machine, call| with_overflow(machine, call, Int::sub, false),
        "smul.with.overflow" => |machine, call| with_overflow(machine, call, Int::mul, true),
        "umul.with.overflow" => |machine, call| with_overflow(machine, call, Int::mul, false),
        "sadd.sat" => |machine, call| map(machine, call, |it| saturating(it, Int::add, true)),
        "uadd.sat" => |machine, call| map(machine, call, |it| saturating(it, Int::add, false)),
        "ssub.sat" => |machine, call| map(machine, call, |it| saturating(it, Int::sub, true)),
        "usub.sat" => |machine, call| map(machine, call, |it| saturating(it, Int::sub, false)),
        "sshl.sat" => |machine, call| map_partial(machine, call, |it| saturating_shift(it, true)),
        "ushl.sat" => |machine, call| map_partial(machine, call, |it| saturating_shift(it, false)),
        _ => return None,
    })
}

fn map(machine: &mut Machine, call: &Call, apply: fn(&[Int]) -> Int) -> Step<Value> {
    machine.map_ints(call.result_type(), call.arguments, &mut |_, ints| Ok(apply(ints).into()))
}

fn map_partial(
    machine: &mut Machine,
    call: &Call,
    apply: fn(&[Int]) -> Result<Int, Cause>,
) -> Step<Value> {
    machine.map_ints(call.result_type(), call.arguments, &mut |machine, ints| {
        Ok(apply(ints).map_or_else(|cause| machine.poison(cause), Value::Int))
    })
}

/// Bits that only move stay `undef`.
fn permute(machine: &mut Machine, call: &Call, apply: fn(&Int) -> Int) -> Step<Value> {
    machine.lanewise(call.result_type(), call.arguments, &mut |_, values| {
        Ok(match values[0].known_and_free() {
            Some((known, free)) => Value::partly_undef(apply(&known), apply(&free)),
            None => values[0].clone(),
        })
    })
}

fn like(model: &Int, number: u32) -> Int {
    Int::new(model.width(), number.into())
}

pub fn extreme(ints: &[Int], side: Ordering, is_signed: bool) -> Int {
    ints[usize::from(ints[0].compare(&ints[1], is_signed) != side)].clone()
}

fn three_way(machine: &mut Machine, call: &Call, is_signed: bool) -> Step<Value> {
    let width = call.result_type().lane().width();
    machine.map_ints(call.result_type(), call.arguments, &mut |machine, ints| {
        machine.note_comparison(&ints[0], &ints[1]);
        Ok(Int::signed(width, ints[0].compare(&ints[1], is_signed) as i128).into())
    })
}

fn zeros(ints: &[Int], count: u32) -> Result<Int, Cause> {
    if ints[0].is_zero() && ints[1].bit(0) {
        Err(Cause::Operand)
    } else {
        Ok(like(&ints[0], count))
    }
}

fn reversed(int: &Int, unit: u32) -> Int {
    let (width, middle) = (int.width(), int.width() / unit / 2 * unit);
    if middle == 0 {
        return int.clone();
    }
    let half = |start, length| reversed(&int.field(start, length), unit).zext(width);
    half(0, middle).shl(width - middle).or(&half(middle, width - middle))
}

fn funnel(machine: &mut Machine, call: &Call, is_left: bool) -> Step<Value> {
    machine.lanewise(call.result_type(), call.arguments, &mut |machine, values| {
        let parts = [&values[0], &values[1]].map(Value::known_and_free);
        let ([Some(high), Some(low)], Ok(count)) = (parts, machine.pick(&values[2])) else {
            return Ok(values
                .iter()
                .find(|it| matches!(it, Value::Poison(_)))
                .cloned()
                .unwrap_or_default());
        };
        let width = count.width();
        let count = count.urem(&like(&count, width)).low() as u32;
        let left = if is_left { count } else { width - count };
        let joined = |high: &Int, low: &Int| high.shl(left).or(&low.lshr(width - left));
        Ok(Value::partly_undef(joined(&high.0, &low.0), joined(&high.1, &low.1)))
    })
}

fn with_overflow(
    machine: &mut Machine,
    call: &Call,
    apply: Arithmetic,
    is_signed: bool,
) -> Step<Value> {
    let ty = call.argument_type(0);
    let pairs = machine.map_ints(ty, call.arguments, &mut |_, it| {
        Ok([apply(&it[0], &it[1]).into(), it[0].overflows(apply, &it[1], is_signed).into()]
            .into_iter()
            .collect())
    })?;
    Ok(unzipped(&pairs, ty))
}

/// A pair of vectors from a vector of pairs, where a poison lane stands for two.
pub fn unzipped(pairs: &Value, ty: &Layout) -> Value {
    let half = |index| match ty.is_vector() {
        true => pairs.parts().iter().map(|pair| pair.lane(index).clone()).collect(),
        false => pairs.lane(index).clone(),
    };
    [half(0), half(1)].into_iter().collect()
}

/// The nearest number of that width to a wider, signed one.
pub fn clamped(exact: &Int, width: u32, is_signed: bool) -> Int {
    match (exact.fits(width, is_signed), exact.is_negative(), is_signed) {
        (true, ..) => exact.zext(width),
        (false, true, true) => Int::signed_min(width),
        (false, true, false) => Int::zero(width),
        (false, false, true) => Int::signed_max(width),
        (false, false, false) => Int::ones(width),
    }
}

pub fn widened(int: &Int, is_signed: bool) -> Int {
    int.extend(2 * int.width() + 1, is_signed)
}

fn saturating(ints: &[Int], apply: Arithmetic, is_signed: bool) -> Int {
    let exact = apply(&widened(&ints[0], is_signed), &widened(&ints[1], is_signed));
    clamped(&exact, ints[0].width(), is_signed)
}

fn saturating_shift(ints: &[Int], is_signed: bool) -> Result<Int, Cause> {
    let width = ints[0].width();
    if ints[1].saturated() >= width.into() {
        return Err(Cause::ShiftTooFar);
    }
    Ok(clamped(&widened(&ints[0], is_signed).shl(ints[1].low() as u32), width, is_signed))
}
