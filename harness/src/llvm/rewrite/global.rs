//! Attributes, signatures, and what a module has besides its code.

use crate::llvm::emit::AttributeSite;
use crate::llvm::{Func, Mod, Source, TargetOverride, Ty, Val};

shim! { Val:
    /// Of a function or call site: those on it, its result and its parameters.
    pub fn attribute_count(self) -> u32;
    /// `index` is below `attribute_count`. Earlier ones keep their numbers.
    pub fn remove_attribute(self, index: u32);
    fn adopt_attributes(self, index: u32, source: Func, source_index: u32);
    /// Of a function or a global variable: drops its body or its initialiser.
    pub fn become_declaration(self);
    /// Of a global: gives it the defaults for linkage, visibility, section and the like.
    pub fn become_ordinary(self);
    /// Of a global: what it stands for, if it is an alias.
    pub fn aliased(self) -> Option<Val>;
}

shim! { Func:
    /// Gives way to a function of another type, whose first parameters are the `kept` ones of its
    /// own. The others must have no uses. Calls and returns are left to the caller.
    pub fn change_signature(self, signature: Ty, kept: &[u32]) -> Func;
}

shim! { Mod:
    pub fn named_metadata_count(self) -> u32;
    /// `index` is below `named_metadata_count`.
    pub fn remove_named_metadata(self, index: u32);
    /// Drops the types, variables and imports that compile units list.
    pub fn empty_compile_units(self);
    pub fn remove_assembly(self);
    pub fn remove_triple(self);
    /// Its text then has no `ModuleID` and no `source_filename`.
    pub fn remove_own_name(self);
}

impl Val {
    /// Of a function or call site: adds attributes as LLVM's text spells them. Does nothing if
    /// this LLVM has none such.
    pub fn add_spelt_attributes(self, site: AttributeSite, text: &str) {
        let (declaration, source_site) = match site {
            AttributeSite::Function => (format!("declare void @f() {text}"), site),
            _ => (format!("declare void @f(i1 {text})"), AttributeSite::Parameter(0)),
        };
        let source = Source { name: "", bytes: declaration.as_bytes() };
        if let Ok(module) = source.parse(self.context(), &TargetOverride::default())
            && let Some(function) = module.function("f")
        {
            self.adopt_attributes(site.index(), function, source_site.index());
        }
    }
}
