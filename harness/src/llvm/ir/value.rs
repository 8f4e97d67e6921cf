use std::fmt;
use std::iter::successors;

use rustc_hash::FxHashSet;

use super::{Block, Ctx, Func, Inst, Mod, Ty, with_deep_stack};
use crate::llvm::ffi::{ToC, copy_text};
use crate::llvm::sys::core::*;

pointer_types! {
    /// Any `llvm::Value`.
    pub(crate) struct Val;
    struct Use;
}

/// Makes a wrapper of a subclass of `llvm::Value` usable as a [`Val`].
macro_rules! value_subclass {
    ($name:ident) => {
        impl std::ops::Deref for $name {
            type Target = Val;

            #[inline(always)]
            fn deref(&self) -> &Val {
                // SAFETY: both wrap the same pointer transparently.
                unsafe { &*(self as *const $name as *const Val) }
            }
        }
    };
}

value_subclass!(Block);
value_subclass!(Func);
value_subclass!(Inst);

c_api! { Val:
    pub fn ty(self) -> Ty = LLVMTypeOf;
    pub fn as_inst(self) -> Option<Inst> = LLVMIsAInstruction;
    pub fn as_block(self) -> Option<Block> = LLVMIsABasicBlock;
    pub fn as_func(self) -> Option<Func> = LLVMIsAFunction;
    pub fn is_argument(self) -> bool = LLVMIsAArgument;
    pub fn is_constant(self) -> bool = LLVMIsAConstant;
    pub fn is_constant_int(self) -> bool = LLVMIsAConstantInt;
    /// A function, global variable, alias or ifunc.
    pub fn is_global(self) -> bool = LLVMIsAGlobalValue;
    pub fn is_global_variable(self) -> bool = LLVMIsAGlobalVariable;
    /// Of a global.
    pub fn is_declaration(self) -> bool = LLVMIsDeclaration;
    /// Of a global.
    pub fn content_type(self) -> Ty = LLVMGlobalGetValueType;
    /// `other` has the same type.
    pub fn replace_uses_with(self, other: Val) = LLVMReplaceAllUsesWith;
    fn sign_extended(self) -> i64 = LLVMConstIntGetSExtValue;
    fn first_use(self) -> Option<Use> = LLVMGetFirstUse;
    fn argument_parent(self) -> Func = LLVMGetParamParent;
    fn global_parent(self) -> Option<Mod> = LLVMGetGlobalParent;
    fn printed(self) -> String = LLVMPrintValueToString;
}

c_api! { Use:
    fn next(self) -> Option<Use> = LLVMGetNextUse;
    fn user(self) -> Val = LLVMGetUser;
}

shim! { Val:
    fn printed_as_operand(self) -> String;
    /// Of a global: lets go of its body or initialiser, so that globals can be erased in any order.
    pub fn drop_contents(self);
    /// Of a global that nothing but dead constants uses.
    pub fn erase_global(self);
    /// Of a global: destroys the constant expressions of it that nothing uses.
    pub fn drop_dead_users(self);
    /// A constant that never changes and lives as long as the context, such as `7` or `null`.
    pub fn is_plain_data(self) -> bool;
}

impl Val {
    pub fn context(self) -> Ctx {
        self.ty().context()
    }

    /// As an operand is written: `%x`, `@f`, `%3` or `7`. Linear in the function for `%3`.
    pub fn reference(self) -> String {
        with_deep_stack(|| self.printed_as_operand())
    }

    /// Empty for an unnamed value.
    pub fn name(self) -> String {
        let mut size = 0;
        // SAFETY: LLVM lends `size` bytes.
        unsafe { copy_text(LLVMGetValueName2(self.to_c(), &mut size), size) }
    }

    /// Does nothing to a value of type `void`, which can have no name.
    pub fn set_name(self, name: &str) {
        if !self.ty().is_void() {
            // SAFETY: LLVM copies the bytes.
            unsafe { LLVMSetValueName2(self.to_c(), name.as_ptr().cast(), name.len()) }
        }
    }

    /// The value of an integer constant of at most 64 bits.
    pub fn as_signed(self) -> Option<i64> {
        (self.is_constant_int() && self.ty().is_int() && self.ty().bit_width() <= 64)
            .then(|| self.sign_extended())
    }

    /// One item for each use. A literal such as `i32 1` keeps no list of them.
    pub fn users(self) -> impl Iterator<Item = Val> {
        successors(self.first_use(), |this| this.next()).map(Use::user)
    }

    /// Its users, and those of each constant expression or aggregate that it is a part of.
    pub fn users_through_constants(self) -> Vec<Val> {
        let (mut users, mut seen): (Vec<Val>, _) = (self.users().collect(), FxHashSet::default());
        let mut next = 0;
        while let Some(&user) = users.get(next) {
            if user.is_constant() && !user.is_global() && seen.insert(user) {
                users.extend(user.users());
            }
            next += 1;
        }
        users
    }

    /// The function that an instruction, block or argument is in.
    pub fn function(self) -> Option<Func> {
        if let Some(inst) = self.as_inst() {
            return inst.block()?.parent();
        }
        if let Some(block) = self.as_block() {
            return block.parent();
        }
        self.is_argument().then(|| self.argument_parent())
    }

    /// The module that a global, instruction, block or argument is in.
    pub fn module(self) -> Option<Mod> {
        let global = if self.is_global() { self } else { *self.function()? };
        global.global_parent()
    }
}

/// LLVM's text, which takes time linear in the module.
impl fmt::Display for Val {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(with_deep_stack(|| self.printed()).trim())
    }
}
