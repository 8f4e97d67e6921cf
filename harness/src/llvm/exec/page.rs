use std::{io, ptr, slice};

/// How far from the page an access is sure to fault. It costs address space, and no memory.
const FENCE_BYTES: usize = 64 << 20;

/// One page of memory, with nothing accessible near it.
pub struct FencedPage {
    mapping: *mut libc::c_void,
    size: usize,
}

impl FencedPage {
    pub fn new() -> io::Result<FencedPage> {
        // SAFETY: the mapping is new, and the page is inside it.
        unsafe {
            let size = libc::sysconf(libc::_SC_PAGESIZE) as usize;
            let (length, flags) = (2 * FENCE_BYTES + size, libc::MAP_PRIVATE | libc::MAP_ANONYMOUS);
            let mapping = libc::mmap(ptr::null_mut(), length, libc::PROT_NONE, flags, -1, 0);
            if mapping == libc::MAP_FAILED {
                return Err(io::Error::last_os_error());
            }
            let page = FencedPage { mapping, size };
            match libc::mprotect(page.start().cast(), size, libc::PROT_READ | libc::PROT_WRITE) {
                0 => Ok(page),
                _ => Err(io::Error::last_os_error()),
            }
        }
    }

    pub fn contents(&mut self) -> &mut [i32] {
        // SAFETY: the page is ours, readable, writable and aligned.
        unsafe { slice::from_raw_parts_mut(self.start().cast(), self.size / size_of::<i32>()) }
    }

    fn start(&self) -> *mut u8 {
        self.mapping.cast::<u8>().wrapping_add(FENCE_BYTES)
    }
}

impl Drop for FencedPage {
    fn drop(&mut self) {
        // SAFETY: the mapping is ours, and has this length.
        unsafe { libc::munmap(self.mapping, 2 * FENCE_BYTES + self.size) };
    }
}
