//! The libraries' variables, which a module only declares.

use super::cxx;
use crate::interpret::{Byte, Machine, Pointer, Program};

/// `None` if the libraries have no such variable.
pub fn size_of_global(program: &Program, name: &str) -> Option<u64> {
    match name {
        "stdout" | "stderr" | "__stdoutp" | "__stderrp" => Some(program.pointer.size),
        "__libc_single_threaded" | "__rust_no_alloc_shim_is_unstable" => Some(1),
        _ => cxx::size_of_table(program, name),
    }
}

/// The variable has at least the size that [`size_of_global`] gives.
pub fn initialize_global(machine: &mut Machine, name: &str, start: Pointer) {
    machine.memory.clear(start.provenance, Byte::new(0));
    match name {
        // A `FILE` is known by the variable that it points to.
        "stdout" | "stderr" | "__stdoutp" | "__stderrp" => machine.poke_pointer(start, start),
        _ => cxx::write_table(machine, name, start),
    }
}
