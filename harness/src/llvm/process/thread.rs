use std::ffi::c_void;
use std::panic::resume_unwind;
use std::{env, mem, ptr, thread};

/// What `opt` has on its main thread.
const STACK_BYTES: usize = 8 << 20;

struct Lent<'a>(&'a mut dyn FnMut());

// SAFETY: the lender does nothing until the borrower has ended, and a child has no other thread.
unsafe impl Send for Lent<'_> {}

/// In a child, runs `body` on a thread with this name, whose `println!` reaches standard output.
///
/// If `is_captured`, this thread's goes to libtest instead, and so does that of each thread which
/// Rust starts from it. A thread from the C library in between breaks that line.
pub fn on_uncaptured_thread(name: &str, is_captured: bool, body: &mut dyn FnMut()) {
    extern "C" fn start(body: *mut c_void) -> *mut c_void {
        // SAFETY: the creator passes its closure, and waits.
        unsafe { (*body.cast::<&mut dyn FnMut()>())() };
        ptr::null_mut()
    }
    let asked = env::var("RUST_MIN_STACK").ok().and_then(|bytes| bytes.parse().ok());
    let mut outcome = Ok(());
    let mut run_named = || {
        let builder = thread::Builder::new().name(name.to_owned());
        let (builder, lent) = (builder.stack_size(STACK_BYTES.max(asked.unwrap_or(0))), Lent(body));
        outcome = thread::scope(|scope| {
            let thread = builder.spawn_scoped(scope, move || ({ lent }.0)());
            thread.expect("a worker can start a thread").join()
        });
    };
    if is_captured {
        let mut run_named: &mut dyn FnMut() = &mut run_named;
        // SAFETY: the closure outlives the thread.
        unsafe {
            let mut thread = mem::zeroed();
            let data = (&raw mut run_named).cast();
            let error = libc::pthread_create(&mut thread, ptr::null(), start, data);
            assert_eq!(error, 0, "a worker can start a thread");
            libc::pthread_join(thread, ptr::null_mut());
        }
    } else {
        run_named();
    }
    outcome.unwrap_or_else(|panic| resume_unwind(panic));
}
