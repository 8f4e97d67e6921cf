use crate::llvm::{Block, Func, Inst, Mod, Owned, Val};

pointer_types! {
    /// A `#dbg_value`, `#dbg_declare` or `#dbg_assign`. Before LLVM 19 it is a call.
    pub struct Binding;
    /// Adds debug information to a module. That is complete when this is freed.
    pub struct Describer;
}

shim! { Mod:
    pub fn has_compile_unit(self) -> bool;
    /// Of a module that has no debug information.
    pub fn new_describer(self) -> Owned<Describer>;
    /// With the module flag and the declaration that come with it.
    pub fn remove_debug_info(self);
}

shim! { Describer:
    pub fn add_subprogram(self, function: Func, line: u32);
    /// Of an instruction in a function that has a subprogram.
    pub fn set_line(self, instruction: Inst, line: u32);
    /// Likewise. The line is its name too. Does nothing for a value that has no fixed size.
    pub fn add_variable(self, value: Val, line: u32, before: Inst);
    fn delete(self);
}

freed_by_delete!(Describer);

shim! { Block:
    /// The first instruction after its phis and its pad.
    pub fn first_free_place(self) -> Option<Inst>;
    /// A call after which nothing may be inserted, such as a `musttail` one.
    pub fn call_tied_to_return(self) -> Option<Inst>;
}

shim! { Func:
    pub fn has_subprogram(self) -> bool;
    pub fn instructions_without_location(self) -> Vec<Inst>;
}

shim! { Inst:
    /// Those that take effect when control reaches it.
    pub fn bindings_before(self) -> Vec<Binding>;
}

shim! { Binding:
    /// Whether it is a `#dbg_value`.
    pub fn is_plain_value(self) -> bool;
    /// Whether it says that the variable has no value.
    pub fn is_killed(self) -> bool;
    /// The variable's.
    pub fn name(self) -> String;
    pub fn line(self) -> u32;
    /// The name of the source function that declares the variable.
    pub fn subprogram(self) -> String;
    /// Of one that is not killed.
    pub fn operands(self) -> Vec<Val>;
    fn word_count(self) -> u32;
    fn word(self, index: u32) -> u64;
}

impl Binding {
    /// The elements of its `DIExpression`.
    pub fn expression(self) -> Vec<u64> {
        (0..self.word_count()).map(|index| self.word(index)).collect()
    }
}
