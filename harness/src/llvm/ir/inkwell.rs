//! Conversions between the wrappers and inkwell's types.

#![expect(
    private_interfaces,
    reason = "a private type in its signature keeps users from calling a method"
)]

use inkwell::basic_block::BasicBlock;
use inkwell::module::Module;
use inkwell::types::AsTypeRef;
use inkwell::values::*;

use super::{Mod, Opcode, Ty, TypeKind, Val};
use crate::llvm::ffi::{FromC, ToC};

/// An inkwell value or block.
pub trait ToValue: Copy {
    #[doc(hidden)]
    fn to_value(self) -> Val;
}

/// An inkwell type that a value may turn out to have, and so the `T` of a
/// [`Handle`](crate::world::Handle).
///
/// ```
/// # use ir_harness::prelude::*;
/// # let world = &IrWorld::new();
/// use ir_harness::inkwell::values::{IntValue, PointerValue};
/// use ir_harness::world::FromValue;
///
/// fn arguments_of_type<'w, T: FromValue<'w>>(f: FunctionHandle<'w>) -> Vec<Handle<'w, T>> {
///     f.arguments().iter().filter_map(|argument| argument.cast().ok()).collect()
/// }
///
/// let f = ir!(world, fn f(p: ptr, x: i8, y: i32) {}).function();
/// assert_eq!(arguments_of_type::<IntValue>(f).len(), 2);
/// assert_eq!(arguments_of_type::<PointerValue>(f).len(), 1);
/// ```
pub trait FromValue<'context>: ToValue {
    /// Completes "the value is not ...".
    #[doc(hidden)]
    const KIND: &'static str;

    #[doc(hidden)]
    fn from_value(value: Val) -> Option<Self>;
}

macro_rules! to_value {
    ($($inkwell:ident),*) => {$(
        impl ToValue for $inkwell<'_> {
            fn to_value(self) -> Val {
                // SAFETY: inkwell's values are never null.
                unsafe { Val::from_c(self.as_value_ref()) }
            }
        }
    )*};
}

macro_rules! conversions {
    ($($inkwell:ident, $kind:literal, |$value:ident| $fits:expr;)*) => {$(
        to_value!($inkwell);

        impl<'context> FromValue<'context> for $inkwell<'context> {
            const KIND: &'static str = $kind;

            fn from_value($value: Val) -> Option<Self> {
                // SAFETY: the value is of the kind that this inkwell type stands for.
                if $fits { unsafe { $inkwell::new($value.to_c()) }.into() } else { None }
            }
        }
    )*};
}

to_value!(BasicMetadataValueEnum);

conversions! {
    IntValue, "an integer", |value| value.ty().is_int();
    FloatValue, "a float", |value| value.ty().is_float();
    PointerValue, "a pointer", |value| value.ty().is_ptr();
    ArrayValue, "an array", |value| value.ty().kind() == TypeKind::LLVMArrayTypeKind;
    StructValue, "a struct", |value| value.ty().kind() == TypeKind::LLVMStructTypeKind;
    VectorValue, "a vector", |value| value.ty().kind() == TypeKind::LLVMVectorTypeKind;
    ScalableVectorValue, "a scalable vector", |value| value.ty().kind() == TypeKind::LLVMScalableVectorTypeKind;
    BasicValueEnum, "a first-class value", |value| is_basic(value.ty());
    FunctionValue, "a function", |value| value.as_func().is_some();
    GlobalValue, "a global", |value| value.is_global();
    InstructionValue, "an instruction", |value| value.as_inst().is_some();
    PhiValue, "a phi", |value| value.as_inst().is_some_and(|inst| inst.opcode() == Opcode::LLVMPHI);
    CallSiteValue, "a call", |value| value.as_inst().is_some_and(|inst| inst.is_call_site());
}

to_value!(AnyValueEnum);

impl<'context> FromValue<'context> for AnyValueEnum<'context> {
    const KIND: &'static str = "a value that inkwell's `AnyValueEnum` can hold";

    fn from_value(value: Val) -> Option<Self> {
        if is_basic(value.ty()) {
            // SAFETY: inkwell has a variant for each basic type.
            return Some(unsafe { AnyValueEnum::new(value.to_c()) });
        }
        // inkwell's own conversion panics on a token.
        InstructionValue::from_value(value).map(AnyValueEnum::InstructionValue)
    }
}

impl ToValue for BasicBlock<'_> {
    fn to_value(self) -> Val {
        // SAFETY: a block is a value, and inkwell's is never null.
        unsafe { Val::from_c(self.as_mut_ptr()) }
    }
}

impl<'context> FromValue<'context> for BasicBlock<'context> {
    const KIND: &'static str = "a block";

    fn from_value(value: Val) -> Option<Self> {
        // SAFETY: the value is a block.
        unsafe { BasicBlock::new(value.as_block()?.to_c()) }
    }
}

fn is_basic(ty: Ty) -> bool {
    use TypeKind::*;
    ty.is_float()
        || matches!(
            ty.kind(),
            LLVMIntegerTypeKind
                | LLVMPointerTypeKind
                | LLVMArrayTypeKind
                | LLVMStructTypeKind
                | LLVMVectorTypeKind
                | LLVMScalableVectorTypeKind
        )
}

impl Ty {
    pub fn of(ty: &impl AsTypeRef) -> Ty {
        // SAFETY: inkwell's types are never null.
        unsafe { Ty::from_c(ty.as_type_ref()) }
    }
}

impl Mod {
    pub fn of(module: &Module) -> Mod {
        // SAFETY: inkwell's module is never null.
        unsafe { Mod::from_c(module.as_mut_ptr()) }
    }
}
