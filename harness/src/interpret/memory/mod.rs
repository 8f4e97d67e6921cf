//! Objects, their addresses and their lifetimes.

mod access;
mod bits;
mod invariant;
mod loans;
mod object;
mod pointer;
mod supply;

use std::cell::Cell;
use std::collections::BTreeMap;
use std::rc::Rc;

pub use self::bits::Bits;
pub use self::invariant::Until;
pub use self::loans::{Loans, Verdict};
pub use self::object::{Byte, Object, ObjectKind};
use self::object::{Chunk, State};
pub use self::pointer::{Pointer, Provenance};
pub use self::supply::Supplier;
use super::{Limit, Step, Stop};
use crate::random::Random;

/// The slots of [`Provenance::NONE`] and [`Provenance::ANY`].
const RESERVED_SLOTS: usize = 2;

pub struct Memory {
    /// The first `count` are in use or free for use; the rest only keep their storage.
    pub(super) objects: Box<[Object]>,
    count: usize,
    free_slots: Vec<usize>,
    /// Where the search for the object at an address starts.
    exposed: BTreeMap<u64, Provenance>,
    regions: [Region; 4],
    /// Bytes in live objects that a run made.
    used: u64,
    pub(super) limit: u64,
    births: u64,
    /// With zero, each object has the lowest free address with exactly its alignment.
    /// Other values put gaps between the objects that a run makes.
    pub placement: u64,
    /// If not zero, it seeds addresses from all over a 64-bit space, in any order.
    pub scattering: u64,
    /// Whether a read gave poison for a promise that it broke, or for a lifetime that it missed,
    /// or was masked off at an address that is poison or misaligned.
    pub has_forbidden_read: bool,
    /// Whether a stored vector had poison in a lane that may share a byte with one that had none.
    pub has_spread_poison: Cell<bool>,
    pub supplier: Option<Rc<dyn Supplier>>,
    pub(super) loans: Loans,
    pub(super) is_big_endian: bool,
    /// What [`Memory::reset`] goes back to, and the earlier state of the objects changed since.
    checkpoint: (usize, [Region; 4], u64),
    undo: Vec<Object>,
}

/// Each kind of object has its own, so that a pass that removes one kind does not move the others.
#[derive(Clone, Copy)]
struct Region {
    next: u64,
    end: u64,
}

const GLOBALS: usize = 0;
const GIVEN: usize = 1;
const STACK: usize = 3;

impl ObjectKind {
    fn region(self) -> usize {
        match self {
            ObjectKind::Given(_) => GIVEN,
            ObjectKind::Heap(_) => 2,
            ObjectKind::Stack(_) => STACK,
            _ => GLOBALS,
        }
    }
}

impl Memory {
    pub(super) fn new(address_width: u32, is_big_endian: bool) -> Memory {
        let unit = 1u64 << address_width.min(47).saturating_sub(4);
        let regions = [(1, 4), (4, 6), (6, 13), (13, 15)]
            .map(|(start, end)| Region { next: start * unit, end: end * unit });
        Memory {
            objects: [Provenance::NONE, Provenance::ANY].map(Object::nothing).into(),
            count: RESERVED_SLOTS,
            free_slots: Vec::new(),
            exposed: BTreeMap::new(),
            regions,
            used: 0,
            limit: u64::MAX,
            births: 0,
            placement: 0,
            scattering: 0,
            has_forbidden_read: false,
            has_spread_poison: Cell::new(false),
            supplier: None,
            loans: Loans::default(),
            is_big_endian,
            checkpoint: (RESERVED_SLOTS, regions, 0),
            undo: Vec::new(),
        }
    }

