//! Turns a crash or one of LLVM's fatal errors into a value.
//!
//! LLVM's `CrashRecoveryContext` is not used: its handlers do not run on the alternate signal
//! stack, so it cannot survive a stack overflow, and it silences Rust's report of one.

use std::cell::Cell;
use std::ffi::{c_char, c_int, c_void};
use std::io::Write;
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::{Mutex, Once, OnceLock, PoisonError};
use std::{fmt, mem, ptr, slice};

use super::signal_stack::ensure_signal_stack;
use crate::llvm::ffi::FromC;
use crate::llvm::sys::error_handling::LLVMInstallFatalErrorHandler;

/// Why guarded code did not return.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Crash {
    Signal(c_int),
    FatalError(String),
    /// The code called [`escape`].
    Escaped(String),
}

const SIGNALS: [(c_int, &str); 6] = [
    (libc::SIGSEGV, "SIGSEGV (a bad memory access or a stack overflow)"),
    (libc::SIGBUS, "SIGBUS (a bad memory access)"),
    (libc::SIGILL, "SIGILL (an illegal instruction or a trap)"),
    (libc::SIGFPE, "SIGFPE (an integer division by zero or its overflow)"),
    (libc::SIGABRT, "SIGABRT (a call of abort, or a failed assertion)"),
    (libc::SIGTRAP, "SIGTRAP (a trap)"),
];

impl fmt::Display for Crash {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Crash::Signal(number) => match SIGNALS.iter().find(|(signal, _)| signal == number) {
                Some((_, meaning)) => write!(formatter, "crashed with {meaning}"),
                None => write!(formatter, "crashed with signal {number}"),
            },
            Crash::FatalError(reason) => {
                write!(formatter, "hit a fatal error in LLVM: {}", reason.trim_end())
            }
            Crash::Escaped(reason) => formatter.write_str(reason),
        }
    }
}

struct Guard {
    jump_target: Cell<*mut c_void>,
    crash: Cell<Option<Crash>>,
}

thread_local! {
    static INNERMOST: Cell<*const Guard> = const { Cell::new(ptr::null()) };
}

static PREVIOUS_HANDLERS: OnceLock<[libc::sigaction; SIGNALS.len()]> = OnceLock::new();

unsafe extern "C" {
    fn irh_run_with_jump_target(
        target: *mut *mut c_void,
        body: extern "C" fn(*mut c_void),
        data: *mut c_void,
    ) -> bool;
    fn irh_jump(target: *mut c_void) -> !;
}

/// Runs `body`, and comes back even if it crashes. A panic passes through.
///
/// A crash skips the destructors of all that `body` had on its stack, so whatever it was changing
/// must be neither used nor freed afterwards.
pub fn guarded<T>(body: impl FnOnce() -> T) -> Result<T, Crash> {
    let (mut body, mut outcome) = (Some(body), None);
    run(&mut || outcome = body.take().map(|body| catch_unwind(AssertUnwindSafe(body))))?;
    Ok(outcome.expect("the body has run").unwrap_or_else(|panic| resume_unwind(panic)))
}

fn run(mut body: &mut dyn FnMut()) -> Result<(), Crash> {
    extern "C" fn call(body: *mut c_void) {
        // SAFETY: `run` passes its own argument.
        unsafe { (*body.cast::<&mut dyn FnMut()>())() }
    }
    install_handlers();
    ensure_signal_stack();
    let guard = Guard { jump_target: Cell::new(ptr::null_mut()), crash: Cell::new(None) };
    let outer = INNERMOST.replace(&guard);
    // SAFETY: the guard and the body outlive the call.
    unsafe { irh_run_with_jump_target(guard.jump_target.as_ptr(), call, (&raw mut body).cast()) };
    INNERMOST.set(outer);
    guard.crash.take().map_or(Ok(()), Err)
}

