//! Types and constants.

use crate::llvm::ffi::{FromC, ToC, array};
use crate::llvm::sys::core::*;
use crate::llvm::{Ctx, Ty, Val};

c_api! { Ctx:
    pub fn f32_type(self) -> Ty = LLVMFloatTypeInContext;
    pub fn f64_type(self) -> Ty = LLVMDoubleTypeInContext;
}

c_api! { Ty:
    /// Of a float type, to which the number is rounded.
    pub fn const_float(self, number: f64) -> Val = LLVMConstReal;
}

impl Ty {
    /// An array of constants of this type.
    pub fn const_array(self, elements: &[Val]) -> Val {
        // SAFETY: the array holds that many values.
        unsafe { Val::from_c(LLVMConstArray2(self.to_c(), array(elements), elements.len() as u64)) }
    }
}

shim! { Val:
    /// Whether it is an integer constant with its sign bit set.
    pub fn is_negative_int(self) -> bool;
}
