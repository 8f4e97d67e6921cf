//! The guards of static variables. The first byte says that one is made, and the second that it is
//! being made.

use super::Handler;
use crate::interpret::Stop;

pub fn find(name: &str) -> Option<Handler> {
    Some(match name {
        "__cxa_guard_acquire" => |machine, _, call| {
            let guard = call.pointer(0)?;
            match machine.read_bytes(guard, 2)?[..] {
                [0, 0] => machine.write_bytes(guard, &[0, 1]).and(call.returns(1)),
                [0, _] => {
                    Err(Stop::undefined("a static variable's initialiser needs that variable"))
                }
                _ => call.returns(0),
            }
        },
        "__cxa_guard_release" => {
            |machine, _, call| call.returns(machine.write_bytes(call.pointer(0)?, &[1, 0])?)
        }
        "__cxa_guard_abort" => {
            |machine, _, call| call.returns(machine.write_bytes(call.pointer(0)?, &[0, 0])?)
        }
        // What `<iostream>` runs at the start and at the end.
        "_ZNSt8ios_base4InitC1Ev" | "_ZNSt8ios_base4InitD1Ev" => |_, _, call| call.returns(()),
        _ => return None,
    })
}
