//! Making metadata, and attaching it.

use crate::llvm::sys::core::*;
use crate::llvm::{Ctx, Val};

pointer_types! {
    /// An `llvm::Metadata`: a string, a constant or a node.
    pub struct Md;
}

shim! { Ctx:
    pub fn md_string(self, text: &str) -> Md;
    /// Equal operands give the same node.
    pub fn md_tuple(self, operands: &[Md]) -> Md;
    /// A node that is like no other. With `names_itself`, its first operand is replaced by itself.
    pub fn md_distinct(self, operands: &[Md], names_itself: bool) -> Md;
}

c_api! { Val:
    /// Of a constant.
    pub fn as_md(self) -> Md = LLVMValueAsMetadata;
}

shim! { Val:
    /// Of an instruction, a function or a global variable; `node` is a node.
    pub fn attach_md(self, kind: &str, node: Md);
}
