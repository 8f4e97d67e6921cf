//! The Rust types that cross by value. Each becomes its scalars, in order.

use std::ffi::CString;
use std::mem::offset_of;

use super::reference::{Item, Reference};
use super::{Kind, Memory, Plain};
use crate::llvm::exec::{Lent, Word};
use crate::{Error, Result};

/// One scalar on its way to executed code.
#[doc(hidden)]
pub enum Passed<'a> {
    Word(Word),
    Reference(Reference<'a>),
}

/// What can be passed to executed code: a [`Datum`], a reference as a `ptr`, or a tuple or an
/// array of arguments.
///
/// A reference leads to [`Data`](super::Data), to a `Cell`, or to a string, which ends in NUL.
#[diagnostic::on_unimplemented(
    message = "executed code cannot be given a `{Self}`",
    label = "not a number, a raw pointer, a string, a tuple, an array, or a reference to plain data",
    note = "for a struct, add `#[derive(Datum)]`"
)]
pub trait Argument {
    #[doc(hidden)]
    fn kind() -> Kind;

    #[doc(hidden)]
    fn pass<'a>(self, scalars: &mut Vec<Passed<'a>>)
    where
        Self: 'a;
}

/// A value that crosses in both directions, on the JIT and in the interpreter.
///
/// | Rust | IR |
/// |---|---|
/// | `()`, `bool`, integers, floats, raw pointers | `void`, `i1`, `iN`, `float`, `double`, `ptr` |
/// | A tuple, or a struct with `#[derive(Datum)]` | A struct |
/// | An array | An array or a vector |
/// | `String`, `CString` | A `ptr` to text that ends in NUL |
/// | `Vec<T>` | `{ ptr, i64 }`: the address and the number of its elements |
///
/// ```
/// # use ir_harness::prelude::*;
/// # let world = &IrWorld::new();
/// use ir_harness::exec::Datum;
///
/// #[derive(Datum, Debug, PartialEq)]
/// struct Checked {
///     sum: i8,
///     overflows: bool,
/// }
///
/// world.parse(
///     "declare { i8, i1 } @llvm.sadd.with.overflow.i8(i8, i8)
///      define { i8, i1 } @add(i8 %x, i8 %y) {
///        %r = call { i8, i1 } @llvm.sadd.with.overflow.i8(i8 %x, i8 %y)
///        ret { i8, i1 } %r
///      }",
/// )?;
/// let checked: Checked = world.jit().compile()?.call("add", (127_i8, 1_i8))?;
/// assert_eq!(checked, Checked { sum: -128, overflows: true });
/// # Ok::<(), Error>(())
/// ```
#[diagnostic::on_unimplemented(
    message = "executed code cannot give Rust a `{Self}`",
    label = "not a number, a raw pointer, a `String`, a `Vec`, a tuple or an array",
    note = "for a struct, add `#[derive(Datum)]`"
)]
pub trait Datum: Argument + Sized {
    #[doc(hidden)]
    const IS_RAW_POINTER: bool = false;

    #[doc(hidden)]
    fn receive(from: &mut Received) -> Result<Self>;
}

/// A tuple of up to twelve [`Argument`]s.
pub trait Arguments {
    #[doc(hidden)]
    fn pass_all<'a>(self) -> (Vec<Kind>, Vec<Passed<'a>>)
    where
        Self: 'a;
}

/// The scalars of one value from executed code, and the memory that its pointers lead into.
pub struct Received<'a> {
    kinds: Vec<(&'a Kind, u64)>,
    words: &'a [Word],
    position: usize,
    memory: Memory<'a>,
}

impl<'a> Received<'a> {
    /// `T` stands for `kind`, and there is a word for each of its scalars.
    pub(crate) fn read<T: Datum>(kind: &Kind, words: &[Word], memory: Memory) -> Result<T> {
        T::receive(&mut Received { kinds: kind.scalars(), words, position: 0, memory })
    }

    fn unsigned(&mut self) -> Word {
        self.position += 1;
        self.words[self.position - 1]
    }

    fn signed(&mut self) -> Word {
        let Kind::Int(bits) = self.kinds[self.position].0 else { return self.unsigned() };
        let spare = Word::BITS - bits;
        ((self.unsigned() << spare) as i128 >> spare) as Word
    }
}

