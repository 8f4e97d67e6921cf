use std::fmt;

use super::{Ctx, Val, with_deep_stack};
use crate::llvm::ffi::{FromC, ToC, array, written};
pub use crate::llvm::sys::LLVMTypeKind as TypeKind;
use crate::llvm::sys::core::*;

pointer_types! {
    /// An `llvm::Type`.
    pub(crate) struct Ty;
}

plain_types!(TypeKind);

c_api! { Ty:
    pub fn kind(self) -> TypeKind = LLVMGetTypeKind;
    pub fn context(self) -> Ctx = LLVMGetTypeContext;
    /// Of an integer type.
    pub fn bit_width(self) -> u32 = LLVMGetIntTypeWidth;
    /// Of a function type.
    pub fn return_type(self) -> Ty = LLVMGetReturnType;
    /// Of a function type.
    pub fn is_variadic(self) -> bool = LLVMIsFunctionVarArg;
    pub fn zero(self) -> Val = LLVMConstNull;
    pub fn poison(self) -> Val = LLVMGetPoison;
    /// Of an integer type, and `bits` fits it.
    pub fn const_int(self, bits: u64, sign_extend: bool) -> Val = LLVMConstInt;
    fn printed(self) -> String = LLVMPrintTypeToString;
}

c_api! { Ctx:
    pub fn void_type(self) -> Ty = LLVMVoidTypeInContext;
    pub fn int_type(self, bits: u32) -> Ty = LLVMIntTypeInContext;
    pub fn ptr_type(self, address_space: u32) -> Ty = LLVMPointerTypeInContext;
}

impl Ctx {
    pub fn struct_type(self, fields: &[Ty]) -> Ty {
        // SAFETY: the array holds that many types.
        unsafe {
            Ty::from_c(LLVMStructTypeInContext(self.to_c(), array(fields), fields.len() as u32, 0))
        }
    }
}

impl Ty {
    pub fn is_void(self) -> bool {
        matches!(self.kind(), TypeKind::LLVMVoidTypeKind)
    }

    pub fn is_int(self) -> bool {
        matches!(self.kind(), TypeKind::LLVMIntegerTypeKind)
    }

    pub fn is_ptr(self) -> bool {
        matches!(self.kind(), TypeKind::LLVMPointerTypeKind)
    }

    pub fn is_float(self) -> bool {
        use TypeKind::*;
        matches!(
            self.kind(),
            LLVMHalfTypeKind
                | LLVMBFloatTypeKind
                | LLVMFloatTypeKind
                | LLVMDoubleTypeKind
                | LLVMX86_FP80TypeKind
                | LLVMFP128TypeKind
                | LLVMPPC_FP128TypeKind
        )
    }

    /// The type of a function that returns `self`.
    pub fn returned_by(self, parameters: &[Ty], variadic: bool) -> Ty {
        let count = parameters.len() as u32;
        // SAFETY: the array holds that many types.
        unsafe {
            Ty::from_c(LLVMFunctionType(self.to_c(), array(parameters), count, variadic.to_c()))
        }
    }

    /// Of a function type.
    pub fn parameters(self) -> Vec<Ty> {
        // SAFETY: LLVM writes as many as it counts.
        unsafe {
            written(LLVMCountParamTypes(self.to_c()), |out| LLVMGetParamTypes(self.to_c(), out))
        }
    }
}

impl fmt::Display for Ty {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let is_flat = self.is_int() || self.is_ptr() || self.is_float();
        formatter.write_str(&if is_flat {
            self.printed()
        } else {
            with_deep_stack(|| self.printed())
        })
    }
}