    /// A new object, with all its bytes `undef`. The alignment is a power of two.
    pub fn allocate(&mut self, kind: ObjectKind, size: u64, alignment: u64) -> Step<Pointer> {
        if size > self.limit.saturating_sub(self.used) {
            return Err(Stop::limit(Limit::Memory, self.limit));
        }
        let region = &mut self.regions[kind.region()];
        let mut lowest = region.next;
        if self.placement != 0 && kind.region() > 1 {
            let noise = (self.placement ^ self.births << 32).wrapping_mul(0x9e37_79b9_7f4a_7c15);
            lowest += (noise >> 58) * alignment;
        }
        let aligned = (lowest + alignment - 1) & !(alignment - 1);
        let base = if self.placement == 0 { aligned | alignment } else { aligned };
        if base >= region.end || size >= region.end - base {
            return Err(Stop::refused("more objects than the address space has room for"));
        }
        // The gap keeps the end of one object from being the start of the next.
        region.next = base + size + 1;
        self.used += size;
        if self.scattering != 0 && kind.region() > GIVEN {
            let mut random = Random(self.scattering ^ self.births << 32);
            let anywhere = (random.next() >> random.below(16)).clamp(1 << 20, u64::MAX << 40);
            return self.create(kind, anywhere & !(alignment - 1), size);
        }
        self.create(kind, base, size)
    }

    /// A new global at an address that another memory gave it, which `reserve_like` kept free.
    pub(super) fn create(&mut self, kind: ObjectKind, base: u64, size: u64) -> Step<Pointer> {
        let slot = match self.free_slots.pop() {
            Some(slot) => {
                self.objects[slot].provenance.0 += Provenance::GENERATION;
                slot
            }
            None => self.new_slot()?,
        };
        self.births += 1;
        let object = &mut self.objects[slot];
        (object.kind, object.base, object.size, object.birth) = (kind, base, size, self.births);
        (object.state, object.is_read_only) = (State::Live, false);
        (object.is_dirty, object.is_exposed) = (true, false);
        object.clear(const { Chunk::of(Byte::UNDEF) });
        object.update_keys();
        Ok(object.start())
    }

    fn new_slot(&mut self) -> Step<usize> {
        let slot = self.count;
        if slot as u64 > Provenance::SLOT_MASK {
            return Err(Stop::refused(format_args!("more than {slot} live objects")));
        }
        if slot == self.objects.len() {
            let mut objects = std::mem::take(&mut self.objects).into_vec();
            objects.resize(2 * slot + 12, Object::nothing(Provenance::NONE));
            self.objects = objects.into();
        }
        self.objects[slot].provenance = Provenance(slot as u64);
        self.count += 1;
        Ok(slot)
    }

    /// Keeps the addresses of another memory's globals free.
    pub(super) fn reserve_like(&mut self, other: &Memory) {
        let (own, others) = (&mut self.regions[GLOBALS], other.regions[GLOBALS]);
        own.next = own.next.max(others.next).min(own.end);
    }

    /// Ends the life of an object that is not yet freed. The caller checks that it may.
    pub fn free(&mut self, provenance: Provenance) {
        let object = self.changing(provenance.slot());
        object.state = State::Freed;
        object.update_keys();
        if object.size > 256 {
            object.chunks = Box::default();
        }
        let (base, size, is_exposed) = (object.base, object.size, object.is_exposed);
        let is_reusable = object.provenance.0 + Provenance::GENERATION <= Provenance::OBJECT_MASK;
        self.used = self.used.saturating_sub(size);
        if is_exposed {
            self.exposed.remove(&base);
        }
        if is_reusable && provenance.slot() >= self.checkpoint.0 {
            self.free_slots.push(provenance.slot());
        }
    }

    /// Starts or ends the lifetime of a stack object. Either way its contents are lost.
    pub(super) fn set_alive(&mut self, provenance: Provenance, is_alive: bool) {
        let object = self.changing(provenance.slot());
        object.state = if is_alive { State::Live } else { State::Dormant };
        object.clear(const { Chunk::of(Byte::UNDEF) });
        object.update_keys();
    }

    /// What a lifetime marker does, which is nothing unless it points to the start of a stack object.
    pub(super) fn mark_lifetime(&mut self, pointer: Pointer, is_alive: bool) {
        if let Some(object @ Object { kind: ObjectKind::Stack(_), .. }) =
            self.object(pointer.provenance)
            && object.base == pointer.address
            && !object.is_freed()
        {
            self.set_alive(pointer.provenance, is_alive);
        }
    }

