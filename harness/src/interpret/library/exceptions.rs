//! Throwing and catching, as the Itanium C++ ABI has them. An exception's handle is its object.

use std::rc::Rc;

use super::Handler;
use crate::interpret::{
    Call, Host, Layout, Machine, ObjectKind, Pointer, Reason, Reply, Step, Stop, Thrown, Value,
};

const FAMILY: &str = "__cxa_allocate_exception";

#[derive(Default)]
pub struct State {
    /// The exceptions whose handlers have begun and not ended, once for each handler.
    pub caught: Vec<Pointer>,
    /// Those of them that are in flight again.
    rethrown: Vec<Pointer>,
    /// Each exception that has one, with its destructor.
    destructors: Vec<(Pointer, Pointer)>,
}

pub fn find(name: &str) -> Option<Handler> {
    Some(match name {
        "__cxa_allocate_exception" => |machine, _, call| {
            let size = call.int(0)?.saturated();
            Ok(Reply::Return(machine.memory.allocate(ObjectKind::Heap(FAMILY), size, 16)?.into()))
        },
        "__cxa_free_exception" => |machine, _, call| {
            machine.release(call.pointer(0)?, FAMILY).map(|()| Reply::Return(Value::Void))
        },
        "__cxa_throw" => throw,
        "__cxa_rethrow" => |machine, _, _| {
            let state = &mut machine.library.exceptions;
            let Some(&handle) = state.caught.last() else {
                return Err(Stop::new(Reason::Abort)
                    .with_detail("`std::terminate`, with nothing to rethrow"));
            };
            state.rethrown.push(handle);
            Ok(Reply::Throw(handle))
        },
        "__cxa_get_exception_ptr" => {
            |machine, _, call| Ok(Reply::Return(in_flight(machine, call)?.adjusted.into()))
        }
        "__cxa_begin_catch" => |machine, _, call| {
            let Thrown { handle, adjusted, .. } = in_flight(machine, call)?;
            let state = &mut machine.library.exceptions;
            state.rethrown.retain(|&other| other != handle);
            state.caught.push(handle);
            Ok(Reply::Return(adjusted.into()))
        },
        "__cxa_end_catch" => end_catch,
        _ => return None,
    })
}

/// What a handler for `type_info` gets, if it catches the exception.
pub fn catches(
    machine: &mut Machine,
    type_info: Pointer,
    thrown: &Thrown,
) -> Step<Option<Pointer>> {
    let is_same = machine.symbol_at(type_info).is_some_and(|it| it.name == thrown.type_name);
    Ok((type_info.is_null() || is_same).then_some(thrown.handle))
}

fn in_flight(machine: &Machine, call: &Call) -> Step<Thrown> {
    let thrown = machine.thrown(call.pointer(0)?).cloned();
    thrown.ok_or_else(|| Stop::refused("catching something that is not an exception in flight"))
}

fn throw(machine: &mut Machine, _: &mut dyn Host, call: &Call) -> Step<Reply> {
    let (handle, type_info, destructor) = (call.pointer(0)?, call.pointer(1)?, call.pointer(2)?);
    let type_name =
        machine.symbol_at(type_info).map(|symbol| symbol.name.clone()).unwrap_or_default();
    machine.thrown.push(Thrown { handle, type_name, type_info, adjusted: handle });
    if !destructor.is_null() {
        machine.library.exceptions.destructors.push((handle, destructor));
    }
    Ok(Reply::Throw(handle))
}

fn end_catch(machine: &mut Machine, host: &mut dyn Host, _: &Call) -> Step<Reply> {
    let state = &mut machine.library.exceptions;
    let is_done = |handle: &Pointer, state: &State| {
        !state.caught.contains(handle) && !state.rethrown.contains(handle)
    };
    let Some(handle) = state.caught.pop().filter(|handle| is_done(handle, state)) else {
        return Ok(Reply::Return(Value::Void));
    };
    let destructor = state.destructors.extract_if(.., |(object, _)| *object == handle).next();
    machine.thrown.retain(|thrown| thrown.handle != handle);
    let mut reply = Reply::Return(Value::Void);
    if let Some((_, destructor)) = destructor {
        let function = machine.function_at(destructor);
        let function =
            function.ok_or_else(|| Stop::refused("a destructor that is not a function"))?;
        if let thrown @ Reply::Throw(_) = machine.call(host, function, &[handle.into()])? {
            reply = thrown;
        }
    }
    if machine
        .memory
        .object(handle.provenance)
        .is_some_and(|it| it.kind == ObjectKind::Heap(FAMILY) && it.is_live())
    {
        machine.memory.free(handle.provenance);
    }
    Ok(reply)
}

impl Machine {
    /// Makes an exception for a host to throw: a value, and the name of its `type_info`.
    pub fn new_exception(&mut self, type_name: &str, ty: &Layout, value: &Value) -> Step<Pointer> {
        let handle = self.memory.allocate(ObjectKind::Heap(FAMILY), ty.stride, 16)?;
        self.memory.poke(handle, &self.memory.encode(value, ty));
        let variable = self.program.variable_named(type_name).filter(|_| !type_name.is_empty());
        let type_info = variable.map_or(Pointer::NULL, |index| self.variable_address(index));
        self.thrown.push(Thrown {
            handle,
            type_name: Rc::from(type_name),
            type_info,
            adjusted: handle,
        });
        Ok(handle)
    }
}
