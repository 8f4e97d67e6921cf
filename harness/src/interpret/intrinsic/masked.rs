//! Intrinsics that use only the lanes that a mask selects.
//!
//! Before LLVM 22 an argument gave the alignment, so the others are counted from the end.

use super::Handler;
use crate::interpret::{Call, Layout, Machine, Pointer, Step, Stop, Value};

/// Where the selected lanes are in memory.
#[derive(Clone, Copy, PartialEq)]
enum Spacing {
    /// Each where it would be in a whole vector, or at its own pointer.
    InPlace,
    /// One after another, with no gaps for the others.
    Packed,
}

pub fn find(name: &str) -> Option<Handler> {
    Some(match name {
        "masked.load" | "masked.gather" => |machine, call| load(machine, call, Spacing::InPlace),
        "masked.expandload" => |machine, call| load(machine, call, Spacing::Packed),
        "masked.store" | "masked.scatter" => |machine, call| store(machine, call, Spacing::InPlace),
        "masked.compressstore" => |machine, call| store(machine, call, Spacing::Packed),
        "vector.compress" => |machine, call| {
            let (selected, rest) =
                (selected(machine, &call.arguments[1])?, call.arguments[2].parts());
            let lanes = selected.iter().map(|&lane| call.arguments[0].lane(lane));
            Ok(lanes.chain(&rest[selected.len()..]).cloned().collect())
        },
        "vector.extract.last.active" => |machine, call| {
            let last = selected(machine, &call.arguments[1])?.pop();
            Ok(last.map_or(&call.arguments[2], |lane| call.arguments[0].lane(lane)).clone())
        },
        _ => return None,
    })
}

fn selected(machine: &mut Machine, mask: &Value) -> Step<Vec<usize>> {
    let mut lanes = Vec::new();
    for (index, bit) in mask.parts().iter().enumerate() {
        let bit = machine.pick(bit).map_err(|_| Stop::refused("a mask with a poison lane"))?;
        lanes.extend(bit.bit(0).then_some(index));
    }
    Ok(lanes)
}

/// Each selected lane with its address. `at` and `mask` are positions among the arguments.
fn places(
    machine: &mut Machine,
    call: &Call,
    lane: &Layout,
    spacing: Spacing,
    (at, mask): (usize, usize),
) -> Step<Vec<(usize, Pointer)>> {
    if lane.width() as u64 != 8 * lane.stride {
        return Err(Stop::refused(format_args!("a masked access to lanes of `{lane}`")));
    }
    let alignment = if mask > at + 1 { call.int(at + 1)?.low() } else { 1 };
    let (pointers, ty) = (&call.arguments[at], call.argument_type(at));
    let place = |(rank, index): (usize, usize), machine: &Machine| {
        let start = machine.dereference(pointers.lane(index), ty.lane(), alignment)?;
        let position = if spacing == Spacing::Packed { rank } else { index };
        Ok((index, if ty.is_vector() { start } else { start.plus(position as u64 * lane.size) }))
    };
    let lanes = selected(machine, &call.arguments[mask])?;
    lanes.into_iter().enumerate().map(|lane| place(lane, machine)).collect()
}

fn load(machine: &mut Machine, call: &Call, spacing: Spacing) -> Step<Value> {
    let (lane, last) = (call.result_type().lane(), call.arguments.len() - 1);
    let mut lanes = call.arguments[last].parts().to_vec();
    let places = places(machine, call, lane, spacing, (0, last - 1))?;
    // LLVM equates it with a plain load and a `select`, so with no lane on, a bad address may still count.
    let alignment = if last > 2 { call.int(1)?.low() } else { 1 };
    let address = &call.arguments[0];
    machine.memory.has_forbidden_read |= !call.argument_type(0).is_vector()
        && !matches!(address, Value::Pointer(it) if it.address.is_multiple_of(alignment.max(1)));
    for (index, pointer) in places {
        lanes[index] = machine.load(pointer, lane)?;
    }
    Ok(lanes.into_iter().collect())
}

fn store(machine: &mut Machine, call: &Call, spacing: Spacing) -> Step<Value> {
    let lane = call.argument_type(0).lane();
    for (index, pointer) in places(machine, call, lane, spacing, (1, call.arguments.len() - 1))? {
        machine.store(pointer, lane, call.arguments[0].lane(index))?;
    }
    Ok(Value::Void)
}
