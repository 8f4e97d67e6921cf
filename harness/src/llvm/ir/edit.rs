//! What the checked edits read and change.

use super::{Block, Func, Inst, Ty, Val};
use crate::llvm::eh::PhiNode;
use crate::llvm::sys::core::*;

c_api! { Val:
    pub fn is_block_address(self) -> bool = LLVMIsABlockAddress;
}

shim! { Val:
    /// A `dso_local_equivalent` or `no_cfi` constant, whose operand LLVM takes to be a global.
    pub fn wraps_a_global(self) -> bool;
    /// Of a constant: its operands, and the block of a `blockaddress`.
    pub fn constituents(self) -> Vec<Val>;
}

c_api! { Inst:
    pub fn as_phi_node(self) -> Option<PhiNode> = LLVMIsAPHINode;
    /// Of a `getelementptr`.
    pub fn indexed_type(self) -> Ty = LLVMGetGEPSourceElementType;
}

shim! { Inst:
    /// Of a `getelementptr`, which stores the type that its indices lead to.
    pub fn set_gep_target(self, target: Ty);
}

shim! { Block:
    /// Of a block that has no uses: deletes its instructions and moves it to `holder`. To a watch,
    /// it is deleted.
    pub fn empty_into(self, holder: Func);
}

shim! { PhiNode:
    pub fn remove_first_edge_from(self, block: Block);
    /// Those from any block of that function.
    pub fn remove_edges_from(self, function: Func);
}
