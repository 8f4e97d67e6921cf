use crate::llvm::sys::core::*;
use crate::llvm::{Block, Func, Val};

shim_enum! {
    /// The classes of operands that are not instructions, arguments or blocks.
    pub enum ConstantKind {
        Other,
        Poison,
        Undef,
        Zero,
        /// An integer or a float, or a vector with it in each lane.
        Number,
        /// An array or a vector of numbers.
        Numbers,
        Aggregate,
        Expression,
        Function,
        Variable,
        /// An alias, `dso_local_equivalent` or `no_cfi`, which stands for its first operand.
        Alias,
        BlockAddress,
        Metadata,
        Assembly,
    }
}

c_api! { Val:
    /// Of a global variable.
    pub fn initial_value(self) -> Option<Val> = LLVMGetInitializer;
    /// Of a global variable.
    pub fn is_constant_variable(self) -> bool = LLVMIsGlobalConstant;
}

shim! { Val:
    pub fn constant_kind(self) -> ConstantKind;
    /// Of a `Number`: 64 of its bits. `index` is within its width.
    pub fn number_word(self, index: u32) -> u64;
    /// Of `Numbers`: the bits of an element that it has.
    pub fn element_word(self, index: u32) -> u64;
    /// Of a constant or an instruction.
    pub fn all_operands(self) -> Vec<Val>;
    /// Of a `BlockAddress`.
    pub fn addressed_block(self) -> Val;
    /// Of `Metadata` that is a string, or the text of `Assembly`.
    pub fn operand_text(self) -> Option<String>;
    /// Of a global: whether other modules cannot name it.
    pub fn has_local_linkage(self) -> bool;
    /// Of a global: whether a pass may drop it once the module has no use of it.
    pub fn is_discardable(self) -> bool;
    /// Of a global: whether linking may replace it with something that behaves differently.
    pub fn is_interposable(self) -> bool;
    /// Of a global: whether it is `unnamed_addr` or `local_unnamed_addr`.
    pub fn has_unnamed_address(self) -> bool;
}

shim! { Func:
    /// The name of an intrinsic without its types, such as `llvm.ctpop`.
    pub fn intrinsic_stem(self) -> Option<String>;
}

shim! { Block:
    /// Whether a `blockaddress` names it.
    pub fn is_addressed(self) -> bool;
}
