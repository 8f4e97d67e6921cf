use super::Handler;
use crate::interpret::{
    AccessKind, Atomicity, Call, Flags, Layout, Machine, Pointer, Step, Stop, Until, Value,
};

pub fn find(name: &str) -> Option<Handler> {
    Some(match name {
        "memcpy" | "memcpy.inline" => |machine, call| copy(machine, call, false),
        "memmove" => |machine, call| copy(machine, call, true),
        "memset" | "memset.inline" => fill,
        "lifetime.start" => |machine, call| mark_lifetime(machine, call, true),
        "lifetime.end" => |machine, call| mark_lifetime(machine, call, false),
        "memcpy.element.unordered.atomic" => |machine, call| copy(machine, call, false),
        "memmove.element.unordered.atomic" => |machine, call| copy(machine, call, true),
        "memset.element.unordered.atomic" => fill,
        "memset.pattern" => fill_with_pattern,
        "invariant.start" => start_invariant,
        "invariant.end" => end_invariant,
        "ptrmask" => mask_pointer,
        "load.relative" => |machine, call| {
            let (table, offset) = (call.pointer(0)?, call.int(1)?.low_signed());
            let distance = machine.load(table.plus(offset as u64), &Layout::int(32))?;
            machine.map_ints(call.result_type(), &[distance], &mut |_, it| {
                Ok(Pointer::from_address(table.address.wrapping_add_signed(it[0].low_signed()))
                    .into())
            })
        },
        "stacksave" => |machine, _| Ok(Pointer::from_address(*machine.memory.stack_top()).into()),
        "stackrestore" => |machine, call| {
            machine.restore_stack(call.pointer(0)?.address);
            Ok(Value::Void)
        },
        "va_start" => {
            |machine, call| machine.start_variadic(call.pointer(0)?).map(|()| Value::Void)
        }
        "va_end" => |machine, call| machine.end_variadic(call.pointer(0)?).map(|()| Value::Void),
        "va_copy" => |machine, call| {
            machine.copy_variadic(call.pointer(0)?, call.pointer(1)?).map(|()| Value::Void)
        },
        _ => return None,
    })
}

fn mark_lifetime(machine: &mut Machine, call: &Call, is_alive: bool) -> Step<Value> {
    if let Some(&Value::Pointer(pointer)) = call.arguments.last() {
        machine.memory.mark_lifetime(pointer, is_alive);
    }
    Ok(Value::Void)
}

/// A size of -1 says only that the size varies.
fn start_invariant(machine: &mut Machine, call: &Call) -> Step<Value> {
    let (size, Value::Pointer(start)) = (call.int(0)?, &call.arguments[1]) else {
        return Ok(Pointer::NULL.into());
    };
    if !size.is_negative() {
        machine.spend(size.low() / 8)?;
        machine.memory.start_invariant(*start, size.low(), Until::Ended);
    }
    Ok(Pointer::NULL.into())
}

fn end_invariant(machine: &mut Machine, call: &Call) -> Step<Value> {
    if let Value::Pointer(start) = call.arguments[2] {
        machine.memory.end_invariant(start, call.int(1)?.low());
    }
    Ok(Value::Void)
}

fn copy(machine: &mut Machine, call: &Call, may_overlap: bool) -> Step<Value> {
    let size = call.int(2)?.saturated();
    if size > 0 {
        let (to, from) = (address(machine, call, 0)?, address(machine, call, 1)?);
        machine.copy(to, from, size, may_overlap)?;
        note(machine, call, AccessKind::Read, from, size)?;
        note(machine, call, AccessKind::Write, to, size)?;
    }
    Ok(Value::Void)
}

fn fill(machine: &mut Machine, call: &Call) -> Step<Value> {
    let size = call.int(2)?.saturated();
    if size > 0 {
        let to = address(machine, call, 0)?;
        let byte = machine.memory.encode(&call.arguments[1], &Layout::int(8))[0];
        machine.memory.fill(to, size, byte)?;
        machine.spend(size / 8)?;
        note(machine, call, AccessKind::Write, to, size)?;
    }
    Ok(Value::Void)
}

fn fill_with_pattern(machine: &mut Machine, call: &Call) -> Step<Value> {
    let (ty, count) = (call.argument_type(1), call.int(2)?.saturated());
    machine.spend(count)?;
    let flags = if call.int(3)?.is_zero() { Flags::NONE } else { Flags::VOLATILE };
    for index in 0..count {
        let to = address(machine, call, 0)?.plus(index * ty.stride);
        machine.store_as(to, ty, &call.arguments[1], flags, Atomicity::PLAIN)?;
    }
    Ok(Value::Void)
}

/// The bits above the index type stay as they are.
fn mask_pointer(machine: &mut Machine, call: &Call) -> Step<Value> {
    machine.lanewise(call.result_type(), call.arguments, &mut |machine, values| {
        let cleared = match machine.pick(&values[1]) {
            Ok(mask) => mask.not().low(),
            Err(origin) => return Ok(Value::Poison(origin)),
        };
        let pointer = match &values[0] {
            Value::Pointer(pointer) => *pointer,
            other => match machine.pick(other) {
                Ok(address) => Pointer::from_address(address.low()),
                Err(origin) => return Ok(Value::Poison(origin)),
            },
        };
        Ok(Pointer { address: machine.address_of(pointer) & !cleared, ..pointer }.into())
    })
}

fn address(machine: &Machine, call: &Call, index: usize) -> Step<Pointer> {
    machine.dereference(&call.arguments[index], call.argument_type(index), 1)
}

fn note(machine: &mut Machine, call: &Call, kind: AccessKind, at: Pointer, size: u64) -> Step {
    // The atomic forms have the size of an element there.
    let flags = if *call.int(3)? == true.into() { Flags::VOLATILE } else { Flags::NONE };
    machine.note_access(kind, at, size, &Value::Void, flags, Atomicity::PLAIN);
    Ok(())
}

impl Machine {
    /// As `memmove`, or as `memcpy`, whose ranges are equal or do not overlap.
    pub fn copy(&mut self, to: Pointer, from: Pointer, size: u64, may_overlap: bool) -> Step {
        self.memory.copy(to, from, size, self.site())?;
        if !may_overlap && (1..size).contains(&to.address.abs_diff(from.address)) {
            return Err(Stop::undefined("the source and the destination of `memcpy` overlap"));
        }
        self.spend(size / 8)
    }
}