/// Leaves the innermost [`guarded`] call at once. Unlike unwinding, no catch-all can stop it.
pub fn escape(reason: String) -> ! {
    leave(Crash::Escaped(reason), None);
    unreachable!("only guarded code escapes")
}

/// Returns only if this thread is in no guarded call.
fn leave(crash: Crash, stack_pointer: Option<usize>) {
    // SAFETY: a guard is taken out of `INNERMOST` before its frame ends.
    let Some(guard) = (unsafe { INNERMOST.get().as_ref() }) else { return };
    keep_frames(
        stack_pointer.unwrap_or(&raw const crash as usize),
        guard.jump_target.get() as usize,
    );
    guard.crash.set(Some(crash));
    // SAFETY: the target's frame is below ours, and the caller of `guarded` accepts the skipped ones.
    unsafe { irh_jump(guard.jump_target.get()) }
}

/// Copies the frames that are about to be skipped. What they own stays reachable, so a leak
/// checker does not bury a suite's real leaks under it.
fn keep_frames(top: usize, guard: usize) {
    static KEPT: Mutex<Vec<Vec<mem::MaybeUninit<usize>>>> = Mutex::new(Vec::new());
    // After an overflow the top of the stack is unreadable.
    const MOST_BYTES: usize = 64 << 10;
    let words = guard.saturating_sub(top).min(MOST_BYTES) / size_of::<usize>();
    // SAFETY: the range is part of this thread's stack, and `guard` is aligned.
    let frames = unsafe {
        slice::from_raw_parts((guard as *const mem::MaybeUninit<usize>).sub(words), words)
    };
    KEPT.lock().unwrap_or_else(PoisonError::into_inner).push(frames.to_vec());
}

fn install_handlers() {
    static ONCE: Once = Once::new();
    // SAFETY: the handlers have the signatures that their flags promise.
    ONCE.call_once(|| unsafe {
        LLVMInstallFatalErrorHandler(Some(on_fatal_error));
        PREVIOUS_HANDLERS.get_or_init(|| {
            SIGNALS.map(|(signal, _)| {
                let (mut ours, mut previous) = (mem::zeroed::<libc::sigaction>(), mem::zeroed());
                ours.sa_sigaction = on_signal as *const () as usize;
                // NODEFER leaves the signal unblocked, since the handler never returns to unblock it.
                ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_NODEFER;
                libc::sigaction(signal, &ours, &mut previous);
                previous
            })
        });
    });
}

extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    let reason = unsafe { String::from_c(reason) };
    if INNERMOST.get().is_null() {
        // Not `eprintln!`, whose captured output would die with the process.
        let _ = writeln!(std::io::stderr(), "LLVM ERROR: {reason}");
    }
    leave(Crash::FatalError(reason), None);
}

extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    // SAFETY: the kernel passes a `ucontext_t`.
    leave(Crash::Signal(signal), Some(stack_pointer(unsafe { &*context.cast() })));

    // Not ours. The previous handler may be Rust's, which reports a stack overflow.
    let index = SIGNALS.iter().position(|(known, _)| *known == signal);
    let previous = PREVIOUS_HANDLERS.get().zip(index).map(|(handlers, index)| &handlers[index]);
    // SAFETY: a handler is called with the signature that its flags promise.
    unsafe {
        match previous {
            Some(previous) if previous.sa_flags & libc::SA_SIGINFO != 0 => {
                type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);
                mem::transmute::<usize, Handler>(previous.sa_sigaction)(signal, info, context);
            }
            _ => {
                libc::signal(
                    signal,
                    previous.map_or(libc::SIG_DFL, |previous| previous.sa_sigaction),
                );
                libc::raise(signal);
            }
        }
    }
}

fn stack_pointer(context: &libc::ucontext_t) -> usize {
    #[cfg(target_arch = "x86_64")]
    return context.uc_mcontext.gregs[libc::REG_RSP as usize] as usize;
    #[cfg(target_arch = "aarch64")]
    return context.uc_mcontext.sp as usize;
}
