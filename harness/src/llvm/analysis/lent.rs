//! The pointers that go to a user's own C++, and those that come back.

use std::ffi::c_void;
use std::ptr::NonNull;

use super::{DomTree, Evolution, LoopForest, LoopNode, Node, PostDomTree};
use crate::llvm::pass::CostModel;
use crate::llvm::sys::target::LLVMGetModuleDataLayout;
use crate::llvm::{Mod, Val};

pointer_types! {
    /// An object that only a user's C++ looks into.
    pub struct Address;
}

c_api! { Mod:
    pub fn data_layout_address(self) -> Address = LLVMGetModuleDataLayout;
}

impl Address {
    pub fn pointer(self) -> *mut c_void {
        self.0.as_ptr()
    }
}

macro_rules! lent_to_users {
    ($($name:ident),*) => {$(
        impl $name {
            pub fn address(self) -> Address {
                Address(self.0)
            }
        }
    )*};
}

lent_to_users!(CostModel, DomTree, Evolution, LoopForest, LoopNode, Node, PostDomTree, Val);

/// An expression that a user's own C++ returned.
#[derive(Clone, Copy, Debug)]
pub struct RawExpr(pub(crate) Option<Node>);

impl RawExpr {
    /// Takes a `const llvm::SCEV *`. Null and `SCEVCouldNotCompute` stand for no expression.
    ///
    /// # Safety
    /// The pointer is null or comes from the `ScalarEvolution` that is lent at the moment, and
    /// the result is given to that loan alone.
    pub unsafe fn new(scev: *const c_void) -> RawExpr {
        RawExpr(NonNull::new(scev.cast_mut()).and_then(|pointer| Node(pointer).computed()))
    }
}

shim! { Evolution:
    fn has_allocated(self, address: usize) -> bool;
    pub fn could_not_compute(self) -> Node;
}

impl Evolution {
    /// The node at an address that a user's C++ returned, if it is one of this analysis. Any other
    /// may have been freed, so it is not read.
    pub fn node_at(self, address: usize) -> Option<Node> {
        NonNull::new(address as *mut c_void).filter(|_| self.has_allocated(address)).map(Node)
    }
}

/// A value that a user's own C++ returned.
pub struct RawValue(pub(crate) Option<Val>);

impl RawValue {
    /// # Safety
    /// The pointer is null, or an `llvm::Value *` that lives until the loan ends.
    pub unsafe fn new(value: *const c_void) -> RawValue {
        RawValue(NonNull::new(value.cast_mut()).map(Val))
    }
}
