//! LLVM's linker, and the bitcode in which a module crosses from one context to another.

use super::{Mod, Val, with_deep_stack};
use crate::llvm::Owned;
use crate::llvm::ffi::ToC;
use crate::llvm::sys::core::{LLVMDisposeMemoryBuffer, LLVMGetBufferSize, LLVMGetBufferStart};
use crate::llvm::sys::prelude::{LLVMMemoryBufferRef, LLVMModuleRef};

unsafe extern "C" {
    fn irh_write_bitcode(module: LLVMModuleRef) -> LLVMMemoryBufferRef;
}

pointer_types! {
    /// An `llvm::Linker`. It is good until anything else changes its module.
    pub struct Linker;
}

shim! { Linker:
    fn fails_to_link(self, source: Mod) -> bool;
    fn delete(self);
}

freed_by_delete!(Linker);

shim! { Mod:
    /// Takes time in the size of the module, whose types it collects.
    pub fn new_linker(self) -> Owned<Linker>;
    pub fn name(self) -> String;
    pub fn has_globals(self) -> bool;
    /// Adds a variable that the linker treats as it would that global of another module.
    pub fn add_outline_of(self, global: Val);
    /// Adds those of another module's flags that can conflict.
    pub fn add_exclusive_flags_of(self, other: Mod);
}

shim! { Val:
    /// Of a global: whether it is a definition that gives way to no other.
    pub fn is_sole_definition(self) -> bool;
}

impl Linker {
    /// Links in a module that verifies, of the same context. If that fails, the context has the
    /// diagnostic, and the linker's module may be half changed.
    pub fn link(self, source: Owned<Mod>) -> bool {
        !self.fails_to_link(source.release())
    }
}

impl Mod {
    /// Of a module that verifies. It keeps the order of uses, as `opt` and `llvm-as` do.
    pub fn bitcode(self) -> Vec<u8> {
        // SAFETY: the buffer is ours, has that size, and is copied before it is freed.
        with_deep_stack(|| unsafe {
            let buffer = irh_write_bitcode(self.to_c());
            let (start, size) = (LLVMGetBufferStart(buffer), LLVMGetBufferSize(buffer));
            let bytes = std::slice::from_raw_parts(start.cast(), size).to_vec();
            LLVMDisposeMemoryBuffer(buffer);
            bytes
        })
    }
}
