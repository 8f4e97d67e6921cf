use std::rc::Rc;

use super::cost_model::machine_of;
use crate::llvm::analysis::Address;
use crate::llvm::{Func, Inst, Machine, Owned, Val};

pointer_types! {
    /// An `llvm::AAResults`, as `opt` makes it by default, with the analyses that it borrows.
    pub struct AliasStack;
    /// An `llvm::MemoryLocation`.
    pub struct Extent;
}

shim! { Func:
    fn alias_stack(self, machine: Option<Machine>) -> Owned<AliasStack>;
}

shim! { AliasStack:
    /// An `AliasResult::Kind`.
    pub fn alias(self, first: Extent, second: Extent) -> u32;
    /// The bits of `ModRefInfo`.
    pub fn mod_ref(self, instruction: Inst, extent: Extent) -> u32;
    /// The `llvm::AAResults`.
    pub fn address(self) -> Address;
    /// Takes in what was appended to its function.
    pub fn follow_growth(self, function: Func);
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

/// The alias analysis that a pass gets for a function, with the machine that it borrows.
pub struct Aliasing {
    pub stack: Owned<AliasStack>,
    _machine: Option<Rc<Owned<Machine>>>,
}

impl Aliasing {
    /// Of a function that is in a module.
    pub fn of(function: Func) -> Aliasing {
        let machine = machine_of(function);
        Aliasing {
            stack: function.alias_stack(machine.as_ref().map(|it| ***it)),
            _machine: machine,
        }
    }
}
