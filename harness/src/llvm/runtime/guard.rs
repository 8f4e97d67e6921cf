//! Turns a plain crash, or one of LLVM's fatal errors, into a value.
//!
//! A jump out of a signal handler leaves locks held and the heap as it was. So it only serves to
//! hand the crash to the test: the process must first show that it still works, and a worker is
//! not used again afterwards. What contains a crash is the worker's process.

use std::cell::Cell;
use std::ffi::c_void;
use std::io::Write;
use std::panic::{self, AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Mutex, PoisonError};
use std::time::Duration;
use std::{hint, io, mem, ptr, slice, thread};

use super::handlers::{end_process, watch_this_thread};
use super::{Crash, Record, Threads, this_thread};

struct Guard {
    jump_target: Cell<*mut c_void>,
    crash: Cell<Option<Crash>>,
}

thread_local! {
    static INNERMOST: Cell<*const Guard> = const { Cell::new(ptr::null()) };
    static IS_ATTEMPTING: Cell<bool> = const { Cell::new(false) };
}

/// On all threads.
static GUARDED_CALLS: AtomicUsize = AtomicUsize::new(0);

type JumpFunction =
    unsafe extern "C" fn(*mut *mut c_void, extern "C" fn(*mut c_void), *mut c_void) -> bool;

/// The frame at which guarded code begins.
pub(super) const JUMP_FUNCTION: JumpFunction = irh_run_with_jump_target;

unsafe extern "C" {
    fn irh_run_with_jump_target(
        target: *mut *mut c_void,
        body: extern "C" fn(*mut c_void),
        data: *mut c_void,
    ) -> bool;
    fn irh_jump(target: *mut c_void) -> !;
}

/// Runs `body`, and comes back after a plain crash too. A panic passes through.
///
/// A crash skips the destructors of all that `body` had on its stack, so whatever it was changing
/// must be neither used nor freed afterwards. A crash that leaves the process unfit ends it.
pub fn guarded<T>(body: impl FnOnce() -> T) -> Result<T, Crash> {
    let (mut body, mut outcome) = (Some(body), None);
    watch_this_thread();
    GUARDED_CALLS.fetch_add(1, Relaxed);
    let crash = run(&mut || outcome = body.take().map(|body| catch_unwind(AssertUnwindSafe(body))));
    GUARDED_CALLS.fetch_sub(1, Relaxed);
    match crash {
        None => Ok(outcome.expect("the body has run").unwrap_or_else(|panic| resume_unwind(panic))),
        Some(crash) => Err(recover(crash)),
    }
}

/// Runs a part of a signal handler that may itself crash.
pub(super) fn attempt(body: &mut dyn FnMut()) {
    IS_ATTEMPTING.set(true);
    run(body);
    IS_ATTEMPTING.set(false);
}

pub(super) fn is_attempting() -> bool {
    IS_ATTEMPTING.get()
}

pub(super) fn is_guarded() -> bool {
    !INNERMOST.get().is_null()
}

pub(super) fn is_any_thread_guarded() -> bool {
    GUARDED_CALLS.load(Relaxed) > 0
}

fn run(mut body: &mut dyn FnMut()) -> Option<Crash> {
    extern "C" fn call(body: *mut c_void) {
        // SAFETY: `run` passes its own argument.
        unsafe { (*body.cast::<&mut dyn FnMut()>())() }
    }
    let guard = Guard { jump_target: Cell::new(ptr::null_mut()), crash: Cell::new(None) };
    let outer = INNERMOST.replace(&guard);
    // SAFETY: the guard and the body outlive the call.
    unsafe { irh_run_with_jump_target(guard.jump_target.as_ptr(), call, (&raw mut body).cast()) };
    INNERMOST.set(outer);
    guard.crash.take()
}

/// Leaves the innermost [`guarded`] call at once. Unlike unwinding, no catch-all can stop it.
pub fn escape(reason: String) -> ! {
    leave(Crash::Escaped(reason), None);
    unreachable!("only guarded code escapes")
}

/// Returns only if this thread is in no guarded call.
pub(super) fn leave(crash: Crash, stack_pointer: Option<usize>) {
    // SAFETY: a guard is taken out of `INNERMOST` before its frame ends.
    let Some(guard) = (unsafe { INNERMOST.get().as_ref() }) else { return };
    if !is_attempting() {
        let top = stack_pointer.unwrap_or(&raw const crash as usize);
        keep_frames(top, guard.jump_target.get() as usize);
    }
    // SAFETY: the old value is not dropped, as the code may have written over it. The target's
    // frame is below ours, and the caller of `guarded` accepts the skipped ones.
    unsafe {
        guard.crash.as_ptr().write(Some(crash));
        irh_jump(guard.jump_target.get())
    }
}

/// Copies the frames that are about to be skipped, if a leak checker is watching. What they own
/// stays reachable, so it does not bury a suite's real leaks.
fn keep_frames(top: usize, guard: usize) {
    static KEPT: Mutex<Vec<Vec<mem::MaybeUninit<usize>>>> = Mutex::new(Vec::new());
    // After an overflow the top of the stack is unreadable.
    const MAX_BYTES: usize = 64 << 10;
    if !crate::llvm::process::checks_leaks() {
        return;
    }
    let words = guard.saturating_sub(top).min(MAX_BYTES) / size_of::<usize>();
    // SAFETY: the range is part of this thread's stack, and `guard` is aligned.
    let frames = unsafe {
        slice::from_raw_parts((guard as *const mem::MaybeUninit<usize>).sub(words), words)
    };
    KEPT.lock().unwrap_or_else(PoisonError::into_inner).push(frames.to_vec());
}

/// Takes the locks that a crash is likely to have left held. If one is, this never returns: the
/// supervisor or the handler's alarm ends the process, and reports the crash.
fn recover(crash: Crash) -> Crash {
    let Crash::Signal(signal) = crash else { return crash };
    // Sizes past malloc's cache for each thread, which needs no lock.
    for bytes in [2 << 10, 32 << 10] {
        drop(hint::black_box(Vec::<u8>::with_capacity(bytes)));
    }
    if !can_print() {
        end_process(signal);
    }
    if Record::of_this_worker().is_none() {
        // SAFETY: this only cancels the handler's alarm.
        unsafe { libc::alarm(0) };
        end_if_stuck(signal);
    }
    Record::with(|record| record.signal.store(0, Relaxed));
    crash
}

/// After a crash inside `println!`, Rust panics at the next use of that stream.
fn can_print() -> bool {
    // That panic would pass for the test's own. Outside a worker, other tests need the hook.
    let hook = (Record::of_this_worker().is_some() && !thread::panicking()).then(panic::take_hook);
    if hook.is_some() {
        panic::set_hook(Box::new(|_| {}));
    }
    let flushed = catch_unwind(|| (io::stdout().flush(), io::stderr().flush()));
    hook.into_iter().for_each(panic::set_hook);
    flushed.is_ok()
}

/// Any other lock may be held too, such as the one on libtest's captured output.
fn end_if_stuck(signal: i32) {
    const PATIENCE: u32 = 10;
    let threads = Threads::only(this_thread());
    thread::spawn(move || {
        let mut seconds_stuck = 0;
        while threads.exist() && seconds_stuck < PATIENCE {
            seconds_stuck = if threads.wait_for_locks() { seconds_stuck + 1 } else { 0 };
            thread::sleep(Duration::from_secs(1));
        }
        if seconds_stuck == PATIENCE {
            end_process(signal);
        }
    });
}
