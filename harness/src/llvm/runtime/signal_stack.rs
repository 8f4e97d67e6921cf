use std::mem::{self, MaybeUninit};
use std::ptr;

/// Room for a signal handler when the thread's own stack has overflowed.
struct SignalStack(Box<[MaybeUninit<u8>]>);

/// Rust gives its threads one only if nothing else, such as a sanitizer, handled SIGSEGV first.
pub(super) fn ensure_signal_stack() {
    thread_local! {
        static OURS: Option<SignalStack> = SignalStack::unless_there_is_one();
    }
    // A thread that is ending has dropped its own.
    _ = OURS.try_with(|_| ());
}

impl SignalStack {
    fn unless_there_is_one() -> Option<SignalStack> {
        const BYTES: usize = 64 << 10;
        // SAFETY: the memory stays until `drop` has withdrawn it.
        unsafe {
            let mut current: libc::stack_t = mem::zeroed();
            libc::sigaltstack(ptr::null(), &mut current);
            (current.ss_flags & libc::SS_DISABLE != 0).then(|| {
                let mut ours = SignalStack(Box::new_uninit_slice(BYTES));
                libc::sigaltstack(&ours.described(0), ptr::null_mut());
                ours
            })
        }
    }

    fn described(&mut self, ss_flags: i32) -> libc::stack_t {
        libc::stack_t { ss_sp: self.0.as_mut_ptr().cast(), ss_flags, ss_size: self.0.len() }
    }
}

impl Drop for SignalStack {
    fn drop(&mut self) {
        // SAFETY: no handler is running on it.
        unsafe { libc::sigaltstack(&self.described(libc::SS_DISABLE), ptr::null_mut()) };
    }
}
