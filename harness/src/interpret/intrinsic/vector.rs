//! Reductions, and intrinsics that move or number lanes.

use std::cmp::Ordering::{self, Greater, Less};

use super::float::{self, Extreme};
use super::{Handler, integer};
use crate::interpret::{
    Call, Cause, ChoiceKind, Flags, FloatOp, Int, IntOp, Machine, Operation, Origin, Step, Value,
};

pub fn find(name: &str) -> Option<Handler> {
    Some(match name.strip_prefix("vector.").unwrap_or(name) {
        "reduce.add" => |machine, call| reduce_ints(machine, call, IntOp::Add),
        "reduce.mul" => |machine, call| reduce_ints(machine, call, IntOp::Mul),
        "reduce.and" => |machine, call| reduce_ints(machine, call, IntOp::And),
        "reduce.or" => |machine, call| reduce_ints(machine, call, IntOp::Or),
        "reduce.xor" => |machine, call| reduce_ints(machine, call, IntOp::Xor),
        "reduce.smax" => |machine, call| extreme_int(machine, call, Greater, true),
        "reduce.smin" => |machine, call| extreme_int(machine, call, Less, true),
        "reduce.umax" => |machine, call| extreme_int(machine, call, Greater, false),
        "reduce.umin" => |machine, call| extreme_int(machine, call, Less, false),
        "reduce.fadd" => |machine, call| reduce_floats(machine, call, FloatOp::Add),
        "reduce.fmul" => |machine, call| reduce_floats(machine, call, FloatOp::Mul),
        "reduce.fmax" => |machine, call| extreme_float(machine, call, Extreme::Num, Greater),
        "reduce.fmin" => |machine, call| extreme_float(machine, call, Extreme::Num, Less),
        "reduce.fmaximum" => {
            |machine, call| extreme_float(machine, call, Extreme::Propagating, Greater)
        }
        "reduce.fminimum" => {
            |machine, call| extreme_float(machine, call, Extreme::Propagating, Less)
        }
        "partial.reduce.add" => add_partly,
        "reverse" => |_, call| Ok(call.arguments[0].parts().iter().rev().cloned().collect()),
        "splice" => |machine, call| {
            let (offset, lanes) = (call.int(2)?.low_signed(), lane_count(call) as i64);
            Ok(window(
                machine,
                call,
                &joined(call),
                if offset < 0 { lanes + offset } else { offset } as u64,
            ))
        },
        "splice.left" => {
            |machine, call| Ok(window(machine, call, &joined(call), call.int(2)?.low()))
        }
        "splice.right" => |machine, call| {
            let start = (lane_count(call) as u64).wrapping_sub(call.int(2)?.low());
            Ok(window(machine, call, &joined(call), start))
        },
        "extract" => |machine, call| {
            let start = scaled_index(machine, call, 1, call.result_type().is_scalable)?;
            Ok(window(machine, call, call.arguments[0].parts(), start))
        },
        "insert" => insert,
        "interleave2" | "interleave3" | "interleave4" | "interleave5" | "interleave6"
        | "interleave7" | "interleave8" => |_, call| {
            let ways = call.arguments.len();
            Ok((0..lane_count(call))
                .map(|at| call.arguments[at % ways].lane(at / ways).clone())
                .collect())
        },
        "deinterleave2" | "deinterleave3" | "deinterleave4" | "deinterleave5" | "deinterleave6"
        | "deinterleave7" | "deinterleave8" => |_, call| {
            let (ways, lanes) = (lane_count(call), call.arguments[0].parts());
            Ok((0..ways)
                .map(|way| lanes[way..].iter().step_by(ways).cloned().collect::<Value>())
                .collect())
        },
        "vscale" => {
            |machine, call| Ok(count(machine, call, machine.program.vscale.unwrap_or(1).into()))
        }
        "stepvector" => |_, call| {
            let width = call.result_type().lane().width();
            Ok((0..lane_count(call)).map(|index| Value::int(width, index as u64)).collect())
        },
        "get.active.lane.mask" => active_lanes,
        "cttz.elts" => first_set_lane,
        _ => return None,
    })
}

fn lane_count(call: &Call) -> usize {
    call.result_type().part_count().unwrap_or_default()
}

/// Folds the lanes of the last argument, starting with the first argument if there are two.
fn reduce(
    machine: &mut Machine,
    call: &Call,
    combine: &mut dyn FnMut(&mut Machine, &[Value]) -> Step<Value>,
) -> Step<Value> {
    let mut lanes = call.arguments.iter().flat_map(Value::parts).cloned();
    let first = lanes.next().expect("a vector has a lane");
    lanes.try_fold(first, |result, lane| combine(machine, &[result, lane]))
}

fn reduce_ints(machine: &mut Machine, call: &Call, operation: IntOp) -> Step<Value> {
    reduce(machine, call, &mut |machine, it| {
        machine.int_operation(operation, Flags::NONE, &it[0], &it[1])
    })
}

