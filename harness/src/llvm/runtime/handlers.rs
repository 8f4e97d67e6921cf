//! What runs when code crashes, gives up or exits. None of it may allocate or take a lock.

use std::cell::Cell;
use std::ffi::{c_char, c_int, c_void};
use std::fmt::Write as _;
use std::io::Write as _;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicPtr, AtomicU32};
use std::sync::{Once, OnceLock};
use std::{mem, process, ptr};

use super::crash::SIGNALS;
use super::frames::record_frames;
use super::guard::{is_any_thread_guarded, is_attempting, is_guarded, leave};
use super::signal_stack::ensure_signal_stack;
use super::{Crash, Record, Text, this_thread};
use crate::llvm::ffi::FromC;
use crate::llvm::process::{checks_leaks, flush_streams};
use crate::llvm::sys::error_handling::LLVMInstallFatalErrorHandler;

/// Makes a worker's thread record where it is, and ends the worker.
pub const REPORT_SIGNAL: c_int = libc::SIGXCPU;

/// The status of a failed test run.
const FAILED: c_int = 101;
/// How long a process with no supervisor may take to get over a crash.
const RECOVERY_SECONDS: u32 = 5;

static PREVIOUS_HANDLERS: OnceLock<[libc::sigaction; SIGNALS.len()]> = OnceLock::new();
/// The process that runs the tests. Its children inherit the handlers, and exit as they please.
static WATCHED_PROCESS: AtomicU32 = AtomicU32::new(0);
/// The record of a thread that is getting over a crash. The alarm may go off on another thread.
static RECOVERING: AtomicPtr<Record> = AtomicPtr::new(ptr::null_mut());

unsafe extern "C" {
    fn on_exit(handler: extern "C" fn(c_int, *mut c_void), data: *mut c_void) -> c_int;
    fn at_quick_exit(handler: extern "C" fn()) -> c_int;
}

/// From now on, a crash of this thread is recorded.
pub fn watch_this_thread() {
    thread_local! {
        /// With the record that it was looked up for, since a fork changes both.
        static THREAD: Cell<(*const Record, i32)> = const { Cell::new((ptr::null(), 0)) };
    }
    Record::with(|record| {
        if !ptr::eq(THREAD.get().0, record) {
            install_handlers();
            ensure_signal_stack();
            WATCHED_PROCESS.store(process::id(), Relaxed);
            if Record::of_this_worker().is_some() {
                handle(REPORT_SIGNAL, on_report_signal);
            }
            THREAD.set((record, this_thread()));
        }
        record.thread.store(THREAD.get().1, Relaxed);
    });
}

fn install_handlers() {
    static ONCE: Once = Once::new();
    extern "C" fn on_quick_exit() {
        on_process_exit(0, ptr::null_mut());
    }
    ONCE.call_once(|| {
        // SAFETY: the handlers have the types that these functions take.
        unsafe {
            LLVMInstallFatalErrorHandler(Some(on_fatal_error));
            on_exit(on_process_exit, ptr::null_mut());
            at_quick_exit(on_quick_exit);
        }
        PREVIOUS_HANDLERS.get_or_init(|| SIGNALS.map(|(signal, _)| handle(signal, on_signal)));
    });
}

type Handler = extern "C" fn(c_int, *mut libc::siginfo_t, *mut c_void);

/// Returns the handler that there was.
fn handle(signal: c_int, handler: Handler) -> libc::sigaction {
    // SAFETY: the handler has the signature that the flags promise.
    unsafe {
        let (mut ours, mut previous) = (mem::zeroed::<libc::sigaction>(), mem::zeroed());
        ours.sa_sigaction = handler as usize;
        // NODEFER leaves the signal unblocked, since the handler never returns to unblock it.
        ours.sa_flags = libc::SA_SIGINFO | libc::SA_ONSTACK | libc::SA_NODEFER;
        libc::sigaction(signal, &ours, &mut previous);
        previous
    }
}

extern "C" fn on_fatal_error(reason: *const c_char) {
    // SAFETY: LLVM passes a C string.
    let reason = unsafe { String::from_c(reason) };
    if !is_guarded() {
        // Not `eprintln!`, whose captured output would die with the process.
        let _ = writeln!(std::io::stderr(), "LLVM ERROR: {reason}");
        return;
    }
    Record::with(|record| {
        record.has_crashed.store(true, Relaxed);
        record_frames(record, false);
    });
    leave(Crash::FatalError(reason), None);
}

