//! What is read and changed in the copy of a module that is about to run.

use super::Address;
use crate::llvm::emit::AttributeSite;
use crate::llvm::sys::core::*;
use crate::llvm::sys::debuginfo::LLVMStripModuleDebugInfo;
use crate::llvm::{Block, Ctx, Func, Inst, Machine, Mod, Ty, Val};

c_api! { Mod:
    pub fn strip_debug_info(self) -> bool = LLVMStripModuleDebugInfo;
}

c_api! { Val:
    fn to_pointer(self, ty: Ty) -> Val = LLVMConstIntToPtr;
}

c_api! { Ty:
    /// Of a struct.
    pub(super) fn has_packed_fields(self) -> bool = LLVMIsPackedStruct;
}

shim! { Inst:
    /// Whether it calls that variadic function directly, and not as `musttail`.
    pub fn is_plain_variadic_call_of(self, function: Func) -> bool;
    /// Of a call site: adds a declaration with a fixed parameter for each of its arguments.
    pub fn declare_callee(self) -> Func;
    /// Of a call site whose arguments suit the callee.
    pub fn call_instead(self, callee: Func);
}

shim! { Val:
    /// Whether it is a named variable that gets an ordinary address in the object file.
    pub fn is_emitted_variable(self) -> bool;
    /// Of a global. A definition is hidden, a declaration may be anywhere, and neither is per thread.
    pub(super) fn privatize(self);
    /// Of a variable: replaces it with one that holds these bytes.
    pub fn define_as_bytes(self, bytes: &[u8]);
    /// Of a global.
    pub fn is_weak_declaration(self) -> bool;
    /// Of a global variable: the element `index` of its constant array or struct, or of a constant.
    pub fn constant_element(self, index: u32) -> Option<Val>;
}

shim! { Func:
    fn spell_attribute(self, index: u32, name: &str) -> Option<String>;
    /// The type of a `byval` parameter.
    pub fn copied_type(self, position: u32) -> Option<Ty>;
    /// The bytes that a parameter points to, by `sret`, `dereferenceable` and the like, or zero.
    pub fn pointee_size(self, position: u32) -> u64;
    /// A direct call also has its callee's attributes, which it would lose with another callee.
    pub fn copy_attributes_to_calls(self);
}

shim! { Mod:
    /// Of a sized type.
    pub fn abi_alignment(self, ty: Ty) -> u64;
    /// Of a sized type, with the padding at its end.
    pub fn allocation_size(self, ty: Ty) -> u64;
}

shim! { Machine:
    /// LLVM generates code under the machine's data layout. This makes that the module's.
    pub(super) fn adopt_layout_of(self, module: Mod);
}

impl Func {
    /// The attribute of that name, as LLVM's text spells it.
    pub fn attribute_text(self, site: AttributeSite, name: &str) -> Option<String> {
        self.spell_attribute(site.index(), name)
    }
}

shim! { Block:
    /// Puts an empty block on the way from a predecessor to this block, which is no pad.
    pub fn split_edge_from(self, predecessor: Block);
}

impl Ctx {
    pub fn pointer_to(self, address: Address) -> Val {
        self.int_type(usize::BITS).const_int(address.0 as u64, false).to_pointer(self.ptr_type(0))
    }
}

impl Inst {
    /// Calls a `void (i64)` function before this instruction, which is in a block.
    pub fn call_before(self, callee: Val, argument: u64) {
        let word = self.context().int_type(64);
        let signature = self.context().void_type().returned_by(&[word], false);
        let call = callee.new_call(signature, &[word.const_int(argument, false)], None);
        call.insert(self.block().expect("the instruction is in a block"), Some(self));
    }
}

impl Mod {
    pub(super) fn add_address_table(self, name: &str, globals: &[Val]) {
        let table = self.context().ptr_type(0).const_array(globals);
        self.new_variable(table.ty(), name).initialize(table);
    }
}
