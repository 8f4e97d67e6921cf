use std::rc::Rc;
use std::slice;

use super::{Float, Int, Kind, Layout, Pointer, Site};

/// A value of any type. A vector or an aggregate is always a list, even if it is all poison.
#[derive(Clone, PartialEq, Debug, Default)]
pub enum Value {
    /// Of the types `void`, `token` and `metadata`.
    #[default]
    Void,
    /// An integer, or the bits of a float.
    Int(Int),
    Pointer(Pointer),
    Poison(Origin),
    Undef(Rc<Undef>),
    List(Rc<[Value]>),
}

/// A scalar with at least one bit that each use chooses anew.
#[derive(PartialEq, Debug)]
pub struct Undef {
    /// Zero where `free` is set.
    pub known: Int,
    pub free: Int,
}

/// Where poison was made, and why.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Origin {
    pub site: Site,
    pub cause: Cause,
}

macro_rules! causes {
    ($($name:ident $text:literal,)*) => {
        #[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
        pub enum Cause {
            $($name,)*
        }

        impl Cause {
            /// Goes before the instruction, as in "the signed overflow of `%r = add nsw ...`".
            pub fn text(self) -> &'static str {
                match self {
                    $(Cause::$name => $text,)*
                }
            }
        }
    };
}

causes! {
    Input "the input",
    Unset "memory that was not supplied to",
    AnyChoice "the free choice of",
    Constant "a constant in",
    SignedOverflow "the signed overflow of",
    UnsignedOverflow "the unsigned overflow of",
    Inexact "the inexact result of",
    NotDisjoint "the common bits in",
    Negative "the negative operand of",
    DifferentSigns "the different signs in",
    ShiftTooFar "the oversized shift of",
    OutOfBounds "the out-of-bounds address of",
    NoSuchLane "the missing lane of",
    DoesNotFit "the out-of-range conversion of",
    Nan "the NaN that `nnan` rules out in",
    Infinity "the infinity that `ninf` rules out in",
    OutOfRange "the value outside the `range` of",
    Null "the null that `nonnull` rules out in",
    Misaligned "the pointer that breaks the `align` of",
    FloatClass "the value that `nofpclass` rules out in",
    Operand "the operand that is ruled out by",
    DeadObject "the read outside the object's lifetime by",
    Unreadable "the read that an attribute rules out by",
    DeadMemory "memory that is marked as dead after",
}

impl Origin {
    /// Of poison that the caller passes in.
    pub const INPUT: Origin = Origin { site: Site::OUTSIDE, cause: Cause::Input };
}

impl Value {
    pub fn int(width: u32, bits: u64) -> Value {
        Value::Int(Int::new(width, bits.into()))
    }

    /// A value with each scalar made by a function of its type.
    pub fn filled(ty: &Layout, scalar: &mut dyn FnMut(&Layout) -> Value) -> Value {
        match ty.part_count() {
            Some(count) => {
                (0..count).map(|index| Value::filled(ty.part(index).0, scalar)).collect()
            }
            None if ty.kind == Kind::Void => Value::Void,
            None => scalar(ty),
        }
    }

    pub fn zero(ty: &Layout) -> Value {
        Value::filled(ty, &mut |ty| Value::from_bits(ty, Int::zero(ty.width())))
    }

    pub fn poison(ty: &Layout, origin: Origin) -> Value {
        Value::filled(ty, &mut |_| Value::Poison(origin))
    }

    pub fn undef(ty: &Layout) -> Value {
        Value::filled(ty, &mut |ty| {
            Value::partly_undef(Int::zero(ty.width()), Int::ones(ty.width()))
        })
    }

    pub fn partly_undef(known: Int, free: Int) -> Value {
        if free.is_zero() {
            return Value::Int(known);
        }
        Value::Undef(Rc::new(Undef { known: known.and(&free.not()), free }))
    }

    /// A scalar with these bits. A pointer may reach any object, as after `inttoptr`.
    pub fn from_bits(ty: &Layout, bits: Int) -> Value {
        if ty.is_pointer() { Pointer::from_address(bits.low()).into() } else { Value::Int(bits) }
    }

    /// The elements of a list, or a scalar alone.
    pub fn parts(&self) -> &[Value] {
        if let Value::List(parts) = self { parts } else { slice::from_ref(self) }
    }

    /// One lane of a vector. A scalar stands for each lane.
    pub fn lane(&self, index: usize) -> &Value {
        if let Value::List(lanes) = self { &lanes[index] } else { self }
    }

    /// The first scalar in it that is poison, or else the first with `undef` bits.
    pub fn ill_defined_part(&self) -> Option<&Value> {
        match self {
            Value::Poison(_) | Value::Undef(_) => Some(self),
            Value::List(parts) => (parts.iter().filter_map(Value::ill_defined_part))
                .min_by_key(|part| matches!(part, Value::Undef(_))),
            _ => None,
        }
    }

    /// The known bits and the free bits of an integer or a float that is not poison.
    pub fn known_and_free(&self) -> Option<(Int, Int)> {
        match self {
            Value::Int(int) => Some((int.clone(), Int::zero(int.width()))),
            Value::Undef(undef) => Some((undef.known.clone(), undef.free.clone())),
            _ => None,
        }
    }

    /// Replaces each scalar, given its type.
    pub fn map_scalars<E>(
        &self,
        ty: &Layout,
        change: &mut dyn FnMut(&Layout, &Value) -> Result<Value, E>,
    ) -> Result<Value, E> {
        let Value::List(parts) = self else { return change(ty, self) };
        let parts = parts.iter().enumerate();
        parts.map(|(index, part)| part.map_scalars(ty.part(index).0, change)).collect()
    }
}

impl FromIterator<Value> for Value {
    fn from_iter<Parts: IntoIterator<Item = Value>>(parts: Parts) -> Value {
        Value::List(parts.into_iter().collect())
    }
}

impl From<Int> for Value {
    fn from(int: Int) -> Value {
        Value::Int(int)
    }
}

impl From<bool> for Value {
    fn from(bit: bool) -> Value {
        Value::Int(bit.into())
    }
}

impl From<Float> for Value {
    fn from(float: Float) -> Value {
        Value::Int(float.to_int())
    }
}

impl From<Pointer> for Value {
    fn from(pointer: Pointer) -> Value {
        Value::Pointer(pointer)
    }
}
