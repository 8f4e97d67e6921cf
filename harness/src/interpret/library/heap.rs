use super::Handler;
use crate::interpret::{Machine, ObjectKind, Pointer, Reply, Step, Stop, Value};

pub fn find(name: &str) -> Option<Handler> {
    Some(match name {
        "malloc" => |machine, _, call| {
            let pointer = machine.memory.allocate(
                ObjectKind::Heap("malloc"),
                call.int(0)?.saturated(),
                16,
            )?;
            Ok(Reply::Return(pointer.into()))
        },
        "free" => |machine, _, call| {
            machine.release(call.pointer(0)?, "malloc")?;
            Ok(Reply::Return(Value::Void))
        },
        _ => return None,
    })
}

impl Machine {
    /// Frees what a function of that family allocated. Null is left alone.
    pub fn release(&mut self, pointer: Pointer, family: &'static str) -> Step {
        if pointer.is_null() {
            return Ok(());
        }
        let object = self.memory.find(pointer, 0)?;
        // What a supplier gives may be any part of a block from any allocator.
        let is_supplied =
            matches!(object.kind, ObjectKind::Given(_)) && self.memory.supplier.is_some();
        if !is_supplied && matches!(object.kind, ObjectKind::Given(_) | ObjectKind::External(_)) {
            return Err(Stop::refused("freeing memory that the run did not allocate"));
        }
        if !is_supplied
            && (object.kind != ObjectKind::Heap(family) || object.base != pointer.address)
        {
            return Err(Stop::undefined(
                "freeing a pointer that the matching allocator did not give",
            ));
        }
        if !self.memory.loans.may_free(object, pointer) {
            return Err(Stop::undefined("freeing that `nofree` rules out"));
        }
        self.memory.free(object.provenance);
        Ok(())
    }
}
