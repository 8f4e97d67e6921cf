use std::ffi::c_void;

use crate::llvm::ffi::{FromC, RawSlice, ToC};

unsafe extern "C" {
    safe fn irh_demangle(symbol: RawSlice) -> *mut c_void;
}

/// The C++ name that a symbol stands for, or else the symbol.
pub fn demangle(symbol: &str) -> String {
    // SAFETY: the shim returns a string.
    unsafe { String::from_c(irh_demangle(symbol.to_c())) }
}
