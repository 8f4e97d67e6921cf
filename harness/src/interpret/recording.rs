//! What watched values and instructions did during a run.

use rustc_hash::FxHashMap;

use super::{AccessKind, Event, Limit, Observing, Program, Site, Slot, Step, Stop, Type, Value};
use crate::Result;
use crate::llvm::Val;
use crate::world::label;

/// One read or write of memory by a watched instruction.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[non_exhaustive]
pub struct Touch {
    /// The address of the first byte, in the interpreter's memory.
    pub address: u64,
    /// How many bytes.
    pub size: u64,
    /// Whether it writes them.
    pub is_write: bool,
    /// Counts up with each thing that the run records, so it orders those of different instructions.
    pub time: u64,
}

#[derive(Default)]
pub(super) struct Recording {
    pub watched: FxHashMap<Site, Watched>,
    time: u64,
}

pub(super) struct Watched {
    pub value: Val,
    pub ty: Type,
    pub values: Vec<Value>,
    pub touches: Vec<Touch>,
}

impl Recording {
    /// Adds the functions that the values are in.
    pub fn add_owners(watched: &[Val], roots: &mut Vec<Val>) -> Result {
        for value in watched {
            match value
                .function()
                .filter(|owner| value.as_block().is_none() && !owner.is_declaration())
            {
                Some(owner) if roots.contains(&owner) => {}
                Some(owner) => roots.push(*owner),
                None => bail!(
                    "{} cannot be watched: it is not an instruction or a parameter",
                    label(*value)
                ),
            }
        }
        Ok(())
    }

    /// The program was lowered from these roots.
    pub fn new(program: &Program, roots: &[Val], watched: &[Val]) -> (Recording, Observing) {
        let (mut recording, mut observing) = (Recording::default(), Observing::default());
        let wanted: rustc_hash::FxHashSet<&Val> = watched.iter().collect();
        let owners = roots.iter().filter_map(|root| root.as_func()).filter(|_| !watched.is_empty());
        for (id, owner) in owners.enumerate() {
            let slots = owner.instructions().map(|inst| *inst).chain(owner.arguments()).enumerate();
            for (slot, value) in slots.filter(|(_, value)| wanted.contains(value)) {
                let function = &program.functions[id];
                let (ty, values, touches) = (function.types[slot].clone(), Vec::new(), Vec::new());
                recording
                    .watched
                    .insert(function.site(slot as Slot), Watched { value, ty, values, touches });
                observing.traced.push(id);
            }
        }
        (recording, observing)
    }

    /// The record counts against the limit of memory on its own.
    pub fn add(&mut self, event: Event, limit: u64) -> Step {
        match event {
            Event::Value(site, value) if let Some(watched) = self.watched.get_mut(&site) => {
                watched.values.push(value)
            }
            Event::Access(access) if let Some(watched) = self.watched.get_mut(&access.site) => {
                let (address, is_write) =
                    (access.pointer.address, access.kind == AccessKind::Write);
                watched.touches.push(Touch {
                    address,
                    size: access.size,
                    is_write,
                    time: self.time,
                });
            }
            _ => return Ok(()),
        }
        self.time += 1;
        if self.time * size_of::<Value>() as u64 > limit {
            Err(Stop::limit(Limit::Memory, limit))
        } else {
            Ok(())
        }
    }
}
