//! Throwing and catching. An exception's handle is its object.
//!
//! It lives while it has a reference: one for each flight, each handler and each `exception_ptr`.

use std::mem::replace;
use std::rc::Rc;

use super::{Handler, catches};
use crate::interpret::{
    Call, Host, Layout, Machine, ObjectKind, Pointer, Reason, Reply, Step, Stop, Thrown, Value,
};

pub const FAMILY: &str = "__cxa_allocate_exception";

#[derive(Default)]
pub struct Exceptions {
    /// The exceptions whose handlers have begun and not ended, once for each handler.
    pub caught: Vec<Pointer>,
    /// The types of the last filter that an exception did not pass.
    pub broken_filter: Vec<Value>,
    /// Each exception, once for each reference but its first.
    references: Vec<Pointer>,
    /// Each exception that has one, with its destructor.
    destructors: Vec<(Pointer, Pointer)>,
    in_flight: u64,
    terminate_handler: Option<Pointer>,
    unexpected_handler: Option<Pointer>,
}

pub fn find(name: &str) -> Option<Handler> {
    Some(match name {
        "__cxa_allocate_exception" => {
            |machine, _, call| call.returns(machine.reserve(FAMILY, call.size(0)?, 16)?)
        }
        "__cxa_free_exception" => {
            |machine, _, call| call.returns(machine.release(call.pointer(0)?, FAMILY)?)
        }
        "__cxa_throw" => |machine, _, call| {
            let handle = register(machine, call)?;
            Ok(machine.throw(handle))
        },
        "__cxa_rethrow" => |machine, host, _| match machine.library.exceptions.caught.last() {
            Some(&handle) => Ok(machine.throw_again(handle)),
            None => Err(machine.terminate(host, "a `throw` with nothing to rethrow")),
        },
        "__cxa_get_exception_ptr" => {
            |machine, _, call| call.returns(in_flight(machine, call)?.adjusted)
        }
        "__cxa_begin_catch" => |machine, _, call| call.returns(begin_catch(machine, call)?),
        "__cxa_end_catch" => |machine, host, call| match end_catch(machine, host)? {
            Some(thrown) => Ok(Reply::Throw(thrown)),
            None => call.returns(()),
        },
        "__cxa_call_unexpected" => call_unexpected,
        "_ZSt9terminatev" | "__cxa_call_terminate" => {
            |machine, host, _| Err(machine.terminate(host, "`std::terminate`"))
        }
        "_ZSt13set_terminatePFvvE" => |machine, _, call| {
            let handler = Some(call.pointer(0)?).filter(|handler| !handler.is_null());
            call.returns(replace(&mut machine.library.exceptions.terminate_handler, handler))
        },
        "_ZSt14set_unexpectedPFvvE" => |machine, _, call| {
            let handler = Some(call.pointer(0)?).filter(|handler| !handler.is_null());
            call.returns(replace(&mut machine.library.exceptions.unexpected_handler, handler))
        },
        "_ZSt18uncaught_exceptionv" => {
            |machine, _, call| call.returns(machine.library.exceptions.in_flight > 0)
        }
        "_ZSt19uncaught_exceptionsv" => {
            |machine, _, call| call.returns(machine.library.exceptions.in_flight)
        }
        _ => return find_exception_ptr(name),
    })
}

/// An `exception_ptr` holds a handle or null, and is passed by its address.
fn find_exception_ptr(name: &str) -> Option<Handler> {
    Some(match name.strip_prefix("_ZNSt15__exception_ptr13exception_ptr").unwrap_or(name) {
        "_ZSt17current_exceptionv" => |machine, _, call| {
            let state = &mut machine.library.exceptions;
            let handle = state.caught.last().copied();
            state.references.extend(handle);
            call.returns(machine.write_pointer(call.pointer(0)?, handle.unwrap_or(Pointer::NULL))?)
        },
        "_ZSt17rethrow_exceptionNSt15__exception_ptr13exception_ptrE" => {
            |machine, _, call| match machine.read_pointer(call.pointer(0)?)? {
                handle if handle.is_null() => {
                    Err(Stop::undefined("rethrowing a null `exception_ptr`"))
                }
                handle => Ok(machine.throw_again(handle)),
            }
        }
        "9_M_addrefEv" => |machine, _, call| {
            let handle = machine.read_pointer(call.pointer(0)?)?;
            machine.library.exceptions.references.push(handle);
            call.returns(())
        },
        "10_M_releaseEv" => |machine, host, call| {
            let handle = machine.read_pointer(call.pointer(0)?)?;
            machine.drop_exception(host, handle)?;
            call.returns(machine.write_pointer(call.pointer(0)?, Pointer::NULL)?)
        },
        // `make_exception_ptr` calls these two, and the second takes over the first reference.
        "__cxa_init_primary_exception" => |machine, _, call| call.returns(register(machine, call)?),
        "C1EPv" | "C2EPv" if name.starts_with("_Z") => |machine, _, call| {
            call.returns(machine.write_pointer(call.pointer(0)?, call.pointer(1)?)?)
        },
        _ => return None,
    })
}

