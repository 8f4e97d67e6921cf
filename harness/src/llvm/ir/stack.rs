//! A call stack as deep as the job. LLVM recurses on the depth of an expression, a constant, a type
//! or metadata, and a test's thread has 2 MB.
//!
//! The `stacker` crate maps and unmaps a stack in each call, which takes 26 µs. Reusing one takes
//! 2 µs, and a small test, whose whole time is about 80 µs, switches stacks several times.

use std::cell::Cell;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::Mutex;
use std::{io, ptr};

/// More than LLVM's frames take for one level of an expression.
const BYTES_PER_VALUE: usize = 8 << 10;
/// What the caller's own stack is trusted to have left.
const BYTES_AT_HAND: usize = 1 << 20;
/// For a job of unknown depth: 32 times what LLVM's own tools usually have.
const DEEP_BYTES: usize = 256 << 20;
const MOST_BYTES: usize = 1 << 30;
const GUARD_BYTES: usize = 64 << 10;

/// Shared by all threads, since each test has a new one. Never waited for, so a fork cannot hang on it.
static SPARE: Mutex<Vec<Stack>> = Mutex::new(Vec::new());

thread_local! {
    /// The lowest address and the size of the stack that this thread has switched to.
    static CURRENT: Cell<(usize, usize)> = const { Cell::new((0, 0)) };
    /// `makecontext` can pass only integers to its function.
    static BODY: Cell<*mut c_void> = const { Cell::new(ptr::null_mut()) };
}

/// Runs `body` on this thread, with room to recurse through that many values.
#[inline]
pub fn with_stack_for<T>(values: usize, body: impl FnOnce() -> T) -> io::Result<T> {
    let bytes = MOST_BYTES.min(values * BYTES_PER_VALUE);
    if bytes <= BYTES_AT_HAND {
        return Ok(body());
    }
    Ok(Stack::take(bytes)?.call(body))
}

/// Runs `body` on this thread, with room for IR of any depth that LLVM's tools can handle.
///
/// Where the address space is too limited for that, `body` gets the caller's stack.
pub fn with_deep_stack<T>(body: impl FnOnce() -> T) -> T {
    let (lowest, bytes) = CURRENT.get();
    let left = (&raw const bytes as usize).wrapping_sub(lowest);
    match (!(DEEP_BYTES / 2..bytes).contains(&left)).then(|| Stack::take(DEEP_BYTES)) {
        Some(Ok(stack)) => stack.call(body),
        _ => body(),
    }
}

/// Address space, of which only the pages that are reached take memory.
struct Stack {
    lowest: *mut c_void,
    bytes: usize,
}

// SAFETY: the mapping belongs to no thread while nothing runs on it.
unsafe impl Send for Stack {}

impl Stack {
    fn take(bytes: usize) -> io::Result<Stack> {
        let spare = SPARE.try_lock().ok().and_then(|mut spare| spare.pop());
        let fitting = spare.filter(|stack| stack.bytes >= bytes);
        fitting.map_or_else(|| Stack::map(bytes.next_power_of_two()), Ok)
    }

    fn call<T>(self, body: impl FnOnce() -> T) -> T {
        let (mut body, mut outcome) = (Some(body), None);
        let outer = CURRENT.replace((self.lowest as usize, self.bytes));
        self.run(&mut || outcome = body.take().map(|body| catch_unwind(AssertUnwindSafe(body))));
        CURRENT.set(outer);
        if let Ok(mut spare) = SPARE.try_lock() {
            spare.push(self);
        }
        outcome.expect("the body has run").unwrap_or_else(|panic| resume_unwind(panic))
    }

    fn map(bytes: usize) -> io::Result<Stack> {
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE | libc::MAP_STACK;
        let access = libc::PROT_READ | libc::PROT_WRITE;
        // SAFETY: the mapping is new, and the guard is its low end.
        unsafe {
            let lowest = libc::mmap(ptr::null_mut(), bytes, access, flags, -1, 0);
            if lowest == libc::MAP_FAILED {
                return Err(io::Error::last_os_error());
            }
            libc::mprotect(lowest, GUARD_BYTES, libc::PROT_NONE);
            Ok(Stack { lowest, bytes })
        }
    }

    /// `body` does not unwind.
    fn run(&self, mut body: &mut dyn FnMut()) {
        extern "C" fn enter() {
            // SAFETY: `run` has just stored its own argument there.
            unsafe { (*BODY.get().cast::<&mut dyn FnMut()>())() }
        }
        BODY.set((&raw mut body).cast());
        let mut contexts = [const { MaybeUninit::<libc::ucontext_t>::uninit() }; 2];
        let [outer, inner] = contexts.each_mut().map(MaybeUninit::as_mut_ptr);
        // SAFETY: both contexts stay in place, and each call returns once: `inner` is redirected
        // to `enter`, whose return resumes `outer`.
        unsafe {
            libc::getcontext(inner);
            (*inner).uc_stack =
                libc::stack_t { ss_sp: self.lowest, ss_flags: 0, ss_size: self.bytes };
            (*inner).uc_link = outer;
            libc::makecontext(inner, enter, 0);
            libc::swapcontext(outer, inner);
        }
    }
}

impl Drop for Stack {
    fn drop(&mut self) {
        // SAFETY: nothing runs on it.
        unsafe { libc::munmap(self.lowest, self.bytes) };
    }
}
