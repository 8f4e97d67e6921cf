use std::collections::VecDeque;
use std::hint::black_box;
use std::{io, ptr, slice};

/// As the interpreter aligns an argument.
const ALIGNMENT: usize = 64;
/// Small copies share a mapping, which is compared after each call until it is full.
const SHARED_BYTES: usize = 16 << 10;

/// Copies of data that executed code may only read, now or in a later call.
///
/// A write to a recent copy is found by comparison. Older ones are sealed, so a write faults. The
/// oldest give up their memory but keep their addresses, so any access faults.
pub struct Shelf {
    /// Each with what it should hold.
    open: Vec<(Mapping, Vec<u8>)>,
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
    /// About `capacity` bytes of sealed copies stay readable.
    pub fn new(capacity: usize) -> Shelf {
        let (open, sealed, sealed_bytes, retired) = Default::default();
        Shelf { open, sealed, sealed_bytes, retired, capacity }
    }

    pub fn has_sealed_data(&self) -> bool {
        !self.sealed.is_empty()
    }

    /// Gives the address of the copy. Its end is not the start of another.
    pub fn add(&mut self, bytes: &[u8]) -> io::Result<usize> {
        let room = (bytes.len() + 1).next_multiple_of(ALIGNMENT);
        if self.open.last().is_none_or(|(mapping, used)| used.len() + room > mapping.size) {
            self.open.push((Mapping::new(room.max(SHARED_BYTES))?, Vec::new()));
        }
        let (mapping, expected) = self.open.last_mut().expect("one has room");
        let offset = expected.len();
        expected.extend_from_slice(bytes);
        expected.resize(offset + room, 0);
        mapping.contents()[offset..][..room].copy_from_slice(&expected[offset..]);
        Ok(mapping.start.expose_provenance() + offset)
    }

    /// Comes after each call. Undoes any writes, and gives the address of one.
    pub fn seal(&mut self) -> Option<usize> {
        let mut written = None;
        for (mapping, expected) in &mut self.open {
            let (start, actual) = (mapping.start.addr(), &mut mapping.contents()[..expected.len()]);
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
        let access = libc::PROT_READ | libc::PROT_WRITE;
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_POPULATE;
        // SAFETY: the mapping is new.
        match unsafe { libc::mmap(ptr::null_mut(), size, access, flags, -1, 0) } {
            libc::MAP_FAILED => Err(io::Error::last_os_error()),
            start => Ok(Mapping { start: start.cast(), size }),
        }
    }

    /// Of one that is open.
    fn contents(&mut self) -> &mut [u8] {
        // SAFETY: the mapping is ours, and no executed code runs while this is borrowed.
        unsafe { slice::from_raw_parts_mut(black_box(self.start), self.size) }
    }

    fn protect(&self, access: i32) {
        // SAFETY: the mapping is ours, and Rust no longer reads or writes it.
        unsafe { libc::mprotect(self.start.cast(), self.size, access) };
    }

    fn retire(&self) {
        self.protect(libc::PROT_NONE);
        // SAFETY: as above.
        unsafe { libc::madvise(self.start.cast(), self.size, libc::MADV_DONTNEED) };
    }
}

impl Drop for Mapping {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and has this size.
        unsafe { libc::munmap(self.start.cast(), self.size) };
    }
}
