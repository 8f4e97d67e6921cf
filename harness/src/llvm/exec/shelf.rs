use std::collections::VecDeque;
use std::hint::black_box;
use std::ops::Range;
use std::{io, ptr, slice};

/// As the interpreter aligns an argument.
const ALIGNMENT: usize = 64;
/// Small copies share a mapping, which is compared after each call until it is full.
const SHARED_BYTES: usize = 16 << 10;

/// What lies between the copies. Code seldom writes this byte, and no string ends in it.
const FILLER: u8 = 0xa5;
/// The inaccessible bytes on each side of a mapping: whole pages on any machine.
const FENCE: usize = 64 << 10;

/// Copies of data that executed code gets, and may still read in a later call.
///
/// A write in or near a recent copy is found by comparison. Older ones are sealed, so a write
/// faults. The oldest give up their memory but keep their addresses, so any access faults.
pub struct Shelf {
    /// Each with what it should hold.
    open: Vec<(Mapping, Vec<u8>)>,
    /// Where the next copy goes in the last of them.
    next: usize,
    sealed: VecDeque<Mapping>,
    sealed_bytes: usize,
    retired: Vec<Mapping>,
    capacity: usize,
}

struct Mapping {
    start: *mut u8,
    size: usize,
}

impl Shelf {
    /// At least this many bytes lie on each side of a copy.
    pub const GAP: usize = ALIGNMENT;

    /// About `capacity` bytes of sealed copies stay readable.
    pub fn new(capacity: usize) -> Shelf {
        let (open, next, sealed, sealed_bytes, retired) = Default::default();
        Shelf { open, next, sealed, sealed_bytes, retired, capacity }
    }

    pub fn has_sealed_data(&self) -> bool {
        !self.sealed.is_empty()
    }

    /// Gives the address of the copy.
    pub fn add(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let room = bytes.len().next_multiple_of(ALIGNMENT) + Shelf::GAP;
        if self.open.last().is_none_or(|(mapping, _)| self.next + room > mapping.size) {
            let mut mapping = Mapping::new((Shelf::GAP + room).next_multiple_of(SHARED_BYTES))?;
            let expected = vec![FILLER; mapping.size];
            mapping.contents().copy_from_slice(&expected);
            self.open.push((mapping, expected));
            self.next = Shelf::GAP;
        }
        let (mapping, expected) = self.open.last_mut().expect("one has room");
        let offset = self.next;
        self.next += room;
        expected[offset..][..bytes.len()].copy_from_slice(bytes);
        mapping.contents()[offset..][..bytes.len()].copy_from_slice(bytes);
        Ok(mapping.start.expose_provenance() + offset)
    }

    /// Allows what was written to a copy of this call, and gives its bytes.
    pub fn accept(&mut self, copy: Range<usize>) -> Vec<u8> {
        let holds = |it: &Mapping| copy.start.wrapping_sub(it.start.addr()) < it.size;
        let open = self.open.iter_mut().rfind(|(mapping, _)| holds(mapping));
        let (mapping, expected) = open.expect("it is sealed only after the call");
        let offset = copy.start - mapping.start.addr();
        let bytes = &mapping.contents()[offset..][..copy.len()];
        expected[offset..][..copy.len()].copy_from_slice(bytes);
        bytes.to_vec()
    }

    /// Comes after each call. Undoes any writes, and gives the address of one.
    pub fn seal(&mut self) -> Option<usize> {
        let mut written = None;
        for (mapping, expected) in &mut self.open {
            let (start, actual) = (mapping.start.addr(), mapping.contents());
            if actual != expected {
                let offset = actual.iter().zip(&*expected).position(|(now, then)| now != then);
                written = offset.map(|offset| start + offset);
                actual.copy_from_slice(expected);
            }
        }
        while self.sealed_bytes > self.capacity
            && let Some(oldest) = self.sealed.pop_front()
        {
            self.sealed_bytes -= oldest.size;
            oldest.retire();
            self.retired.push(oldest);
        }
        let stays_open = self.open.last().is_some_and(|(last, _)| last.size == SHARED_BYTES);
        for (mapping, _) in self.open.drain(..self.open.len() - usize::from(stays_open)) {
            mapping.protect(libc::PROT_READ);
            self.sealed_bytes += mapping.size;
            self.sealed.push_back(mapping);
        }
        written
    }
}

impl Mapping {
    fn new(size: usize) -> io::Result<Mapping> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS;
        // SAFETY: the mapping is new.
        let fenced =
            unsafe { libc::mmap(ptr::null_mut(), size + 2 * FENCE, libc::PROT_NONE, flags, -1, 0) };
        if fenced == libc::MAP_FAILED {
            return Err(io::Error::last_os_error());
        }
        let mapping = Mapping { start: fenced.cast::<u8>().wrapping_add(FENCE), size };
        match mapping.protect(libc::PROT_READ | libc::PROT_WRITE) {
            true => Ok(mapping),
            false => Err(io::Error::last_os_error()),
        }
    }

    /// Of one that is open.
    fn contents(&mut self) -> &mut [u8] {
        // SAFETY: the mapping is ours, and no executed code runs while this is borrowed.
        unsafe { slice::from_raw_parts_mut(black_box(self.start), self.size) }
    }

    /// Says whether it could.
    fn protect(&self, access: i32) -> bool {
        // SAFETY: the mapping is ours, and Rust reads or writes it only while it is open.
        unsafe { libc::mprotect(self.start.cast(), self.size, access) == 0 }
    }

    fn retire(&self) {
        self.protect(libc::PROT_NONE);
        // SAFETY: as above.
        unsafe { libc::madvise(self.start.cast(), self.size, libc::MADV_DONTNEED) };
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and has these fences.
        unsafe { libc::munmap(self.start.sub(FENCE).cast(), self.size + 2 * FENCE) };
    }
}