    /// Sets all the bytes of an object, with no check. The byte is no part of a pointer.
    pub fn clear(&mut self, provenance: Provenance, byte: Byte) {
        let object = self.changing(provenance.slot());
        object.state = State::Live;
        object.clear(Chunk::of(byte));
        object.update_keys();
    }

    pub fn set_read_only(&mut self, provenance: Provenance, is_read_only: bool) {
        let object = self.changing(provenance.slot());
        object.is_read_only = is_read_only;
        object.update_keys();
    }

    /// An access is then refused, until `clear` or `poke` gives the object contents.
    pub(super) fn set_opaque(&mut self, provenance: Provenance) {
        let object = self.changing(provenance.slot());
        object.state = State::Opaque;
        object.update_keys();
    }

    /// The object of a provenance. A freed one is found until its slot is used again.
    #[inline(always)]
    pub fn object(&self, provenance: Provenance) -> Option<&Object> {
        let slot = provenance.slot();
        if slot < RESERVED_SLOTS || slot >= self.count {
            return None;
        }
        let object = &self.objects[slot];
        if object.provenance.0 == provenance.object().0 { Some(object) } else { None }
    }

    /// The object of a pointer: by its provenance, or by its address if it was an integer.
    pub fn object_of(&self, pointer: Pointer) -> Option<&Object> {
        if pointer.provenance != Provenance::ANY {
            return self.object(pointer.provenance);
        }
        let is_there = |object: &&Object| !object.is_freed() && object.contains(pointer.address, 0);
        let nearest = self.exposed.range(..=pointer.address).next_back();
        (nearest.and_then(|(_, &provenance)| self.object(provenance)).filter(is_there))
            .or_else(|| self.objects().find(is_there))
    }

    /// Notes that the address of an object was seen as an integer.
    pub(super) fn expose(&mut self, provenance: Provenance) {
        if self.object(provenance).is_some_and(|object| !object.is_exposed && !object.is_freed()) {
            let object = self.changing(provenance.slot());
            object.is_exposed = true;
            let base = object.base;
            self.exposed.insert(base, provenance.object());
        }
    }

    /// Every object, with some that are freed.
    pub fn objects(&self) -> impl Iterator<Item = &Object> {
        self.objects[RESERVED_SLOTS..self.count].iter()
    }

    #[inline(always)]
    fn changing(&mut self, slot: usize) -> &mut Object {
        let object = &mut self.objects[slot];
        if !object.is_dirty {
            self.undo.push(object.clone());
            object.is_dirty = true;
            object.update_keys();
        }
        object
    }

    /// Makes the present state the one that a reset goes back to.
    pub fn checkpoint(&mut self) {
        self.undo.clear();
        self.free_slots.clear();
        self.used = 0;
        self.checkpoint = (self.count, self.regions, self.births);
        for object in &mut self.objects[RESERVED_SLOTS..self.count] {
            object.is_dirty = false;
            object.update_keys();
        }
    }

    /// Takes time in what was made and changed since the checkpoint.
    pub(super) fn reset(&mut self) {
        for object in &mut self.objects[self.checkpoint.0..self.count] {
            object.state = State::Freed;
            object.update_keys();
        }
        while let Some(earlier) = self.undo.pop() {
            let slot = earlier.provenance.slot();
            self.objects[slot] = earlier;
        }
        (self.count, self.regions, self.births) = self.checkpoint;
        self.free_slots.clear();
        self.exposed.clear();
        self.loans.clear();
        self.has_forbidden_read = false;
        self.has_spread_poison.set(false);
        self.used = 0;
    }

    #[inline(always)]
    pub(super) fn births(&self) -> u64 {
        self.births
    }

    /// The address from which the next stack object is placed.
    #[inline(always)]
    pub(super) fn stack_top(&mut self) -> &mut u64 {
        &mut self.regions[STACK].next
    }
}
