use std::fmt;
use std::iter::successors;

use super::{Ctx, Func, Ty, Val, with_deep_stack};
use crate::llvm::Owned;
use crate::llvm::ffi::Free;
use crate::llvm::sys::core::*;

pointer_types! {
    /// An `llvm::Module`.
    pub(crate) struct Mod;
}

c_api! { Mod:
    pub fn context(self) -> Ctx = LLVMGetModuleContext;
    pub fn triple(self) -> String = LLVMGetTarget;
    pub fn data_layout(self) -> String = LLVMGetDataLayoutStr;
    fn cloned(self) -> Owned<Mod> = LLVMCloneModule;
    fn first_function(self) -> Option<Func> = LLVMGetFirstFunction;
    fn add_unnamed_function(self, name: &std::ffi::CStr, signature: Ty) -> Func = LLVMAddFunction;
    fn printed(self) -> String = LLVMPrintModuleToString;
    fn dispose(self) = LLVMDisposeModule;
}

shim! { Mod:
    /// The function, variable, alias or ifunc of that name.
    pub fn global(self, name: &str) -> Option<Val>;
    /// Functions, variables, aliases and ifuncs.
    pub fn globals(self) -> Vec<Val>;
    /// The verifier's complaints.
    pub fn verify(self) -> Option<String>;
    /// Declares a variable with the name and the address space of a global of any context.
    pub fn add_stand_in(self, global: Val);
    /// Adds a comdat with the name of each of another module's.
    pub fn add_comdats_of(self, other: Mod);
    /// Leaves the module fit only to be freed, which is then safe whatever uses what.
    pub fn drop_instruction_operands(self);
    /// Moves a function or a variable here from another module of the same context.
    pub fn take_global(self, global: Val);
    pub fn set_triple(self, triple: &str);
    /// Gives the reason if the layout does not parse.
    pub fn set_data_layout(self, layout: &str) -> Option<String>;
}

shim! { Ctx:
    pub fn new_module(self, name: &str) -> Owned<Mod>;
    /// Every opcode as LLVM's text spells it, each followed by a space.
    pub fn opcode_names(self) -> String;
}

impl Mod {
    /// Of a module that verifies. The copy shares the context.
    pub fn copy(self) -> Owned<Mod> {
        with_deep_stack(|| self.cloned())
    }

    pub fn functions(self) -> impl Iterator<Item = Func> {
        successors(self.first_function(), |function| function.next())
    }

    pub fn function(self, name: &str) -> Option<Func> {
        self.global(name)?.as_func()
    }

    /// LLVM adds a suffix to a name that is taken.
    pub fn add_function(self, name: &str, signature: Ty) -> Func {
        let function = self.add_unnamed_function(c"", signature);
        function.set_name(name);
        function
    }
}

impl Free for Mod {
    fn free(self) {
        with_deep_stack(|| self.dispose());
    }
}

impl fmt::Display for Mod {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&with_deep_stack(|| self.printed()))
    }
}