/// From the arguments of `__cxa_throw`.
fn register(machine: &mut Machine, call: &Call) -> Step<Pointer> {
    let (handle, type_info, destructor) = (call.pointer(0)?, call.pointer(1)?, call.pointer(2)?);
    let type_name =
        machine.symbol_at(type_info).map(|symbol| symbol.name.clone()).unwrap_or_default();
    machine.add_exception(Thrown { handle, type_name, type_info, adjusted: handle }, destructor);
    Ok(handle)
}

fn in_flight(machine: &Machine, call: &Call) -> Step<Thrown> {
    let thrown = machine.thrown(call.pointer(0)?).cloned();
    thrown.ok_or_else(|| Stop::refused("catching something that is not an exception in flight"))
}

/// The handler takes over the reference of the flight.
fn begin_catch(machine: &mut Machine, call: &Call) -> Step<Pointer> {
    let Thrown { handle, adjusted, .. } = in_flight(machine, call)?;
    let state = &mut machine.library.exceptions;
    state.in_flight = state.in_flight.saturating_sub(1);
    state.caught.push(handle);
    Ok(adjusted)
}

/// Gives what the destructor threw.
fn end_catch(machine: &mut Machine, host: &mut dyn Host) -> Step<Option<Pointer>> {
    let handle = machine.library.exceptions.caught.pop();
    machine.drop_exception(
        host,
        handle.ok_or_else(|| Stop::undefined("ending a handler that has not begun"))?,
    )
}

/// The handler may throw something that the broken specification allows.
fn call_unexpected(machine: &mut Machine, host: &mut dyn Host, call: &Call) -> Step<Reply> {
    const PROBLEM: &str = "an exception that its function's specification does not allow";
    let allowed = machine.library.exceptions.broken_filter.clone();
    begin_catch(machine, call)?;
    let Some(handler) = machine.library.exceptions.unexpected_handler else {
        return Err(machine.terminate(host, PROBLEM));
    };
    if let Reply::Throw(handle) = machine.call_back(host, handler, &[])?
        && let Some(thrown) = machine.thrown(handle).cloned()
    {
        for type_info in &allowed {
            let &Value::Pointer(type_info) = type_info else { continue };
            if catches(machine, type_info, &thrown)?.is_some() {
                return end_catch(machine, host).map(|_| Reply::Throw(handle));
            }
            if machine.symbol_at(type_info).is_some_and(|it| &*it.name == "_ZTISt13bad_exception") {
                return Err(Stop::refused("`std::bad_exception` in a specification"));
            }
        }
    }
    Err(machine.terminate(host, PROBLEM))
}

impl Machine {
    /// Makes an exception for a host to throw: a value, and the name of its `type_info`.
    pub fn new_exception(&mut self, type_name: &str, ty: &Layout, value: &Value) -> Step<Pointer> {
        let handle = self.reserve(FAMILY, ty.stride, 16)?;
        self.memory.poke(handle, &self.memory.encode(value, ty));
        let variable = self.program.variable_named(type_name).filter(|_| !type_name.is_empty());
        let type_info = variable.map_or(Pointer::NULL, |index| self.variable_address(index));
        let type_name = Rc::from(type_name);
        self.thrown.push(Thrown { handle, type_name, type_info, adjusted: handle });
        Ok(handle)
    }

    /// The destructor may be null.
    pub(super) fn add_exception(&mut self, thrown: Thrown, destructor: Pointer) {
        if !destructor.is_null() {
            self.library.exceptions.destructors.push((thrown.handle, destructor));
        }
        self.thrown.push(thrown);
    }

    pub(super) fn throw(&mut self, handle: Pointer) -> Reply {
        self.library.exceptions.in_flight += 1;
        Reply::Throw(handle)
    }

    fn throw_again(&mut self, handle: Pointer) -> Reply {
        self.library.exceptions.references.push(handle);
        self.throw(handle)
    }

    /// Gives up a reference. With the last one the exception ends, and its destructor may throw.
    pub fn drop_exception(
        &mut self,
        host: &mut dyn Host,
        handle: Pointer,
    ) -> Step<Option<Pointer>> {
        let state = &mut self.library.exceptions;
        if state.references.extract_if(.., |other| *other == handle).next().is_some() {
            return Ok(None);
        }
        let destructor = state.destructors.extract_if(.., |(object, _)| *object == handle).next();
        self.thrown.retain(|thrown| thrown.handle != handle);
        let reply = destructor.map(|(_, it)| self.call_back(host, it, &[handle])).transpose()?;
        let object = self.memory.object(handle.provenance);
        if object.is_some_and(|it| it.kind == ObjectKind::Heap(FAMILY) && it.is_live()) {
            self.memory.free(handle.provenance);
        }
        Ok(if let Some(Reply::Throw(thrown)) = reply { Some(thrown) } else { None })
    }

    /// Runs the handler of `std::terminate`, which may end the run in its own way.
    pub fn terminate(&mut self, host: &mut dyn Host, cause: &str) -> Stop {
        let handler = self.library.exceptions.terminate_handler.take();
        let stop = handler.and_then(|handler| self.call_back(host, handler, &[]).err());
        stop.unwrap_or_else(|| Stop::new(Reason::Abort).with_detail(cause))
    }
}
