//! A call stack as deep as the job. ScalarEvolution recurses on the depth of an expression, and a
//! test's thread has 2 MB.

use std::cell::Cell;
use std::ffi::c_void;
use std::mem::MaybeUninit;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::{io, ptr};

/// More than LLVM's frames take for one level of an expression.
const BYTES_PER_VALUE: usize = 8 << 10;
/// What the caller's own stack is trusted to have left.
const BYTES_AT_HAND: usize = 1 << 20;
const MOST_BYTES: usize = 1 << 30;
const GUARD_BYTES: usize = 64 << 10;

thread_local! {
    static SPARE: Cell<Option<Stack>> = const { Cell::new(None) };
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
    let stack = match SPARE.take() {
        Some(spare) if spare.bytes >= bytes => spare,
        _ => Stack::map(bytes.next_power_of_two())?,
    };
    let (mut body, mut outcome) = (Some(body), None);
    stack.run(&mut || outcome = body.take().map(|body| catch_unwind(AssertUnwindSafe(body))));
    SPARE.set(Some(stack));
    Ok(outcome.expect("the body has run").unwrap_or_else(|panic| resume_unwind(panic)))
}

/// Address space, of which only the pages that are reached take memory.
struct Stack {
    lowest: *mut c_void,
    bytes: usize,
}

impl Stack {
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
