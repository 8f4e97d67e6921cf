use super::Handler;
use super::bytes::OWN;
use crate::interpret::{Call, Layout, Machine, ObjectKind, Pointer, Step, Value};

// As Linux numbers them.
pub const EINVAL: i32 = 22;
pub const EDOM: i32 = 33;
pub const ERANGE: i32 = 34;

/// It gets an address only when the program asks for one.
#[derive(Default)]
pub struct Errno {
    number: i32,
    address: Option<Pointer>,
}

pub fn find(name: &str) -> Option<Handler> {
    match name {
        "__errno_location" | "__error" | "_errno" => {
            Some(|machine, _, call| call.returns(machine.errno_address()?))
        }
        _ => None,
    }
}

impl Machine {
    fn errno_address(&mut self) -> Step<Pointer> {
        if let Some(address) = self.library.errno.address {
            return Ok(address);
        }
        let address = self.memory.allocate(ObjectKind::Heap(OWN), 4, 4)?;
        self.library.errno.address = Some(address);
        self.store_errno(self.library.errno.number);
        Ok(address)
    }

    /// Zero leaves it as it is, and so does a call whose attributes say that it writes none.
    pub(super) fn set_errno(&mut self, call: &Call, number: i32) {
        let effects = call.effects();
        if number != 0 && (effects.errno.write || effects.other.write) {
            self.store_errno(number);
        }
    }

    fn store_errno(&mut self, number: i32) {
        self.library.errno.number = number;
        if let Some(address) = self.library.errno.address {
            let bytes = self.memory.encode(&Value::int(32, number as u64), &Layout::int(32));
            self.memory.poke(address, &bytes);
        }
    }
}
