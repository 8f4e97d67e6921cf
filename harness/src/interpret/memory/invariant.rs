//! Bytes that `!invariant.load` or `llvm.invariant.start` says do not change.
//!
//! Only a later write of other bits breaks the promise, so what initialised them does not.

use std::ops::Range;

use super::{Memory, Object, Pointer};
use crate::interpret::{Step, Stop};

/// The bits that a byte keeps.
#[derive(Clone, Copy)]
pub(super) struct Invariant {
    bits: u8,
    until: Until,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Until {
    /// The end of the object's lifetime.
    Death,
    /// A call of [`Memory::end_invariant`].
    Ended,
}

impl Memory {
    /// Holds the well-defined ones among these bytes to their present bits.
    pub fn start_invariant(&mut self, pointer: Pointer, size: u64, until: Until) {
        let Some((object, addresses)) = self.changeable_bytes(pointer, size) else { return };
        for address in addresses {
            let byte = object.byte(address);
            if byte.is_well_defined() {
                object.invariants.entry(address).or_insert(Invariant { bits: byte.bits, until });
            }
        }
        object.update_keys();
    }

    pub fn end_invariant(&mut self, pointer: Pointer, size: u64) {
        let Some((object, addresses)) = self.changeable_bytes(pointer, size) else { return };
        object.invariants.extract_if(addresses, |_, it| it.until == Until::Ended).for_each(drop);
        object.update_keys();
    }

    /// Those of the bytes that are in the pointer's object, if a write could change them.
    fn changeable_bytes(&mut self, at: Pointer, size: u64) -> Option<(&mut Object, Range<u64>)> {
        let object = self.object_of(at).filter(|object| {
            object.is_live() && !object.is_read_only && object.contains(at.address, 1)
        })?;
        let end = at.address.saturating_add(size).min(object.base + object.size);
        Some((self.changing(object.provenance.slot()), at.address..end))
    }
}

impl Object {
    /// Checks bytes that were just written.
    pub(super) fn check_invariants(&self, address: u64, size: u64) -> Step {
        if self.invariants.is_empty() {
            return Ok(());
        }
        let changed = self.invariants.range(address..address + size).find(|&(&at, invariant)| {
            self.byte(at).is_well_defined() && self.byte(at).bits != invariant.bits
        });
        let Some((_, invariant)) = changed else { return Ok(()) };
        Err(Stop::undefined(match invariant.until {
            Until::Death => "a write changes memory that an `!invariant.load` has read",
            Until::Ended => "a write changes memory after `llvm.invariant.start`",
        }))
    }
}
