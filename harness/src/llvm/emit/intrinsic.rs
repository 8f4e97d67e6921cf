use crate::llvm::ffi::{FromC, ToC, array};
use crate::llvm::sys::core::*;
use crate::llvm::{Ctx, Func, Mod, Ty, Val};

/// One of LLVM's intrinsics, with all its overloads.
#[derive(Clone, Copy)]
pub struct IntrinsicId(pub(in crate::llvm) u32);

shim! { Mod:
    fn overload_name(self, id: u32, signature: Ty) -> Option<String>;
    /// The global of that name, or a new declaration, which for an intrinsic has its attributes.
    pub fn get_or_declare(self, name: &str, signature: Ty) -> Val;
}

shim! { Ctx:
    fn intrinsic_base_name(self, id: u32) -> String;
}

impl IntrinsicId {
    /// The name of an overloaded intrinsic may be followed by anything.
    pub fn named(name: &str) -> Option<IntrinsicId> {
        // SAFETY: the name has that length.
        let id = unsafe { LLVMLookupIntrinsicID(name.as_ptr().cast(), name.len()) };
        (id != 0).then_some(IntrinsicId(id))
    }

    pub fn is_overloaded(self) -> bool {
        // SAFETY: the id is an intrinsic's.
        unsafe { LLVMIntrinsicIsOverloaded(self.0) != 0 }
    }

    pub fn base_name(self, context: Ctx) -> String {
        context.intrinsic_base_name(self.0)
    }

    /// The full name of the overload that has this function type, if there is one.
    pub fn name_for(self, module: Mod, signature: Ty) -> Option<String> {
        module.overload_name(self.0, signature)
    }

    /// `overloads` fit the intrinsic, and are ignored if in this LLVM it has only one form.
    pub fn declare(self, module: Mod, overloads: &[Ty]) -> Func {
        let count = if self.is_overloaded() { overloads.len() } else { 0 };
        // SAFETY: the array holds that many types, and the id is an intrinsic's.
        unsafe {
            Func::from_c(LLVMGetIntrinsicDeclaration(
                module.to_c(),
                self.0,
                array(overloads),
                count,
            ))
        }
    }
}
