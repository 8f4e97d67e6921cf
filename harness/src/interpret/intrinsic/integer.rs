use std::cmp::Ordering;

use super::Handler;
use crate::interpret::{Call, Machine, Step, Value};

pub fn find(name: &str) -> Option<Handler> {
    Some(match name {
        "smax" => |machine, call| extreme(machine, call, Ordering::Greater, true),
        "smin" => |machine, call| extreme(machine, call, Ordering::Less, true),
        "umax" => |machine, call| extreme(machine, call, Ordering::Greater, false),
        "umin" => |machine, call| extreme(machine, call, Ordering::Less, false),
        _ => return None,
    })
}

fn extreme(machine: &mut Machine, call: &Call, side: Ordering, is_signed: bool) -> Step<Value> {
    machine.map_ints(call.result_type(), call.arguments, &mut |_, ints| {
        Ok(ints[usize::from(ints[0].compare(&ints[1], is_signed) != side)].clone().into())
    })
}
