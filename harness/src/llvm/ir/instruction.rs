use super::{Block, Val};
pub use crate::llvm::sys::LLVMOpcode as Opcode;
use crate::llvm::sys::core::*;

pointer_types! {
    /// An `llvm::Instruction`.
    pub(crate) struct Inst;
}

plain_types!(Opcode);

c_api! { Inst:
    pub fn opcode(self) -> Opcode = LLVMGetInstructionOpcode;
    pub fn block(self) -> Option<Block> = LLVMGetInstructionParent;
    /// Of an instruction that is in a block.
    pub fn next(self) -> Option<Inst> = LLVMGetNextInstruction;
    /// Of an instruction that is in a block.
    pub fn previous(self) -> Option<Inst> = LLVMGetPreviousInstruction;
    pub fn is_terminator(self) -> bool = LLVMIsATerminatorInst;
    /// `index` is below `operand_count`.
    pub fn operand(self, index: u32) -> Val = LLVMGetOperand;
    /// `index` is below `operand_count`.
    pub fn set_operand(self, index: u32, value: Val) = LLVMSetOperand;
    /// Of a terminator.
    pub fn successor_count(self) -> u32 = LLVMGetNumSuccessors;
    /// Of a terminator; `index` is below `successor_count`.
    pub fn successor(self, index: u32) -> Block = LLVMGetSuccessor;
    /// Of an instruction that is in a block and has no uses.
    pub fn erase(self) = LLVMInstructionEraseFromParent;
    /// Of an instruction that is in no block and has no uses.
    pub fn delete(self) = LLVMDeleteInstruction;
    /// Of an instruction that is in a block.
    pub fn detach(self) = LLVMInstructionRemoveFromParent;
    fn signed_operand_count(self) -> i32 = LLVMGetNumOperands;
    /// Of a call site.
    pub fn called_operand(self) -> Val = LLVMGetCalledValue;
}

shim! { Inst:
    /// As LLVM's text spells it.
    pub fn opcode_name(self) -> String;
    /// Whether LLVM assumes an integer constant there: a case of a `switch`, or a field of a GEP.
    pub fn needs_constant_operand(self, index: u32) -> bool;
    /// Clears the operands, so that values which use each other can be deleted in any order.
    pub fn drop_operands(self);
    /// Puts a detached instruction before `next`, or at the end of `block`.
    pub fn insert(self, block: Block, next: Option<Inst>);
}

impl Inst {
    pub fn operand_count(self) -> u32 {
        self.signed_operand_count() as u32
    }

    pub fn operands(self) -> impl Iterator<Item = Val> {
        (0..self.operand_count()).map(move |index| self.operand(index))
    }

    /// A `call`, `invoke` or `callbr`.
    pub fn is_call_site(self) -> bool {
        matches!(self.opcode(), Opcode::LLVMCall | Opcode::LLVMInvoke | Opcode::LLVMCallBr)
    }

    /// What a call site calls.
    pub fn callee(self) -> Option<Val> {
        if self.is_call_site() { Some(self.called_operand()) } else { None }
    }
}
