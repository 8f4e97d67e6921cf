//! Tells LLVM's own passes from those of a plugin.

use std::ffi::{c_int, c_void};
use std::slice;

use crate::llvm::sys::core::LLVMContextCreate;

/// Whether these bytes are part of LLVM's library. A pass's name is a constant of the library that
/// defines the pass, whatever namespace it claims.
pub fn is_in_llvm(bytes: &[u8]) -> bool {
    extern "C" fn holds_both(info: *mut libc::dl_phdr_info, _: usize, data: *mut c_void) -> c_int {
        // SAFETY: the loader passes a live description, and the addresses from below.
        let (base, headers, addresses) = unsafe {
            let info = &*info;
            let headers = slice::from_raw_parts(info.dlpi_phdr, info.dlpi_phnum.into());
            (info.dlpi_addr, headers, *data.cast::<[u64; 2]>())
        };
        let holds = |address: u64| {
            let mut loaded = headers.iter().filter(|header| header.p_type == libc::PT_LOAD);
            loaded.any(|it| address.wrapping_sub(base + it.p_vaddr) < it.p_memsz)
        };
        addresses.into_iter().all(holds).into()
    }
    let mut addresses = [bytes.as_ptr() as u64, LLVMContextCreate as *const () as u64];
    // SAFETY: the addresses outlive the call.
    unsafe { libc::dl_iterate_phdr(Some(holds_both), (&raw mut addresses).cast()) != 0 }
}
