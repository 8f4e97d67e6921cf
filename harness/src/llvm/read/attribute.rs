use crate::llvm::{Inst, Ty, Val};

pointer_types! {
    /// An `llvm::Attribute`. Equal attributes of one context are one object.
    pub struct Attr;
    /// An `llvm::MDNode`.
    pub struct MetadataNode;
}

/// What an attribute is attached to.
#[derive(Clone, Copy)]
pub enum AttrIndex {
    Function,
    Result,
    Parameter(u32),
}

shim! { Val:
    fn attributes_at(self, index: u32) -> Vec<Attr>;
}

shim! { Attr:
    /// As LLVM's text spells it.
    pub fn spelling(self) -> String;
    /// Zero for an attribute that holds no integer.
    pub fn integer(self) -> u64;
    pub fn held_type(self) -> Option<Ty>;
}

shim! { Inst:
    /// Whether it has any besides its debug location.
    pub fn has_metadata(self) -> bool;
    pub fn metadata_of_kind(self, kind: &str) -> Option<MetadataNode>;
}

shim! { MetadataNode:
    /// Those of its operands that are constants.
    pub fn constants(self) -> Vec<Val>;
    /// Those of its operands that are nodes.
    pub fn nodes(self) -> Vec<MetadataNode>;
}

impl Val {
    /// Of a function or a call site.
    pub fn attributes(self, index: AttrIndex) -> Vec<Attr> {
        self.attributes_at(match index {
            AttrIndex::Function => u32::MAX,
            AttrIndex::Result => 0,
            AttrIndex::Parameter(position) => position + 1,
        })
    }
}
