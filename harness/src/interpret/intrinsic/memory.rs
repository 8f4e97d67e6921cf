use super::Handler;
use crate::interpret::{
    AccessKind, Atomicity, Call, Flags, Layout, Machine, Pointer, Step, Stop, Value,
};

pub fn find(name: &str) -> Option<Handler> {
    Some(match name {
        "memcpy" | "memcpy.inline" => |machine, call| copy(machine, call, false),
        "memmove" => |machine, call| copy(machine, call, true),
        "memset" | "memset.inline" => fill,
        "lifetime.start" => |machine, call| mark_lifetime(machine, call, true),
        "lifetime.end" => |machine, call| mark_lifetime(machine, call, false),
        _ => return None,
    })
}

fn mark_lifetime(machine: &mut Machine, call: &Call, is_alive: bool) -> Step<Value> {
    if let Some(&Value::Pointer(pointer)) = call.arguments.last() {
        machine.memory.mark_lifetime(pointer, is_alive);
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

fn address(machine: &Machine, call: &Call, index: usize) -> Step<Pointer> {
    machine.dereference(&call.arguments[index], call.argument_type(index), 1)
}

fn note(machine: &mut Machine, call: &Call, kind: AccessKind, at: Pointer, size: u64) -> Step {
    let flags = if call.int(3)?.is_zero() { Flags::NONE } else { Flags::VOLATILE };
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
