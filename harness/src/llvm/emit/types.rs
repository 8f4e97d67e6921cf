//! Types and constants.

use crate::llvm::ffi::{FromC, ToC, array};
use crate::llvm::sys::core::*;
use crate::llvm::{Ctx, Ty, TypeKind, Val};

c_api! { Ctx:
    pub fn f16_type(self) -> Ty = LLVMHalfTypeInContext;
    pub fn f32_type(self) -> Ty = LLVMFloatTypeInContext;
    pub fn f64_type(self) -> Ty = LLVMDoubleTypeInContext;
    pub fn f128_type(self) -> Ty = LLVMFP128TypeInContext;
}

shim! { Ctx:
    pub fn struct_called(self, name: &str) -> Option<Ty>;
    /// No struct has the name yet.
    pub fn new_opaque_struct(self, name: &str) -> Ty;
}

c_api! { Ty:
    /// Of a struct.
    pub fn lacks_body(self) -> bool = LLVMIsOpaqueStruct;
    /// Of a struct.
    pub fn lacks_padding(self) -> bool = LLVMIsPackedStruct;
    /// Whether a value of the type can be in memory.
    pub fn has_size(self) -> bool = LLVMTypeIsSized;
    /// Of a sized type.
    pub fn array_of(self, length: u64) -> Ty = LLVMArrayType2;
    /// Of an integer, float or pointer type; `lanes` is not zero.
    pub fn vector_of(self, lanes: u32) -> Ty = LLVMVectorType;
    /// Of an integer, float or pointer type; `lanes` is not zero.
    pub fn scalable_vector_of(self, lanes: u32) -> Ty = LLVMScalableVectorType;
    pub fn undef(self) -> Val = LLVMGetUndef;
    /// Of a float type or a vector of one. The number is rounded.
    pub fn const_float(self, number: f64) -> Val = LLVMConstReal;
}

shim! { Ty:
    /// The element type of a vector, and any other type itself.
    pub fn lane_type(self) -> Ty;
    /// `lane`, or a vector of it if this is a vector.
    pub fn with_lane(self, lane: Ty) -> Ty;
    /// What `extractvalue` would give.
    pub fn part_at(self, path: &[u32]) -> Option<Ty>;
    /// What a `getelementptr` of this type would point to.
    pub fn gep_target(self, indices: &[Val]) -> Option<Ty>;
    /// Of a struct that lacks its body. The fields have a size.
    pub fn give_fields(self, fields: &[Ty], packed: bool);
    /// That of a named struct.
    pub fn own_name(self) -> Option<String>;
    fn const_halves(self, low: u64, high: u64) -> Val;
}

shim! { Val:
    /// Whether it is an integer constant with its sign bit set.
    pub fn is_negative_int(self) -> bool;
}

impl Ty {
    pub fn has_lanes(self) -> bool {
        self.lane_type() != self
    }

    pub fn has_fields(self) -> bool {
        matches!(self.kind(), TypeKind::LLVMStructTypeKind)
    }

    /// Of an integer type: whether the number fits it, as a signed or as an unsigned one.
    pub fn holds(self, number: i128) -> bool {
        let bits = self.bit_width();
        bits >= 128 || number >> bits == 0 || number >> (bits - 1) == -1
    }

    /// Of an integer type or a vector of one. The number is extended or cut to fit.
    pub fn const_integer(self, number: i128) -> Val {
        self.const_halves(number as u64, (number >> 64) as u64)
    }

    /// An array of constants of this type.
    pub fn const_array(self, elements: &[Val]) -> Val {
        // SAFETY: the array holds that many values.
        unsafe { Val::from_c(LLVMConstArray2(self.to_c(), array(elements), elements.len() as u64)) }
    }

    /// Of a struct type, given a constant for each field.
    pub fn const_struct(self, fields: &[Val]) -> Val {
        // SAFETY: the array holds that many values.
        unsafe {
            Val::from_c(LLVMConstNamedStruct(self.to_c(), array(fields), fields.len() as u32))
        }
    }
}

impl Val {
    /// Of one or more constants of one integer, float or pointer type.
    pub fn const_vector(lanes: &[Val]) -> Val {
        // SAFETY: the array holds that many values.
        unsafe { Val::from_c(LLVMConstVector(array(lanes), lanes.len() as u32)) }
    }
}
