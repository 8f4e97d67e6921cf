use std::mem::MaybeUninit;
use std::ptr;

/// Room for a signal handler when the thread's own stack has overflowed.
struct SignalStack(Box<[MaybeUninit<u8>]>);

/// Rust's own is too small for the unwinder, and is missing under a sanitizer.
pub(super) fn ensure_signal_stack() {
    thread_local! {
        static OURS: SignalStack = SignalStack::install();
    }
    // A thread that is ending has dropped its own.
    _ = OURS.try_with(|_| ());
}

impl SignalStack {
    fn install() -> SignalStack {
        const BYTES: usize = 96 << 10;
        let mut ours = SignalStack(Box::new_uninit_slice(BYTES));
        ours.announce(0);
        ours
    }

    fn announce(&mut self, ss_flags: i32) {
        let stack =
            libc::stack_t { ss_sp: self.0.as_mut_ptr().cast(), ss_flags, ss_size: self.0.len() };
        // SAFETY: the memory stays until `drop` has withdrawn it, when no handler runs on it.
        unsafe { libc::sigaltstack(&stack, ptr::null_mut()) };
    }
}

impl Drop for SignalStack {
    fn drop(&mut self) {
        self.announce(libc::SS_DISABLE);
    }
}
