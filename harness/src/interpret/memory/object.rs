use std::collections::BTreeMap;
use std::ops::Range;

use super::invariant::Invariant;
use super::{Pointer, Provenance};
use crate::interpret::{Cause, FunctionId, Origin, Site};

/// A key that no provenance equals.
pub(super) const NO_KEY: u64 = u64::MAX;
/// An object of up to this many chunks gets them all at once.
const EAGER_CHUNKS: u64 = 32;

/// One allocation.
#[derive(Clone)]
pub struct Object {
    pub kind: ObjectKind,
    pub base: u64,
    pub size: u64,
    pub provenance: Provenance,
    /// Counts up with each allocation.
    pub birth: u64,
    pub(super) state: State,
    pub(super) is_read_only: bool,
    /// Whether a write needs no note for [`Memory::reset`](super::Memory::reset) first.
    pub(super) is_dirty: bool,
    /// Whether its address was ever seen as an integer.
    pub is_exposed: bool,
    /// The provenance, while a read or a write needs no check but of bounds. Else [`NO_KEY`].
    pub(in crate::interpret) read_key: u64,
    pub(in crate::interpret) write_key: u64,
    /// From the multiple of 8 at or below `base`, as far as was written. The rest is `blank`.
    pub(in crate::interpret) chunks: Box<[Chunk]>,
    pub(super) blank: Chunk,
    /// By address.
    pub(super) invariants: BTreeMap<u64, Invariant>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum ObjectKind {
    /// What a provenance with no object leads to.
    Nothing,
    Function(FunctionId),
    Variable(usize),
    /// A variable whose size and contents the module does not give.
    External(usize),
    /// Made by the caller of a run, with a number of its choosing.
    Given(usize),
    Stack(Site),
    /// With the family of functions that may free it, such as `malloc`.
    Heap(&'static str),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum State {
    Live,
    /// Outside the lifetime that `llvm.lifetime.start` and `llvm.lifetime.end` mark.
    Dormant,
    /// It exists, but its contents are not known.
    Opaque,
    Freed,
}

/// Eight bytes at an aligned address, the first in the low bits.
#[derive(Clone, Copy)]
pub struct Chunk {
    pub bits: u64,
    /// The bits that are `undef` or poison.
    pub ill_defined: u64,
    /// Of the bytes in `pointer_bytes`. Where two pointers share a chunk, the older loses its own.
    pub provenance: Provenance,
    pub pointer_bytes: u8,
    /// Counts only for a byte that is ill defined.
    pub(super) poison_bytes: u8,
    /// Those of the poison bytes that are [`Byte::UNSET`].
    pub(super) unset_bytes: u8,
    cause: Cause,
    site: Site,
}

#[derive(Clone, Copy, PartialEq, Debug)]
pub struct Byte {
    /// Zero where it is `undef`.
    pub bits: u8,
    pub undef: u8,
    pub poison: Option<Origin>,
    /// [`Provenance::NONE`], unless it is part of a pointer.
    pub provenance: Provenance,
}

impl Byte {
    pub const UNDEF: Byte = Byte { undef: 0xff, ..Byte::new(0) };

    pub const fn new(bits: u8) -> Byte {
        Byte { bits, undef: 0, poison: None, provenance: Provenance::NONE }
    }

    pub const fn poison(origin: Origin) -> Byte {
        Byte { poison: Some(origin), ..Byte::new(0) }
    }

    pub fn is_well_defined(self) -> bool {
        self.undef == 0 && self.poison.is_none()
    }
}

impl Chunk {
    /// Eight copies of a byte that is no part of a pointer.
    pub(super) const fn of(byte: Byte) -> Chunk {
        let (undef, poison_bytes, Origin { site, cause }) = match byte.poison {
            Some(origin) => (0xff, 0xff, origin),
            None => (byte.undef, 0, Origin::INPUT),
        };
        let (bits, ill_defined) =
            (u64::from_ne_bytes([byte.bits; 8]), u64::from_ne_bytes([undef; 8]));
        let provenance = Provenance::NONE;
        let (pointer_bytes, unset_bytes) = (0, if byte.is_unset() { 0xff } else { 0 });
        Chunk {
            bits,
            ill_defined,
            provenance,
            pointer_bytes,
            poison_bytes,
            unset_bytes,
            cause,
            site,
        }
    }

    pub(super) fn byte(&self, index: u64) -> Byte {
        let (undef, bit) = ((self.ill_defined >> (8 * index)) as u8, 1 << index);
        if undef != 0 && self.poison_bytes & bit != 0 {
            let origin = Origin { site: self.site, cause: self.cause };
            return if self.unset_bytes & bit != 0 { Byte::UNSET } else { Byte::poison(origin) };
        }
        let provenance =
            if self.pointer_bytes & bit != 0 { self.provenance } else { Provenance::NONE };
        Byte { bits: (self.bits >> (8 * index)) as u8, undef, poison: None, provenance }
    }

    fn set_byte(&mut self, index: u64, byte: Byte) {
        let (shift, bit) = (8 * index, 1 << index);
        let mut undef = byte.undef;
        self.poison_bytes &= !bit;
        self.pointer_bytes &= !bit;
        self.unset_bytes &= !bit;
        if let Some(origin) = byte.poison {
            undef = 0xff;
            self.poison_bytes |= bit;
            match origin.cause {
                Cause::Unset => self.unset_bytes |= bit,
                cause => (self.cause, self.site) = (cause, origin.site),
            }
        } else if byte.provenance.0 != Provenance::NONE.0 {
            if byte.provenance.0 != self.provenance.0 {
                (self.provenance, self.pointer_bytes) = (byte.provenance, 0);
            }
            self.pointer_bytes |= bit;
        }
        self.bits = self.bits & !(0xff << shift) | (byte.bits as u64) << shift;
        self.ill_defined = self.ill_defined & !(0xff << shift) | (undef as u64) << shift;
    }
}

impl Object {
    pub(super) fn nothing(provenance: Provenance) -> Object {
        Object {
            kind: ObjectKind::Nothing,
            base: 0,
            size: 0,
            provenance,
            birth: 0,
            state: State::Freed,
            is_read_only: false,
            is_dirty: true,
            is_exposed: false,
            read_key: NO_KEY,
            write_key: NO_KEY,
            chunks: Box::default(),
            blank: Chunk::of(Byte::UNDEF),
            invariants: BTreeMap::new(),
        }
    }

    pub fn start(&self) -> Pointer {
        Pointer { address: self.base, provenance: self.provenance }
    }

    pub fn is_live(&self) -> bool {
        self.state == State::Live
    }

    pub fn is_freed(&self) -> bool {
        self.state == State::Freed
    }

    pub fn is_read_only(&self) -> bool {
        self.is_read_only
    }

    /// Whether the size is only what a declaration says, so that more may follow.
    pub fn may_be_larger(&self) -> bool {
        matches!(self.kind, ObjectKind::External(_) | ObjectKind::Function(_))
    }

    /// Whether it may be the C library's `errno`.
    pub(super) fn may_be_errno(&self) -> bool {
        self.size == 4 && matches!(self.kind, ObjectKind::Heap(_) | ObjectKind::External(_))
    }

    /// Whether `size` bytes at an address are in it. With a size of zero, its end counts too.
    #[inline(always)]
    pub fn contains(&self, address: u64, size: u64) -> bool {
        let offset = address.wrapping_sub(self.base);
        offset <= self.size && size <= self.size - offset
    }

    /// Its contents, with no check of any kind.
    pub fn bytes(&self) -> impl Iterator<Item = Byte> {
        self.addresses().map(|address| self.byte(address))
    }

    /// Up to eight bytes within one chunk, the first in the low bits, if they are well defined.
    pub fn plain_bits(&self, address: u64, size: u64) -> Option<u64> {
        let (chunk, shift, mask) =
            (self.chunk(address), 8 * (address & 7), u64::MAX >> (64 - 8 * size));
        if (address & 7) + size <= 8 && chunk.ill_defined >> shift & mask == 0 {
            Some(chunk.bits >> shift & mask)
        } else {
            None
        }
    }

    pub(super) fn addresses(&self) -> Range<u64> {
        self.base..self.base + self.size
    }

    pub(super) fn byte(&self, address: u64) -> Byte {
        self.chunk(address).byte(address & 7)
    }

    pub(super) fn set_byte(&mut self, address: u64, byte: Byte) {
        self.chunk_mut(address).set_byte(address & 7, byte);
    }

    pub(super) fn chunk(&self, address: u64) -> &Chunk {
        let index = ((address >> 3) - (self.base >> 3)) as usize;
        if index < self.chunks.len() { &self.chunks[index] } else { &self.blank }
    }

    pub(super) fn chunk_mut(&mut self, address: u64) -> &mut Chunk {
        let index = ((address >> 3) - (self.base >> 3)) as usize;
        if index >= self.chunks.len() {
            self.grow_past(index);
        }
        &mut self.chunks[index]
    }

    /// Makes the chunks up to an address real, so that the fast path can read them.
    pub(super) fn reach(&mut self, address: u64) {
        self.chunk_mut(address);
    }

    #[cold]
    fn grow_past(&mut self, index: usize) {
        let mut chunks = std::mem::take(&mut self.chunks).into_vec();
        let count = (2 * index + 1).min(self.chunk_count() as usize);
        chunks.reserve_exact(count - chunks.len());
        chunks.resize(count, self.blank);
        self.chunks = chunks.into();
    }

    fn chunk_count(&self) -> u64 {
        ((self.base & 7) + self.size).div_ceil(8)
    }

    /// Sets every byte. It keeps the storage of a small object, since allocas come and go.
    pub(super) fn clear(&mut self, blank: Chunk) {
        let (needed, held) = (self.chunk_count(), self.chunks.len() as u64);
        self.blank = blank;
        if !self.invariants.is_empty() {
            self.invariants.clear();
        }
        if needed > EAGER_CHUNKS {
            self.chunks = Box::default();
        } else if needed > held || held > EAGER_CHUNKS {
            self.chunks = vec![blank; needed as usize].into();
        } else {
            let mut index = 0;
            while index < needed as usize {
                self.chunks[index] = blank;
                index += 1;
            }
        }
    }

    #[inline(always)]
    pub(super) fn update_keys(&mut self) {
        let key = if matches!(self.state, State::Live) { self.provenance.0 } else { NO_KEY };
        self.read_key = key;
        let is_plain = self.is_dirty && !self.is_read_only && self.invariants.is_empty();
        self.write_key = if is_plain { key } else { NO_KEY };
    }
}
