//! What `#x` may be.

#![expect(
    private_interfaces,
    reason = "a private type in its signature keeps users from calling a method"
)]

use inkwell::basic_block::BasicBlock;
use inkwell::types::*;
use inkwell::values::*;

use super::Built;
use crate::llvm::{Ty, Val};
use crate::world::{AsValue, Handle};
use crate::{IrWorld, Result};

/// A Rust value, in the terms of IR.
#[derive(Clone, Copy)]
#[expect(unnameable_types, reason = "only hidden methods use it")]
pub enum Spliced {
    /// A number and its width in Rust, which is its type where the context gives none.
    Int(i128, u32),
    Float(f64, u32),
    Value(Val),
}

/// What `#x` may be where `ir!` takes a value.
#[diagnostic::on_unimplemented(
    message = "`ir!` cannot use a `{Self}` as a value",
    label = "not a number, a handle or an inkwell value"
)]
pub trait SplicedValue {
    #[doc(hidden)]
    fn spliced_into(&self, world: &IrWorld) -> Result<Spliced>;
}

/// What `#x` may be where `ir!` takes a type.
#[diagnostic::on_unimplemented(
    message = "`ir!` cannot use a `{Self}` as a type",
    label = "not an inkwell type"
)]
pub trait SplicedType {
    #[doc(hidden)]
    fn spliced_type(&self) -> Ty;
}

macro_rules! spliced_values {
    ($($ty:ty),* => |$value:ident, $world:pat_param| $spliced:expr) => {$(
        #[diagnostic::do_not_recommend]
        impl SplicedValue for $ty {
            fn spliced_into(&self, $world: &IrWorld) -> Result<Spliced> {
                let $value = *self;
                Ok($spliced)
            }
        }
    )*};
}

spliced_values!(bool => |flag, _| Spliced::Int(flag.into(), 1));
spliced_values!(f32 => |number, _| Spliced::Float(number.into(), 32));
spliced_values!(f64 => |number, _| Spliced::Float(number, 64));
spliced_values!(i128 => |number, _| Spliced::Int(number, 128));
spliced_values!(u128 => |number, _| Spliced::Int(number.try_into()?, 128));
spliced_values!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize
    => |number, _| Spliced::Int(number as i128, Self::BITS));
spliced_values!(
    IntValue<'_>, FloatValue<'_>, PointerValue<'_>, ArrayValue<'_>, StructValue<'_>,
    VectorValue<'_>, ScalableVectorValue<'_>, FunctionValue<'_>, GlobalValue<'_>, PhiValue<'_>,
    InstructionValue<'_>, CallSiteValue<'_>, BasicValueEnum<'_>, BasicMetadataValueEnum<'_>,
    AnyValueEnum<'_>, BasicBlock<'_> => |value, world| Spliced::Value(value.value_in(world)?)
);

#[diagnostic::do_not_recommend]
impl<T> SplicedValue for Handle<'_, T> {
    fn spliced_into(&self, world: &IrWorld) -> Result<Spliced> {
        self.value_in(world).map(Spliced::Value)
    }
}

#[diagnostic::do_not_recommend]
impl<Names> SplicedValue for Built<'_, Names> {
    fn spliced_into(&self, world: &IrWorld) -> Result<Spliced> {
        self.value_in(world).map(Spliced::Value)
    }
}

#[diagnostic::do_not_recommend]
impl<T: SplicedValue> SplicedValue for &T {
    fn spliced_into(&self, world: &IrWorld) -> Result<Spliced> {
        T::spliced_into(self, world)
    }
}

macro_rules! spliced_types {
    ($($inkwell:ident),*) => {$(
        #[diagnostic::do_not_recommend]
        impl SplicedType for $inkwell<'_> {
            fn spliced_type(&self) -> Ty {
                Ty::of(self)
            }
        }
    )*};
}

spliced_types!(IntType, FloatType, PointerType, ArrayType, StructType, VectorType);
spliced_types!(ScalableVectorType, VoidType, BasicTypeEnum, AnyTypeEnum);

#[diagnostic::do_not_recommend]
impl<T: SplicedType> SplicedType for &T {
    fn spliced_type(&self) -> Ty {
        T::spliced_type(self)
    }
}
