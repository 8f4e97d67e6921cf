//! Blocks, phis, and the few instructions through which a selector reaches a branch.

use crate::llvm::ffi::ToC;
pub use crate::llvm::sys::LLVMIntPredicate as Comparison;
use crate::llvm::sys::core::*;
use crate::llvm::{Block, Inst, Opcode, Val};

pointer_types! {
    /// A `phi`.
    pub struct PhiNode;
}

c_api! { PhiNode:
    pub fn edge_count(self) -> u32 = LLVMCountIncoming;
    /// `edge` is below `edge_count`.
    pub fn source(self, edge: u32) -> Block = LLVMGetIncomingBlock;
    /// `edge` is below `edge_count`.
    pub fn value(self, edge: u32) -> Val = LLVMGetIncomingValue;
}

shim! { PhiNode:
    /// `edge` is below `edge_count`.
    pub fn set_source(self, edge: u32, block: Block);
}

shim! { Inst:
    /// Moves what follows to a new block after its own, which is left with no terminator.
    ///
    /// Takes time in what it moves, so it leaves the phis of the successors to the caller.
    pub fn cut_block_after(self) -> Block;
    /// Whether it may read or write.
    pub fn touches_memory(self) -> bool;
    /// Puts this instruction in the place of `old`, under its name and with its metadata.
    pub fn take_over_from(self, old: Inst);
    /// Of a `switch`; `successor` is at least 1, and below `successor_count`.
    pub fn case_leading_to(self, successor: u32) -> Val;
}

shim! { Val:
    /// Of a pointer: the objects that it may be based on.
    pub fn pointees(self) -> Vec<Val>;
}

c_api! { Val:
    /// Of a global variable.
    pub fn is_read_only(self) -> bool = LLVMIsGlobalConstant;
}

c_api! { Inst:
    /// Of a `br`.
    pub fn has_condition(self) -> bool = LLVMIsConditional;
    /// Of a `br` that has one.
    pub fn branch_condition(self) -> Val = LLVMGetCondition;
}

impl PhiNode {
    pub fn inst(self) -> Inst {
        Inst(self.0)
    }
}

impl Block {
    /// Of a finished block.
    pub fn phi_nodes(self) -> impl Iterator<Item = PhiNode> {
        let phis = self.instructions().take_while(|inst| inst.opcode() == Opcode::LLVMPHI);
        phis.map(|inst| PhiNode(inst.0))
    }

    /// Of a finished block.
    pub fn after_phis(self) -> Inst {
        let mut inst = self.first();
        while let Some(phi) = inst
            && matches!(phi.opcode(), Opcode::LLVMPHI)
        {
            inst = phi.next();
        }
        inst.expect("a block ends in a terminator")
    }
}

impl Inst {
    /// Of an `icmp`.
    pub fn comparison(self) -> Comparison {
        // SAFETY: the instruction is live.
        unsafe { LLVMGetICmpPredicate(self.to_c()) }
    }

    /// Of an `extractvalue` or `insertvalue`: its only index is 1.
    pub fn is_on_second_field(self) -> bool {
        // SAFETY: LLVM lends as many indices as it counts.
        unsafe { LLVMGetNumIndices(self.to_c()) == 1 && *LLVMGetIndices(self.to_c()) == 1 }
    }
}
