//! How a child ends: at once, unless something has work to do at exit.

use std::ffi::{c_int, c_void};
use std::mem::MaybeUninit;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Mutex, PoisonError};
use std::{fs, slice};

unsafe extern "C" {
    safe fn irh_checks_leaks() -> bool;
    safe fn irh_finds_leaks() -> bool;
    safe fn irh_measures_coverage() -> bool;
    safe fn irh_add_leak_root(start: *const c_void, bytes: usize);
}

static RUNS_DESTRUCTORS: AtomicBool = AtomicBool::new(false);
static SKIPS_LEAK_CHECK: AtomicBool = AtomicBool::new(false);

/// Whether LeakSanitizer is in this process.
pub fn checks_leaks() -> bool {
    irh_checks_leaks()
}

/// For a plugin, which may write its coverage or its statistics then.
pub fn run_destructors_at_exit() {
    RUNS_DESTRUCTORS.store(true, Relaxed);
}

/// Whether a child's exit can still do something, or fail. Destroying LLVM's statics takes longer
/// than most tests, so it is skipped otherwise.
pub fn exits_slowly() -> bool {
    !SKIPS_LEAK_CHECK.load(Relaxed)
        && (RUNS_DESTRUCTORS.load(Relaxed) || checks_leaks() || irh_measures_coverage())
}

/// Whether LeakSanitizer finds a leak now. It prints its report.
pub fn finds_leaks() -> bool {
    checks_leaks() && irh_finds_leaks()
}

/// Has this child end without LeakSanitizer's check, if there would be one.
pub fn skip_leak_check() {
    SKIPS_LEAK_CHECK.store(checks_leaks(), Relaxed);
}

pub(super) fn exit(status: c_int) -> ! {
    super::flush_streams();
    // SAFETY: the child's work is done.
    unsafe { if exits_slowly() { libc::exit(status) } else { libc::_exit(status) } }
}

/// The parent's other threads are not in a child, and LeakSanitizer would call all that they own
/// lost. A thread's stack is what follows a guard page.
///
/// The C library reuses or unmaps those stacks, so the top of each is copied too. It has the
/// thread's own variables, and its first frames.
pub(super) fn keep_stacks_as_roots() {
    const COPIED_BYTES: usize = 256 << 10;
    static COPIES: Mutex<Vec<Vec<MaybeUninit<u8>>>> = Mutex::new(Vec::new());
    if !checks_leaks() {
        return;
    }
    // SAFETY: it has no precondition.
    let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
    let mut guard_end = 0;
    for line in fs::read_to_string("/proc/self/maps").unwrap_or_default().lines() {
        let words: Vec<&str> = line.split([' ', '-']).take(2).collect();
        let [start, end] = [0, 1].map(|at| usize::from_str_radix(words[at], 16).unwrap_or(0));
        if line.ends_with("[stack]") || (start == guard_end && line.contains(" rw-p ")) {
            irh_add_leak_root(start as *const c_void, end - start);
            let bytes = (end - start).min(COPIED_BYTES);
            // SAFETY: the range is mapped, and this process has no other thread to change that.
            let top =
                unsafe { slice::from_raw_parts((end - bytes) as *const MaybeUninit<u8>, bytes) };
            COPIES.lock().unwrap_or_else(PoisonError::into_inner).push(top.to_vec());
        }
        if line.contains(" ---p ") && end - start == page {
            guard_end = end;
        }
    }
}