extern "C" fn on_signal(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    if is_attempting() {
        leave(Crash::Signal(signal), None);
    }
    let is_worker = Record::of_this_worker().is_some();
    let Some(record) = Record::existing()
        .filter(|record| is_worker || is_guarded() || record.signal.load(Relaxed) != 0)
    else {
        return pass_on(signal, info, context);
    };
    if let Err(first) = record.signal.compare_exchange(0, signal, Relaxed, Relaxed) {
        end_process(first);
    }
    record.has_crashed.store(true, Relaxed);
    if !is_worker {
        RECOVERING.store(ptr::from_ref(record).cast_mut(), Relaxed);
        handle(libc::SIGALRM, on_alarm);
        // SAFETY: it may be called in a signal handler.
        unsafe { libc::alarm(RECOVERY_SECONDS) };
    }
    record_frames(record, true);

    // SAFETY: the kernel passes a `siginfo_t` and a `ucontext_t`.
    let (address, stack) = unsafe { ((*info).si_addr() as usize, stack_pointer(&*context.cast())) };
    // An overflow strikes anywhere, under any lock, and only a supervisor is sure to notice.
    let is_overflow = signal == libc::SIGSEGV && address.abs_diff(stack) < 64 << 10;
    if is_worker || !is_overflow {
        leave(Crash::Signal(signal), Some(stack));
    }
    end_process(signal);
}

extern "C" fn on_alarm(_: c_int, _: *mut libc::siginfo_t, _: *mut c_void) {
    // SAFETY: a thread cancels the alarm before it goes on, so its record is still there.
    let record = unsafe { &*RECOVERING.load(Relaxed) };
    let signal = record.signal.load(Relaxed);
    announce(Some(record), format_args!("{}", Crash::Signal(signal)));
    exit_now(128 + signal)
}

extern "C" fn on_report_signal(signal: c_int, _: *mut libc::siginfo_t, _: *mut c_void) {
    Record::with(|record| record_frames(record, true));
    end_process(signal);
}

/// After a crash that the process cannot get over. A worker's supervisor reads the record.
pub(super) fn end_process(signal: c_int) -> ! {
    if Record::of_this_worker().is_none() {
        announce(Record::existing(), format_args!("{}", Crash::Signal(signal)));
    }
    exit_now(128 + signal)
}

extern "C" fn on_process_exit(status: c_int, _: *mut c_void) {
    let instead = irh_status_at_exit(status);
    // A worker that exits in a pass has not cleaned up, so a search for leaks would only take time.
    let is_cut_short = is_guarded() && Record::of_this_worker().is_some() && checks_leaks();
    if is_cut_short {
        flush_streams();
    }
    if instead != status || is_cut_short {
        exit_now(instead);
    }
}

/// Guarded code must not end a run with success.
#[unsafe(no_mangle)]
extern "C" fn irh_status_at_exit(status: c_int) -> c_int {
    if !is_any_thread_guarded() || WATCHED_PROCESS.load(Relaxed) != process::id() {
        return status;
    }
    if let Some(record) = Record::of_this_worker() {
        if is_guarded() {
            record_frames(record, false);
        }
        return status;
    }
    announce(Record::existing(), format_args!("ended the process with status {status}"));
    if status & 0xff == 0 { FAILED } else { status }
}

/// For a process with no supervisor, which is about to end.
fn announce(record: Option<&Record>, what: std::fmt::Arguments) {
    // SAFETY: all zeros is an empty text.
    let text: Text<512> = unsafe { mem::zeroed() };
    let say = |words: std::fmt::Arguments| {
        text.set("");
        let _ = (&text).write_fmt(words);
        text.print();
    };
    say(format_args!("\nerror: the code under test {what}\n"));
    if let Some(record) = record.filter(|record| record.steps.load(Relaxed) > 0) {
        let show = |label: &str, is_empty: bool, print: &dyn Fn()| {
            if !is_empty {
                say(format_args!("  {label}"));
                print();
                say(format_args!("\n"));
            }
        };
        show("running: ", record.subject.is_empty(), &|| record.subject.print());
        show("pass: ", record.pass.is_empty(), &|| record.pass.print());
        show("function: @", record.function.is_empty(), &|| record.function.print());
    }
    say(format_args!("this ends the whole run; in an `#[ir_test]` it would fail one test\n"));
}

fn exit_now(status: c_int) -> ! {
    loop {
        // SAFETY: it does not return.
        unsafe { libc::syscall(libc::SYS_exit_group, status) };
    }
}

/// The previous handler may be Rust's, which reports a stack overflow.
fn pass_on(signal: c_int, info: *mut libc::siginfo_t, context: *mut c_void) {
    let index = SIGNALS.iter().position(|(known, _)| *known == signal);
    let previous = PREVIOUS_HANDLERS.get().zip(index).map(|(handlers, index)| &handlers[index]);
    // SAFETY: a handler is called with the signature that its flags promise.
    unsafe {
        match previous {
            Some(previous) if previous.sa_flags & libc::SA_SIGINFO != 0 => {
                mem::transmute::<usize, Handler>(previous.sa_sigaction)(signal, info, context);
            }
            _ => {
                libc::signal(signal, previous.map_or(libc::SIG_DFL, |it| it.sa_sigaction));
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
