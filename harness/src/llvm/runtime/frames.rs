//! The stack at a crash, taken without allocating.

use std::ffi::{CStr, c_int, c_void};
use std::fmt::Write;
use std::slice;

use super::Record;
use super::guard::{JUMP_FUNCTION, attempt};

const MAX_FRAMES: usize = 48;

#[repr(C)]
struct Walk {
    addresses: [usize; MAX_FRAMES],
    count: usize,
    /// The handler's own frames come before the one that a signal interrupted.
    skips_handler: bool,
    /// Without a signal, the frames start with those of the walk itself.
    is_inside_walk: bool,
}

unsafe extern "C" {
    fn _Unwind_Backtrace(visit: extern "C" fn(*mut c_void, &mut Walk) -> c_int, walk: &mut Walk);
    fn _Unwind_GetIPInfo(frame: *mut c_void, is_interrupted: &mut c_int) -> usize;
    fn _Unwind_GetRegionStart(frame: *mut c_void) -> usize;
}

/// Writes this thread's frames to the record, as far as the innermost guarded call.
pub(super) fn record_frames(record: &Record, is_in_handler: bool) {
    let mut walk = Walk {
        addresses: [0; MAX_FRAMES],
        count: 0,
        skips_handler: is_in_handler,
        is_inside_walk: !is_in_handler,
    };
    // The unwinder crashes on a wrecked stack. The frames before that still tell.
    // SAFETY: `visit` has the type that the unwinder expects.
    attempt(&mut || unsafe { _Unwind_Backtrace(visit, &mut walk) });
    record.frames.set("");
    for address in &walk.addresses[..walk.count] {
        let mut search = Search { address: *address, record };
        // SAFETY: the callback gets its own type back.
        if unsafe { libc::dl_iterate_phdr(Some(write_if_here), (&raw mut search).cast()) } == 0 {
            let _ = writeln!(&record.frames, "{address:#x}");
        }
    }
}

extern "C" fn visit(frame: *mut c_void, walk: &mut Walk) -> c_int {
    const GO_ON: c_int = 0;
    const STOP: c_int = 5;
    let mut is_interrupted = 0;
    // SAFETY: the unwinder lends the frame.
    let (address, function) =
        unsafe { (_Unwind_GetIPInfo(frame, &mut is_interrupted), _Unwind_GetRegionStart(frame)) };
    walk.skips_handler &= is_interrupted == 0;
    if walk.skips_handler {
        return GO_ON;
    }
    if function == JUMP_FUNCTION as usize {
        if !std::mem::take(&mut walk.is_inside_walk) {
            return STOP;
        }
        walk.count = 0;
        return GO_ON;
    }
    if walk.count == MAX_FRAMES || address == 0 {
        return STOP;
    }
    // A return address may already belong to the next line.
    walk.addresses[walk.count] = address - usize::from(is_interrupted == 0);
    walk.count += 1;
    GO_ON
}

struct Search<'a> {
    address: usize,
    record: &'a Record,
}

unsafe extern "C" fn write_if_here(
    file: *mut libc::dl_phdr_info,
    _: usize,
    search: *mut c_void,
) -> c_int {
    // SAFETY: the loader lends the file's description, and `record_frames` the search.
    let (file, search, segments, name) = unsafe {
        let file = &*file;
        let segments = slice::from_raw_parts(file.dlpi_phdr, file.dlpi_phnum.into());
        (file, &*search.cast::<Search>(), segments, CStr::from_ptr(file.dlpi_name))
    };
    let offset = (search.address as u64).wrapping_sub(file.dlpi_addr);
    let is_here = segments.iter().any(|segment| {
        segment.p_type == libc::PT_LOAD && offset.wrapping_sub(segment.p_vaddr) < segment.p_memsz
    });
    if is_here {
        // The program itself has an empty name.
        let _ = write!(&search.record.frames, "{offset:#x} ");
        search.record.frames.push(name.to_bytes());
        search.record.frames.push(b"\n");
    }
    is_here.into()
}