macro_rules! data {
    ($(
        [$($generics:tt)*] $ty:ty: $kind:expr,
        |$value:pat_param, $to:pat_param| $pass:expr, |$from:pat_param| $receive:expr
        $(, is_raw_pointer: $is_raw:literal)?;
    )*) => {$(
        impl<$($generics)*> Argument for $ty {
            fn kind() -> Kind {
                $kind
            }

            fn pass<'a>(self, $to: &mut Vec<Passed<'a>>)
            where
                Self: 'a,
            {
                let $value = self;
                $pass
            }
        }

        impl<$($generics)*> Datum for $ty {
            $(const IS_RAW_POINTER: bool = $is_raw;)?

            fn receive($from: &mut Received) -> Result<Self> {
                $receive
            }
        }
    )*};
}

macro_rules! integers {
    ($extended:ident: $($ty:ty),*) => {
        data!($([] $ty: Kind::Int(<$ty>::BITS),
            |value, to| to.push(Passed::Word(value as Word)), |from| Ok(from.$extended() as $ty);)*);
    };
}

integers!(signed: i8, i16, i32, i64, i128, isize);
integers!(unsigned: u8, u16, u32, u64, u128, usize);

data! {
    [] (): Kind::Void, |(), _| (), |_| Ok(());
    [] bool: Kind::Int(1), |value, to| u8::from(value).pass(to), |from| Ok(from.unsigned() != 0);
    [] f32: Kind::Float,
        |value, to| value.to_bits().pass(to), |from| u32::receive(from).map(f32::from_bits);
    [] f64: Kind::Double,
        |value, to| value.to_bits().pass(to), |from| u64::receive(from).map(f64::from_bits);
    [T] *const T: Kind::Pointer,
        |pointer, to| (pointer as usize).pass(to), |from| Ok(from.unsigned() as *const T),
        is_raw_pointer: true;
    [T] *mut T: Kind::Pointer,
        |pointer, to| (pointer as usize).pass(to), |from| Ok(from.unsigned() as *mut T),
        is_raw_pointer: true;
    [] CString: Kind::Pointer,
        |text, to| to.push(Reference::text(text.into_bytes())),
        |from| { from.memory }.c_string(from.unsigned() as *const u8);
    [] String: Kind::Pointer,
        |text, to| to.push(Reference::text(text.into_bytes())),
        |from| { from.memory }.string(from.unsigned() as *const u8);
    [T: Plain] Vec<T>: <(*const T, usize)>::kind(),
        |items, to| {
            to.push(Passed::Reference(Reference::Owned(Lent::new(&items).bytes(), Item::of::<T>())));
            items.len().pass(to)
        },
        |from| Datum::receive(from).and_then(|(start, count)| from.memory.slice(start, count));
}

impl<T: Argument, const LENGTH: usize> Argument for [T; LENGTH] {
    fn kind() -> Kind {
        Kind::array::<T>(T::kind(), LENGTH)
    }

    fn pass<'a>(self, scalars: &mut Vec<Passed<'a>>)
    where
        Self: 'a,
    {
        self.into_iter().for_each(|element| element.pass(scalars));
    }
}

impl<T: Datum, const LENGTH: usize> Datum for [T; LENGTH] {
    fn receive(from: &mut Received) -> Result<Self> {
        let elements = (0..LENGTH).map(|_| T::receive(from)).collect::<Result<Vec<T>>>()?;
        elements.try_into().map_err(|_| Error::new("the array has another length"))
    }
}

impl Arguments for () {
    fn pass_all<'a>(self) -> (Vec<Kind>, Vec<Passed<'a>>) {
        Default::default()
    }
}

macro_rules! tuples {
    ($($ty:ident $index:tt),*) => {
        impl<$($ty: Argument),*> Arguments for ($($ty,)*) {
            fn pass_all<'a>(self) -> (Vec<Kind>, Vec<Passed<'a>>)
            where
                Self: 'a,
            {
                let mut scalars = Vec::new();
                self.pass(&mut scalars);
                (vec![$($ty::kind()),*], scalars)
            }
        }

        impl<$($ty: Argument),*> Argument for ($($ty,)*) {
            fn kind() -> Kind {
                Kind::record(vec![$(($ty::kind(), offset_of!(Self, $index))),*])
            }

            fn pass<'a>(self, scalars: &mut Vec<Passed<'a>>)
            where
                Self: 'a,
            {
                $(self.$index.pass(scalars);)*
            }
        }

        impl<$($ty: Datum),*> Datum for ($($ty,)*) {
            fn receive(from: &mut Received) -> Result<Self> {
                Ok(($($ty::receive(from)?,)*))
            }
        }
    };
}

for_each_arity!(tuples);
