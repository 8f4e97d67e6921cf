use crate::llvm::sys::core::*;
use crate::llvm::{Mod, Ty, Val};

c_api! { Ty:
    /// Of a pointer type.
    pub fn address_space(self) -> u32 = LLVMGetPointerAddressSpace;
}

shim! { Ty:
    /// The fields of a struct, or the one element type of an array or a vector.
    pub fn contained_types(self) -> Vec<Ty>;
    /// Of an array or a vector. For a scalable vector, the count when `vscale` is 1.
    pub fn element_count(self) -> u64;
    /// Whether its size is a multiple of `vscale`.
    pub fn is_scalable(self) -> bool;
}

shim! { Mod:
    pub fn is_big_endian(self) -> bool;
    pub fn pointer_width(self, address_space: u32) -> u32;
    pub fn index_width(self, address_space: u32) -> u32;
    /// Of a sized type: the bytes that a store writes, when `vscale` is 1.
    pub fn store_size(self, ty: Ty) -> u64;
    /// Of a sized type: the distance between elements of an array, when `vscale` is 1.
    pub fn stride(self, ty: Ty) -> u64;
    /// Of a sized struct type that has the field, when `vscale` is 1.
    pub fn field_offset(self, ty: Ty, field: u32) -> u64;
    /// Of a global variable or a function: the alignment that LLVM may assume.
    pub fn known_alignment(self, global: Val) -> u64;
}
