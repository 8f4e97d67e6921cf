//! `qsort` and `bsearch`.

use std::cmp::Ordering;

use super::Handler;
use super::call::{Interruption, Outcome};
use crate::interpret::{Call, ChoiceKind, Host, Machine, Pointer, Reply, Stop, Value};

pub fn find(name: &str) -> Option<Handler> {
    Some(match name {
        "qsort" => {
            |machine, host, call| sort(machine, host, call).or_else(Interruption::into_reply)
        }
        "bsearch" => {
            |machine, host, call| search(machine, host, call).or_else(Interruption::into_reply)
        }
        _ => return None,
    })
}

/// The function that compares is the last argument.
fn compare(
    machine: &mut Machine,
    host: &mut dyn Host,
    call: &Call,
    pair: [Pointer; 2],
) -> Outcome<Ordering> {
    machine.spend(1)?;
    match machine.call_back(host, call.pointer(call.arguments.len() - 1)?, &pair)? {
        Reply::Return(Value::Int(order)) => Ok(order.low_signed().cmp(&0)),
        Reply::Return(other) => {
            Err(Stop::undefined("a comparison gives poison, undef or no number")
                .because_of(&other)
                .into())
        }
        Reply::Throw(exception) => Err(Interruption::Thrown(exception)),
    }
}

/// A merge sort, which is stable as glibc's is. Rust's own may panic on an order that is not total.
fn sort(machine: &mut Machine, host: &mut dyn Host, call: &Call) -> Outcome {
    let (start, count, size) = (call.pointer(0)?, call.size(1)?, call.size(2)?);
    if count < 2 || size == 0 {
        return Ok(call.returns(())?);
    }
    let bytes = machine.memory.read(start, count.saturating_mul(size), machine.site())?;
    let mut offsets: Vec<u64> = (0..count).map(|index| index * size).collect();
    merge_sort(&mut offsets, &mut |a, b| {
        let order = compare(machine, host, call, [start.plus(a), start.plus(b)])?;
        if order.is_eq() {
            machine.note(ChoiceKind::Unspecified);
        }
        Ok(order)
    })?;
    let sorted = offsets.iter().flat_map(|&offset| &bytes[offset as usize..][..size as usize]);
    machine.memory.write(start, &sorted.copied().collect::<Vec<_>>())?;
    Ok(call.returns(())?)
}

fn merge_sort(
    items: &mut [u64],
    compare: &mut dyn FnMut(u64, u64) -> Outcome<Ordering>,
) -> Outcome<()> {
    if items.len() < 2 {
        return Ok(());
    }
    let mut copy = items.to_vec();
    let (left, right) = copy.split_at_mut(items.len() / 2);
    merge_sort(left, compare)?;
    merge_sort(right, compare)?;
    let (mut left, mut right) = (&*left, &*right);
    for item in items {
        let is_left = match (left, right) {
            (&[a, ..], &[b, ..]) => compare(a, b)?.is_le(),
            _ => right.is_empty(),
        };
        *item =
            *if is_left { &mut left } else { &mut right }.split_off_first().expect("one is left");
    }
    Ok(())
}

fn search(machine: &mut Machine, host: &mut dyn Host, call: &Call) -> Outcome {
    let (key, start, size) = (call.pointer(0)?, call.pointer(1)?, call.size(3)?);
    let (mut low, mut high) = (0, call.size(2)?);
    while low < high {
        let middle = low.midpoint(high);
        let item = start.plus(middle.wrapping_mul(size));
        match compare(machine, host, call, [key, item])? {
            Ordering::Less => high = middle,
            Ordering::Equal => return Ok(call.returns(item)?),
            Ordering::Greater => low = middle + 1,
        }
    }
    Ok(call.returns(Pointer::NULL)?)
}
