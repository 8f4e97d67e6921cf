use super::library::Facts;
use super::{Address, DomTree, Library};
use crate::llvm::{Func, Inst, Owned, Val};

pointer_types! {
    /// An `llvm::AAResults`, with the basic, scoped and type-based analyses in it.
    pub struct AliasStack;
    /// An `llvm::MemoryLocation`.
    pub struct Extent;
}

shim! { Facts:
    fn alias_stack(self, function: Func, tree: DomTree) -> Owned<AliasStack>;
}

shim! { AliasStack:
    /// An `AliasResult::Kind`.
    pub fn alias(self, first: Extent, second: Extent) -> u32;
    /// The bits of `ModRefInfo`.
    pub fn mod_ref(self, instruction: Inst, extent: Extent) -> u32;
    /// The `llvm::AAResults`.
    pub fn address(self) -> Address;
    fn delete(self);
}

shim! { Val:
    /// Of a pointer: all that can be reached from it, before it or after.
    pub fn extent_around(self) -> Owned<Extent>;
    /// Of a pointer.
    pub fn extent_of_size(self, bytes: u64) -> Owned<Extent>;
}

shim! { Inst:
    /// What a load, a store, an atomic instruction or `va_arg` touches.
    pub fn accessed_extent(self) -> Option<Owned<Extent>>;
}

shim! { Extent:
    fn delete(self);
}

freed_by_delete!(AliasStack, Extent);

impl Library {
    pub fn alias_stack(&self, function: Func, tree: DomTree) -> Owned<AliasStack> {
        self.facts.alias_stack(function, tree)
    }
}
