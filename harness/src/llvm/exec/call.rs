//! Calls between Rust and executed code. Each argument and result crosses as one [`Word`].

use std::cell::Cell;
use std::ffi::{CString, c_void};
use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::{mem, ptr, slice};

use super::Exception;
use super::exception::{end_open_catches, throw_tracked};
use crate::llvm::{Crash, escape, guarded};

/// Where a function is in this process.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(transparent)]
pub struct Address(pub usize);

/// The bits of an integer, a float or a pointer.
pub type Word = u64;

/// The Rust side of a call in progress.
pub trait Host {
    /// Executed code called the external function `id`.
    fn call(&self, id: u32, arguments: &[Word]) -> Result<Word, Exception>;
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
/// `i64 (ptr function, ptr arguments, ptr caught)` that fits both it and `arguments`.
pub fn enter(
    host: &dyn Host,
    steps: u64,
    caller: Address,
    function: Address,
    arguments: &[Word],
) -> Result<Result<Word, Exception>, Crash> {
    type Caller = extern "C" fn(Address, *const Word, &mut *mut c_void) -> Word;
    let call = Call { host, steps_left: Cell::new(steps), panic: Cell::new(None) };
    let outer = CURRENT.replace((&raw const call).cast());
    // SAFETY: the thunk has that type, and catches every exception. The code is the user's to trust.
    let ended = guarded(|| unsafe {
        let mut caught = ptr::null_mut();
        let result =
            mem::transmute::<Address, Caller>(caller)(function, arguments.as_ptr(), &mut caught);
        if caught.is_null() { Ok(result) } else { Err(Exception::catch(caught)) }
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

/// A function `i64 (i32 id, ptr arguments, i64 count)` that leads to [`Host::call`].
pub fn dispatcher() -> Address {
    unsafe extern "C-unwind" fn dispatch(id: u32, arguments: *const Word, count: usize) -> Word {
        let call = current();
        // SAFETY: the thunk passes its own array.
        let arguments = unsafe { slice::from_raw_parts(arguments, count) };
        // A panic must not unwind into the code, whose catch-all would swallow it.
        match catch_unwind(AssertUnwindSafe(|| call.host.call(id, arguments))) {
            Ok(Ok(result)) => return result,
            Ok(Err(exception)) => exception.throw(),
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
