//! Memory of the world outside: objects that it gives, and bytes that it sets only when they are read.

use std::ops::Range;

use super::object::{Chunk, State};
use super::{Byte, GIVEN, Memory, Object, ObjectKind, Pointer, Provenance};
use crate::interpret::{Access, Cause, Layout, Origin, Site};

/// Sets bytes that are [`Byte::UNSET`], just before they are read.
pub trait Supplier {
    /// The bytes are in one live object. A copy or a library function gives no type.
    fn supply(&self, memory: &mut Memory, start: Pointer, size: u64, ty: Option<&Layout>);
}

impl Byte {
    pub const UNSET: Byte = Byte::poison(Origin { site: Site::OUTSIDE, cause: Cause::Unset });

    pub const fn is_unset(self) -> bool {
        matches!(self.poison, Some(Origin { cause: Cause::Unset, .. }))
    }
}

impl Memory {
    /// The addresses that are kept for given objects.
    pub fn given_range(&self) -> Range<u64> {
        let region = self.checkpoint.1[GIVEN];
        region.next..region.end
    }

    /// A new object at free addresses of [`Memory::given_range`]. Unless it is fresh, it counts as
    /// older than each call.
    pub fn give(&mut self, number: usize, base: u64, size: u64, is_fresh: bool) -> Pointer {
        let start = self.create(ObjectKind::Given(number), base, size);
        let start = start.expect("a run ends long before it has that many objects");
        if !is_fresh {
            self.objects[start.provenance.slot()].birth = 0;
        }
        start
    }

    /// Leaves bytes of an object to the supplier, with no check.
    pub fn unset(&mut self, start: Pointer, size: u64) {
        let object = self.changing(start.provenance.slot());
        if (object.base, object.size) == (start.address, size) {
            return self.clear(start.provenance, Byte::UNSET);
        }
        (start.address..start.address + size).for_each(|at| object.set_byte(at, Byte::UNSET));
    }

    pub fn is_unset(&self, at: Pointer) -> bool {
        self.objects[at.provenance.slot()].byte(at.address).is_unset()
    }

    /// Sets those of the bytes that are unset.
    pub fn set_unset(&mut self, start: Pointer, bytes: &[Byte]) {
        let object = self.changing(start.provenance.slot());
        for (address, &byte) in (start.address..).zip(bytes) {
            if object.byte(address).is_unset() {
                object.set_byte(address, byte);
            }
        }
    }

    /// Lets the supplier set these bytes, if they need it.
    pub fn supply(&mut self, pointer: Pointer, size: u64, ty: Option<&Layout>) {
        if let Some(supplier) = &self.supplier
            && let Some(object) = self.object_of(pointer)
            && object.is_live()
            && object.contains(pointer.address, size)
            && (pointer.address..pointer.address + size).any(|at| object.byte(at).is_unset())
        {
            let start = Pointer { provenance: object.provenance, ..pointer };
            supplier.clone().supply(self, start, size, ty);
        }
    }

    /// Which of the wanted accesses to a whole object the open calls allow. Those count as made.
    pub fn grant(&mut self, provenance: Provenance, wanted: Access) -> Access {
        let Some(object) = self.object(provenance).filter(|object| object.is_live()) else {
            return Access::NONE;
        };
        let wanted = wanted & if object.is_read_only { Access::READ } else { Access::ALL };
        self.loans.grant(&self.objects[provenance.slot()], provenance, wanted)
    }

    /// Lets the open calls read an object that they promised to write first.
    pub fn count_as_written(&mut self, provenance: Provenance) {
        if let Some(addresses) = self.object(provenance).map(Object::addresses) {
            self.loans.note_write(provenance.object(), addresses);
        }
    }

    /// What may be done through a pointer once all open calls have ended.
    pub fn lasting_access(&self, provenance: Provenance) -> Access {
        self.loans.lasting_access(provenance)
    }
}

impl Object {
    /// Poison, where the object has no such byte.
    pub fn byte_at(&self, address: u64) -> Byte {
        match self.state == State::Live && self.contains(address, 1) {
            true => self.byte(address),
            false => Byte::poison(Origin { site: Site::OUTSIDE, cause: Cause::DeadObject }),
        }
    }

    /// Whether it was made, or may have changed, since the last reset.
    pub fn is_touched(&self) -> bool {
        self.is_dirty
    }

    /// What it holds where nothing was written.
    pub fn blank(&self) -> Byte {
        self.blank.byte(0)
    }

    /// By address, those of some bytes that differ from [`Object::blank`].
    pub fn written(&self, start: u64, size: u64) -> Vec<(u64, Byte)> {
        let (blank, mut bytes) = (self.blank(), Vec::new());
        let first = start.max(self.base);
        let stored = (self.base & !7) + 8 * self.chunks.len() as u64;
        let end = start.saturating_add(size).min(self.base + self.size).min(stored);
        let mut address = first;
        while address < end {
            let (chunk, next) = (self.chunk(address), ((address | 7) + 1).min(end));
            if !chunk.is_like(&self.blank) {
                let all = (address..next).map(|at| (at, chunk.byte(at & 7)));
                bytes.extend(all.filter(|(_, byte)| *byte != blank));
            }
            address = next;
        }
        bytes
    }
}

impl Chunk {
    /// Whether it surely holds the same as a blank one.
    fn is_like(&self, blank: &Chunk) -> bool {
        self.ill_defined == blank.ill_defined
            && self.bits == blank.bits
            && self.pointer_bytes == 0
            && self.unset_bytes == blank.unset_bytes
            && self.poison_bytes == blank.poison_bytes
    }
}
