use std::iter::{once, successors};

use super::{Block, Inst, Position, Ty, Val};
use crate::llvm::ffi::{FromC, ToC, written};
use crate::llvm::sys::core::*;

pointer_types! {
    /// An `llvm::Function`.
    pub(crate) struct Func;
}

c_api! { Func:
    pub fn entry(self) -> Option<Block> = LLVMGetFirstBasicBlock;
    pub fn last_block(self) -> Option<Block> = LLVMGetLastBasicBlock;
    pub fn next(self) -> Option<Func> = LLVMGetNextFunction;
}

shim! { Func:
    /// The argument, block or instruction of that name.
    pub fn local(self, name: &str) -> Option<Val>;
    /// The verifier's complaints, about a function that has a body.
    pub fn verify(self) -> Option<String>;
    /// Calls of it then return, touch no memory that IR can see, and are never merged or deleted.
    pub fn make_opaque(self);
    /// Those that `function-attrs` adds, such as `nounwind` and `memory(none)`.
    pub fn forget_inferred_attributes(self);
    /// An instruction that is in no block, and that one of the function's uses.
    pub fn detached_operand(self) -> Option<Inst>;
    pub fn instruction_count(self) -> u32;
}

impl Func {
    #[inline(always)]
    pub fn signature(self) -> Ty {
        self.content_type()
    }

    pub fn arguments(self) -> Vec<Val> {
        // SAFETY: LLVM writes as many as it counts.
        unsafe { written(LLVMCountParams(self.to_c()), |out| LLVMGetParams(self.to_c(), out)) }
    }

    pub fn blocks(self) -> impl Iterator<Item = Block> {
        successors(self.entry(), |block| block.next())
    }

    pub fn instructions(self) -> impl Iterator<Item = Inst> {
        self.blocks().flat_map(Block::instructions)
    }

    /// Arguments, blocks and instructions, in the order in which LLVM numbers them.
    pub fn locals(self) -> impl Iterator<Item = Val> {
        let with_contents =
            |block: Block| once(*block).chain(block.instructions().map(|inst| *inst));
        self.arguments().into_iter().chain(self.blocks().flat_map(with_contents))
    }

    /// Those that can have a name.
    pub fn nameable_locals(self) -> impl Iterator<Item = Val> {
        self.locals().filter(|value| !value.ty().is_void())
    }

    /// Inserts a call of this function, with arguments that fit it.
    pub fn call_at(self, position: Position, arguments: &[Val]) -> Inst {
        let call = self.new_call(self.signature(), arguments, None);
        call.insert(position.block, position.before);
        call
    }

    pub fn append_block(self, name: &str) -> Block {
        // SAFETY: the function is live, and the name ends in NUL.
        let block = unsafe {
            Block::from_c(LLVMAppendBasicBlockInContext(
                self.context().to_c(),
                self.to_c(),
                c"".as_ptr(),
            ))
        };
        block.set_name(name);
        block
    }
}
