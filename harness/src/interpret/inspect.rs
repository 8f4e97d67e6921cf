//! The interpreter's memory, as Rust reads and writes it.

use std::borrow::BorrowMut;
use std::cell::RefCell;

use super::arguments::kind_of;
use super::{Byte, Machine, Pointer, Reason, Site, Step};
use crate::exec::{Backend, Contents, Variable, no_such_variable};
use crate::{Error, IrWorld, Result};

/// A machine that has ended its run, or waits for a closure.
pub(super) struct Inspected<'w, M> {
    pub world: &'w IrWorld,
    pub machine: RefCell<M>,
}

impl<M: BorrowMut<Machine>> Inspected<'_, M> {
    fn access<T>(
        &self,
        address: u64,
        step: impl FnOnce(&mut Machine, Pointer) -> Step<T>,
    ) -> Result<T> {
        let machine = &mut *self.machine.borrow_mut();
        step(machine.borrow_mut(), Pointer::from_address(address)).map_err(|stop| {
            Error::fault(match (stop.reason(), &*stop.0.detail) {
                (Reason::Undefined(rule), "") => rule.to_owned(),
                (Reason::Undefined(rule), detail) => format!("{rule}: {detail}"),
                (_, detail) => format!("cannot access {detail}"),
            })
        })
    }
}

impl<M: BorrowMut<Machine>> Backend for Inspected<'_, M> {
    fn world(&self) -> &IrWorld {
        self.world
    }

    fn read(&self, address: u64, size: u64) -> Result<Contents> {
        self.access(address, |machine, start| {
            let bytes = machine.memory.read(start, size, Site::OUTSIDE)?;
            let ill_defined = (0..bytes.len()).filter(|&at| !bytes[at].is_well_defined()).collect();
            let mut bits = Vec::with_capacity(bytes.len());
            for byte in bytes {
                // So that the object is quickly found by its address.
                machine.memory.expose(byte.provenance);
                bits.push(byte.bits);
            }
            Ok(Contents { bytes: bits, ill_defined })
        })
    }

    fn read_string(&self, address: u64) -> Result<Vec<u8>> {
        self.access(address, |machine, start| {
            let provenance = machine.memory.find(start, 1)?.provenance;
            machine.read_string(Pointer { provenance, ..start })
        })
    }

    fn write(&self, address: u64, bytes: &[u8]) -> Result {
        let bytes: Vec<Byte> = bytes.iter().copied().map(Byte::new).collect();
        self.access(address, |machine, start| machine.memory.write(start, &bytes))
    }

    fn variable(&self, name: &str) -> Result<Variable> {
        let machine = &mut *self.machine.borrow_mut();
        let machine: &mut Machine = machine.borrow_mut();
        let Some(index) = machine.program.variable_named(name) else {
            if self.world.ir().global(name).is_some_and(|it| it.is_global_variable()) {
                bail!("nothing that runs refers to `@{name}`, so it is not in the run's memory");
            }
            return Err(no_such_variable(self.world.ir(), name));
        };
        let start = machine.variable_address(index);
        machine.memory.expose(start.provenance);
        let variable = &machine.program.variables[index];
        Ok(Variable {
            name: name.to_owned(),
            address: start.address,
            kind: kind_of(&variable.ty),
            size: variable.ty.size,
            is_constant: variable.is_constant,
        })
    }
}
