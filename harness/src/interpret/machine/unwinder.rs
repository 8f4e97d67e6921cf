use std::rc::Rc;

use crate::interpret::{Pointer, Reply, Thrown, library};

/// The functions of the unwinder itself, which the languages' runtimes call.
pub fn find_unwinder(name: &str) -> Option<library::Handler> {
    Some(match name {
        "_CxxThrowException" => super::funclet::throw_msvc,
        "_Unwind_RaiseException" => |machine, _, call| {
            // Such a runtime frees its exceptions itself.
            let (handle, memory) = (call.pointer(0)?, &machine.memory);
            machine
                .thrown
                .retain(|it| memory.object_of(it.handle).is_some_and(|object| !object.is_freed()));
            machine.thrown.push(Thrown {
                handle,
                type_name: Rc::default(),
                type_info: Pointer::NULL,
                adjusted: handle,
            });
            Ok(Reply::Throw(handle))
        },
        "_Unwind_Resume" | "_Unwind_Resume_or_Rethrow" => {
            |_, _, call| call.pointer(0).map(Reply::Throw)
        }
        _ => return None,
    })
}
