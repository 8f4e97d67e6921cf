//! Checked reads and writes of bytes.

use std::ops::Range;

use super::object::{Chunk, State};
use super::{Byte, Memory, Object, ObjectKind, Pointer, Provenance, Verdict};
use crate::interpret::{Cause, Origin, Site, Step, Stop};

/// The addresses that a read gets poison from, each with the reason.
type Forbidden = Vec<(Range<u64>, Cause)>;

impl Memory {
    /// The object that holds `size` bytes at a pointer. It may be outside its lifetime.
    pub fn find(&self, pointer: Pointer, size: u64) -> Step<&Object> {
        let Some(object) = self.object_of(pointer).filter(|object| !object.is_freed()) else {
            return Err(match pointer.provenance {
                Provenance::NONE => Stop::undefined("access through a null pointer"),
                Provenance::ANY => Stop::refused(format_args!(
                    "the memory at {:#x}, which is in no object that it knows",
                    pointer.address
                )),
                _ => Stop::undefined(
                    "access to an object that was freed, or whose function returned",
                ),
            });
        };
        if object.contains(pointer.address, size) {
            return Ok(object);
        }
        if object.may_be_larger() {
            return Err(Stop::refused("memory beyond what the declaration of a global describes"));
        }
        let offset = pointer.address.wrapping_sub(object.base) as i64;
        Err(Stop::undefined("access out of bounds").with_detail(format_args!(
            "{size} bytes at offset {offset}, in an object of {} bytes",
            object.size
        )))
    }

    /// Checks an access of at least one byte. Gives the object's slot.
    fn admit(&mut self, pointer: Pointer, size: u64, is_write: bool) -> Step<(usize, Forbidden)> {
        let object = self.find(pointer, size)?;
        let slot = object.provenance.slot();
        match object.state {
            State::Dormant if is_write => {
                return Err(Stop::undefined("write to an object outside its lifetime"));
            }
            State::Dormant => {
                self.has_forbidden_read = true;
                return Ok((
                    slot,
                    vec![(pointer.address..pointer.address + size, Cause::DeadObject)],
                ));
            }
            State::Opaque => {
                return Err(Stop::refused(match object.kind {
                    ObjectKind::External(_) => "the contents of a global that is only declared",
                    ObjectKind::Function(_) => "the bytes of a function",
                    _ => "the initialiser of a global that is accessed",
                }));
            }
            _ if is_write && object.is_read_only => {
                return Err(Stop::undefined("write to constant memory"));
            }
            _ => {}
        }
        match self.loans.check(&self.objects[slot], pointer, size, is_write) {
            Verdict::Allowed => Ok((slot, Vec::new())),
            Verdict::Poison(addresses) => {
                self.has_forbidden_read = true;
                Ok((slot, addresses.into_iter().map(|it| (it, Cause::Unreadable)).collect()))
            }
            Verdict::Undefined(rule) => Err(Stop::undefined(rule)),
        }
    }

    fn writable(&mut self, pointer: Pointer, size: u64) -> Step<&mut Object> {
        let (slot, _) = self.admit(pointer, size, true)?;
        Ok(self.changing(slot))
    }

    /// `site` is blamed if the bytes are poison because they may not be read.
    pub fn read(&mut self, pointer: Pointer, size: u64, site: Site) -> Step<Vec<Byte>> {
        if size == 0 {
            return Ok(Vec::new());
        }
        self.supply(pointer, size, None);
        let (slot, forbidden) = self.admit(pointer, size, false)?;
        let object = &mut self.objects[slot];
        if object.size <= self.limit {
            object.reach(pointer.address);
        }
        let (mut bytes, mut address) = (Vec::with_capacity(size as usize), pointer.address);
        while address < pointer.address + size {
            bytes.push(object.byte(address));
            address += 1;
        }
        for (Range { start, end }, cause) in forbidden {
            bytes[(start - pointer.address) as usize..(end - pointer.address) as usize]
                .fill(Byte::poison(Origin { site, cause }));
        }
        Ok(bytes)
    }

    pub fn write(&mut self, pointer: Pointer, bytes: &[Byte]) -> Step {
        if bytes.is_empty() {
            return Ok(());
        }
        self.check_storage(pointer)?;
        let object = self.writable(pointer, bytes.len() as u64)?;
        write_into(object, pointer.address, bytes);
        object.check_invariants(pointer.address, bytes.len() as u64)
    }

    /// Writes bytes that are in the pointer's object, whatever forbids it.
    pub fn poke(&mut self, pointer: Pointer, bytes: &[Byte]) {
        let object = self.changing(pointer.provenance.slot());
        assert!(object.contains(pointer.address, bytes.len() as u64));
        if object.state == State::Opaque {
            object.state = State::Live;
            object.update_keys();
        }
        write_into(object, pointer.address, bytes);
    }

    /// As `memset`. The byte is no part of a pointer.
    pub fn fill(&mut self, pointer: Pointer, size: u64, byte: Byte) -> Step {
        if size == 0 {
            return Ok(());
        }
        self.check_storage(pointer)?;
        let (object, chunk) = (self.writable(pointer, size)?, Chunk::of(byte));
        let (mut address, end) = (pointer.address, pointer.address + size);
        while address < end {
            if address & 7 == 0 && end - address >= 8 {
                *object.chunk_mut(address) = chunk;
                address += 8;
            } else {
                object.set_byte(address, byte);
                address += 1;
            }
        }
        object.check_invariants(pointer.address, size)
    }

    /// As `memmove`.
    pub fn copy(&mut self, to: Pointer, from: Pointer, size: u64, site: Site) -> Step {
        if size == 0 {
            return Ok(());
        }
        self.check_storage(to)?;
        self.supply(from, size, None);
        let (source, forbidden) = self.admit(from, size, false)?;
        let target = self.writable(to, size)?.provenance.slot();
        let is_backwards = source == target && from.address < to.address;
        let mut done = 0;
        while done < size {
            let edge = if is_backwards { size - done } else { done };
            let is_whole =
                ((from.address + edge) | (to.address + edge)) & 7 == 0 && size - done >= 8;
            let length = if is_whole { 8 } else { 1 };
            let offset = if is_backwards { edge - length } else { edge };
            if is_whole {
                let chunk = *self.objects[source].chunk(from.address + offset);
                *self.objects[target].chunk_mut(to.address + offset) = chunk;
            } else {
                let byte = self.objects[source].byte(from.address + offset);
                self.objects[target].set_byte(to.address + offset, byte);
            }
            done += length;
        }
        for (Range { start, end }, cause) in forbidden {
            let copied = Pointer { address: to.address + (start - from.address), ..to };
            self.fill(copied, end - start, Byte::poison(Origin { site, cause }))?;
        }
        self.objects[target].check_invariants(to.address, size)
    }

    /// A global may be larger than the limit, as long as nothing writes to it.
    fn check_storage(&self, pointer: Pointer) -> Step {
        match self.object(pointer.provenance) {
            Some(object) if object.size > self.limit => {
                Err(Stop::limit(crate::interpret::Limit::Memory, self.limit))
            }
            _ => Ok(()),
        }
    }
}

fn write_into(object: &mut Object, address: u64, bytes: &[Byte]) {
    let mut index = 0;
    while index < bytes.len() {
        object.set_byte(address + index as u64, bytes[index]);
        index += 1;
    }
}
