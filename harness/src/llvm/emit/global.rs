//! Functions, global variables and their attributes.

pub use crate::llvm::sys::LLVMLinkage as Linkage;
use crate::llvm::sys::core::*;
use crate::llvm::{Block, Func, Mod, Source, TargetOverride, Ty, Val};

plain_types!(Linkage);

/// What an attribute of a function or call site speaks of.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum AttributeSite {
    Function,
    Result,
    Parameter(u32),
}

impl AttributeSite {
    pub(in crate::llvm) fn index(self) -> u32 {
        match self {
            AttributeSite::Function => u32::MAX,
            AttributeSite::Result => 0,
            AttributeSite::Parameter(position) => position + 1,
        }
    }
}

c_api! { Func:
    pub fn convention(self) -> u32 = LLVMGetFunctionCallConv;
    pub fn set_convention(self, convention: u32) = LLVMSetFunctionCallConv;
    /// `position` is below the number of parameters.
    pub fn parameter(self, position: u32) -> Val = LLVMGetParam;
    pub fn address_of(self, block: Block) -> Val = LLVMBlockAddress;
}

c_api! { Val:
    /// Of a global variable.
    pub fn set_thread_local(self, thread_local: bool) = LLVMSetThreadLocal;
    /// Of a global.
    pub fn link_as(self, linkage: Linkage) = LLVMSetLinkage;
    /// Of a global variable; `value` is a constant of its type.
    pub fn initialize(self, value: Val) = LLVMSetInitializer;
    /// Of a global variable.
    pub fn set_read_only(self, read_only: bool) = LLVMSetGlobalConstant;
    /// Of a function, a global variable or an instruction that accesses memory; a power of two.
    pub fn align_to(self, bytes: u32) = LLVMSetAlignment;
}

shim! { Val:
    fn add_plain_attribute(self, index: u32, name: &str) -> bool;
    fn add_type_attribute(self, index: u32, name: &str, ty: Ty);
    fn copy_attributes(self, index: u32, source: Func, source_index: u32);
}

shim! { Mod:
    /// Declares an external global variable.
    pub fn new_variable(self, ty: Ty, name: &str) -> Val;
}

impl Val {
    /// Of a function or call site. False unless LLVM has such an attribute that takes no value.
    pub fn mark(self, site: AttributeSite, attribute: &str) -> bool {
        self.add_plain_attribute(site.index(), attribute)
    }

    /// Of a function or call site. `attribute` is one that takes a type, such as `byval`.
    pub fn mark_with_type(self, site: AttributeSite, attribute: &str, ty: Ty) {
        self.add_type_attribute(site.index(), attribute, ty);
    }

    /// Of a function or call site. LLVM's parser reads the attribute, on a declaration in a
    /// module of its own, and gives the reason if it refuses it.
    pub fn mark_as_spelt(self, site: AttributeSite, attribute: &str) -> Result<(), String> {
        let (text, parsed_site) = match site {
            AttributeSite::Function => (format!("declare void @f() {attribute}"), site),
            _ => (format!("declare void @f(ptr {attribute})"), AttributeSite::Parameter(0)),
        };
        let source = Source { name: "<attribute>", bytes: text.as_bytes() };
        let module = source.parse(self.context(), &TargetOverride::default())?;
        let parsed = module.function("f").expect("the text declares it");
        self.copy_attributes(site.index(), parsed, parsed_site.index());
        Ok(())
    }
}