/// Only the sum of the result's lanes is specified.
fn add_partly(machine: &mut Machine, call: &Call) -> Step<Value> {
    machine.note(ChoiceKind::Unspecified);
    let mut sums = call.arguments[0].parts().to_vec();
    for (lane, at) in call.arguments[1].parts().iter().zip((0..sums.len()).cycle()) {
        sums[at] = machine.int_operation(IntOp::Add, Flags::NONE, &sums[at], lane)?;
    }
    Ok(sums.into_iter().collect())
}

fn extreme_int(machine: &mut Machine, call: &Call, side: Ordering, is_signed: bool) -> Step<Value> {
    reduce(machine, call, &mut |machine, pair| {
        machine.map_ints(call.result_type(), pair, &mut |_, it| {
            Ok(integer::extreme(it, side, is_signed).into())
        })
    })
}

fn reduce_floats(machine: &mut Machine, call: &Call, operation: FloatOp) -> Step<Value> {
    reduce(machine, call, &mut |machine, pair| {
        machine.compute(&Operation::Float(operation), call.flags, call.result_type(), pair)
    })
}

fn extreme_float(machine: &mut Machine, call: &Call, kind: Extreme, side: Ordering) -> Step<Value> {
    let ty = call.result_type();
    reduce(machine, call, &mut |machine, pair| {
        machine.map_floats(ty, ty, call.flags, pair, &mut |machine, it| {
            // Where a signalling NaN wins, the order of the lanes decides how far it gets.
            if kind == Extreme::Num && it.iter().any(|float| float.is_signaling()) {
                machine.note(ChoiceKind::Unspecified);
            }
            Ok(float::extreme(machine, call.flags, kind, side, it))
        })
    })
}

fn joined(call: &Call) -> Vec<Value> {
    [call.arguments[0].parts(), call.arguments[1].parts()].concat()
}

fn all_poison(machine: &Machine, call: &Call, cause: Cause) -> Value {
    Value::poison(call.result_type(), Origin { site: machine.site(), cause })
}

/// As many lanes as the result has, from `start` on.
fn window(machine: &Machine, call: &Call, lanes: &[Value], start: u64) -> Value {
    match lanes.get(start as usize..).and_then(|rest| rest.get(..lane_count(call))) {
        Some(lanes) => lanes.iter().cloned().collect(),
        None => all_poison(machine, call, Cause::NoSuchLane),
    }
}

/// The position of a scalable part counts in units of `vscale`.
fn scaled_index(machine: &Machine, call: &Call, argument: usize, is_scalable: bool) -> Step<u64> {
    let scale = machine.program.vscale.filter(|_| is_scalable).unwrap_or(1);
    Ok(call.int(argument)?.saturated().saturating_mul(scale.into()))
}

fn insert(machine: &mut Machine, call: &Call) -> Step<Value> {
    let start = scaled_index(machine, call, 2, call.argument_type(1).is_scalable)? as usize;
    let (mut lanes, part) = (call.arguments[0].parts().to_vec(), call.arguments[1].parts());
    let Some(place) = lanes.get_mut(start..).and_then(|rest| rest.get_mut(..part.len())) else {
        return Ok(all_poison(machine, call, Cause::NoSuchLane));
    };
    place.clone_from_slice(part);
    Ok(lanes.into_iter().collect())
}

/// A number as the result, which is poison if it does not fit.
fn count(machine: &Machine, call: &Call, number: u64) -> Value {
    let (width, number) = (call.result_type().width(), Int::new(64, number.into()));
    if number.fits(width, false) {
        number.zext(width).into()
    } else {
        machine.poison(Cause::DoesNotFit)
    }
}

fn active_lanes(machine: &mut Machine, call: &Call) -> Step<Value> {
    let (base, end) = match (machine.pick(&call.arguments[0]), machine.pick(&call.arguments[1])) {
        (Ok(base), Ok(end)) => (base, end),
        (Err(origin), _) | (_, Err(origin)) => {
            return Ok(Value::poison(call.result_type(), origin));
        }
    };
    let active = if base.compare(&end, false).is_lt() { end.sub(&base).saturated() } else { 0 };
    Ok((0..lane_count(call) as u64).map(|lane| Value::from(lane < active)).collect())
}

fn first_set_lane(machine: &mut Machine, call: &Call) -> Step<Value> {
    let lanes = call.arguments[0].parts();
    for (lane, index) in lanes.iter().zip(0..) {
        match machine.pick(lane) {
            Ok(int) if int.is_zero() => {}
            Ok(_) => return Ok(count(machine, call, index)),
            Err(origin) => return Ok(Value::Poison(origin)),
        }
    }
    Ok(if call.int(1)?.is_zero() {
        count(machine, call, lanes.len() as u64)
    } else {
        machine.poison(Cause::Operand)
    })
}
