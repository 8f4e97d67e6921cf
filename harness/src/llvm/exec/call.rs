//! Calls between Rust and executed code. Each scalar of an argument or result crosses as one [`Word`].

use std::cell::Cell;
use std::ffi::{CString, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::{mem, ptr, slice};

use super::exception::{end_open_catches, throw_tracked};
use super::{Exception, Streams};
use crate::llvm::{Crash, escape, guarded};

/// Where a function is in this process.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(transparent)]
pub struct Address(pub usize);

/// The bits of an integer, a float or a pointer.
pub type Word = u128;

/// Why Rust gives executed code no result.
pub enum Interruption {
    Throw(Exception),
    /// With the reason why the whole call must end.
    Stop(String),
}

/// The Rust side of a call in progress.
pub trait Host {
    /// Executed code called the external function `id`. The result replaces the arguments.
    fn call(&self, id: u32, words: &mut [Word]) -> Result<(), Interruption>;
    /// What takes the code's output, unless this process's own streams do.
    fn streams(&self) -> Option<&Streams>;
    /// The call has ended, with so many handlers begun and not ended.
    fn note_open_handlers(&self, count: usize);
    /// Why the code must stop at the trap with this number.
    fn explain_trap(&self, trap: u64) -> String;
    /// Why the code must stop, having used all its steps.
    fn explain_no_steps_left(&self) -> String;
}

struct Call<'a> {
    host: &'a dyn Host,
    steps_left: Cell<u64>,
    panic: Cell<Option<Box<dyn std::any::Any + Send>>>,
}

thread_local! {
    static CURRENT: Cell<*const Call<'static>> = const { Cell::new(ptr::null()) };
}

/// Calls `function` through `caller`, a thunk of the type
/// `void (ptr function, ptr words, ptr caught)` that fits it. `words` holds the arguments, and has
/// room for the result.
pub fn enter(
    host: &dyn Host,
    steps: u64,
    caller: Address,
    function: Address,
    words: &mut [Word],
) -> Result<Result<(), Exception>, Crash> {
    type Caller = extern "C" fn(Address, *mut Word, &mut *mut c_void);
    let call = Call { host, steps_left: Cell::new(steps), panic: Cell::new(None) };
    let outer = CURRENT.replace((&raw const call).cast());
    // SAFETY: the thunk has that type, and catches every exception. The code is the user's to trust.
    let ended = guarded(|| unsafe {
        let mut caught = ptr::null_mut();
        mem::transmute::<Address, Caller>(caller)(function, words.as_mut_ptr(), &mut caught);
        if caught.is_null() { Ok(()) } else { Err(Exception::catch(caught)) }
    });
    let cleaned = if outer.is_null() { guarded(end_open_catches) } else { Ok(0) };
    CURRENT.set(outer);
    if let Some(payload) = call.panic.take() {
        resume_unwind(payload);
    }
    let ended = ended?;
    host.note_open_handlers(cleaned?);
    Ok(ended)
}

fn current<'a>() -> &'a Call<'a> {
    // SAFETY: `enter` keeps the call alive for as long as executed code runs under it.
    unsafe { CURRENT.get().as_ref() }
        .expect("executed code calls Rust only on the thread that called it")
}

/// Those of the code that this thread is running, if any.
pub(super) fn current_streams<'a>() -> Option<&'a Streams> {
    if CURRENT.get().is_null() { None } else { current().host.streams() }
}

/// A function `void (i32 id, ptr words, i64 count)` that leads to [`Host::call`].
pub fn dispatcher() -> Address {
    unsafe extern "C-unwind" fn dispatch(id: u32, words: *mut Word, count: usize) {
        let call = current();
        // SAFETY: the thunk passes its own array.
        let words = unsafe { slice::from_raw_parts_mut(words, count) };
        // A panic must not unwind into the code, whose catch-all would swallow it.
        match catch_unwind(AssertUnwindSafe(|| call.host.call(id, words))) {
            Ok(Ok(())) => return,
            Ok(Err(Interruption::Throw(exception))) => exception.throw(),
            Ok(Err(Interruption::Stop(reason))) => escape(reason),
            Err(payload) => call.panic.set(Some(payload)),
        }
        escape(
            "called a closure that threw `Exception::Other`, but only numbers can be thrown"
                .to_owned(),
        )
    }
    Address(dispatch as *const () as usize)
}

/// A function `void (i64)` that uses up one step.
pub fn ticker() -> Address {
    extern "C" fn tick(_: u64) {
        // The test itself may call a function whose address it was given.
        if CURRENT.get().is_null() {
            return;
        }
        let call = current();
        match call.steps_left.get() {
            0 => escape(call.host.explain_no_steps_left()),
            steps => call.steps_left.set(steps - 1),
        }
    }
    Address(tick as *const () as usize)
}

/// A function `void (i64 trap)` that ends the call.
pub fn trap() -> Address {
    extern "C" fn stop(trap: u64) {
        escape(current().host.explain_trap(trap))
    }
    Address(stop as *const () as usize)
}

/// What takes the place of a symbol of the C or C++ runtime that would outlive or end the test.
pub fn stand_in(name: &str) -> Option<Address> {
    extern "C" fn exit(status: i32) {
        escape(format!("tried to end the process with status {status}"))
    }
    extern "C" fn start_thread() {
        escape(
            "tried to start a thread, on which a crash or an endless loop could not be stopped"
                .to_owned(),
        )
    }
    extern "C" fn register_nothing() -> i32 {
        0
    }
    let function = match name {
        "__cxa_throw" => throw_tracked as *const (),
        "exit" | "_exit" | "_Exit" | "quick_exit" => exit as *const (),
        "atexit" | "__cxa_atexit" | "__cxa_thread_atexit" | "__dso_handle" => {
            register_nothing as *const ()
        }
        "pthread_create" | "thrd_create" | "__kmpc_fork_call" => start_thread as *const (),
        // What libstdc++'s `std::thread` calls.
        _ if name.starts_with("_ZNSt6thread15_M_start_thread") => start_thread as *const (),
        _ => return None,
    };
    Some(Address(function as usize))
}

/// Whether a library of this process defines the symbol.
pub fn process_symbol(name: &str) -> bool {
    // SAFETY: the name ends in NUL.
    CString::new(name)
        .is_ok_and(|name| !unsafe { libc::dlsym(libc::RTLD_DEFAULT, name.as_ptr()) }.is_null())
}
