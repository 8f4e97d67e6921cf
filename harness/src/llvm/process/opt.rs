//! What the `opt` program does around a pipeline.

use std::env;
use std::ffi::{OsStr, c_void};

use crate::llvm::ffi::FromC;
use crate::llvm::{Ctx, Mod};

unsafe extern "C" {
    safe fn irh_built_targets() -> *mut c_void;
}

shim! { Ctx:
    /// Merges debug types by their identifiers, and prints each diagnostic as it arises. An error
    /// diagnostic then ends the process with status 1.
    pub fn set_up_as_opt(self);
}

shim! { Mod:
    /// To LLVM's standard output, after what waits for standard error.
    pub fn print_to_output(self);
}

/// Sets or removes a variable of the environment, in a forked process that has started no thread.
pub fn set_variable(name: &OsStr, value: Option<&str>) {
    // SAFETY: there is no other thread to read the environment.
    unsafe { value.map_or_else(|| env::remove_var(name), |value| env::set_var(name, value)) }
}

/// As `llvm-config --targets-built` prints them.
pub fn built_targets() -> String {
    // SAFETY: the shim returns a string.
    unsafe { String::from_c(irh_built_targets()) }
}
