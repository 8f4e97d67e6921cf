//! POSIX threads that never wait. Each runs to its end when it is made, which is one of the
//! schedules that the system may take.

use std::mem::take;
use std::rc::Rc;

use super::Handler;
use super::bytes::OWN;
use crate::interpret::{
    Call, ChoiceKind, Host, Machine, Pointer, Reply, Step, Stop, Thrown, Value,
};

#[derive(Default)]
pub struct Threads {
    /// The result of each thread, until it is joined. A thread's number is its position plus one.
    results: Vec<Option<Pointer>>,
    /// The exception by which `pthread_exit` unwinds a thread, and the thread's result.
    exiting: Option<(Pointer, Pointer)>,
    running: usize,
}

pub fn find(name: &str) -> Option<Handler> {
    Some(match name {
        "pthread_create" => create,
        "pthread_join" => |machine, _, call| {
            let index = (call.size(0)? as usize).wrapping_sub(1);
            let result = machine.library.threads.results.get_mut(index).and_then(Option::take);
            let result =
                result.ok_or_else(|| Stop::undefined("joining a thread that is not there"))?;
            if !call.pointer(1)?.is_null() {
                machine.write_pointer(call.pointer(1)?, result)?;
            }
            call.returns(0)
        },
        "pthread_exit" => |machine, _, call| {
            if machine.library.threads.running == 0 {
                return Err(Stop::refused("`pthread_exit` on the first thread"));
            }
            let handle = machine.reserve(OWN, 0, 1)?;
            let (type_name, type_info) = (Rc::default(), Pointer::NULL);
            machine.thrown.push(Thrown { handle, type_name, type_info, adjusted: handle });
            machine.library.threads.exiting = Some((handle, call.pointer(0)?));
            Ok(Reply::Throw(handle))
        },
        _ => return None,
    })
}

fn create(machine: &mut Machine, host: &mut dyn Host, call: &Call) -> Step<Reply> {
    let mut names = machine.program.functions.iter().map(|function| &function.symbol.name);
    if names.any(|name| name.starts_with("llvm.threadlocal.address")) {
        return Err(Stop::refused("threads in a program that has thread-local variables"));
    }
    machine.note(ChoiceKind::Unspecified);
    machine.library.threads.results.push(None);
    let number = machine.library.threads.results.len();
    machine.write_word(call.pointer(0)?, number as u64)?;
    let handling = take(&mut machine.library.exceptions.caught);
    machine.library.threads.running += 1;
    let reply = machine.call_back(host, call.pointer(2)?, &[call.pointer(3)?])?;
    machine.library.threads.running -= 1;
    machine.library.exceptions.caught = handling;
    let result = match (reply, machine.library.threads.exiting.take()) {
        (Reply::Return(Value::Pointer(result)), _) => result,
        (Reply::Return(_), _) => Pointer::NULL,
        (Reply::Throw(handle), Some((exit, result))) if handle == exit => {
            machine.drop_exception(host, handle)?;
            result
        }
        _ => return Err(machine.terminate(host, "an exception that left a thread")),
    };
    machine.library.threads.results[number - 1] = Some(result);
    call.returns(0)
}
