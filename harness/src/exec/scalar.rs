//! The Rust types of arguments, results and closures.

use std::cell::Cell;

use super::{Exception, Kind, Signature};
use crate::llvm::exec::Word;

/// One argument, as executed code gets it.
pub enum Passed<'a> {
    /// The bits of a [`Scalar`].
    Word(Word),
    /// A pointer to bytes that the code may only read.
    Shared(&'a [u8]),
    /// A pointer to bytes that the code may write.
    Writable(&'a [Cell<u8>]),
    /// A pointer to this copy of a string, which ends in NUL. The code may only read it.
    Text(Vec<u8>),
}

/// What can be passed to executed code: a [`Scalar`], or a reference as a `ptr`.
///
/// A reference leads to [`Data`](super::Data), to a `Cell`, or to a string, which ends in NUL.
#[diagnostic::on_unimplemented(
    message = "executed code cannot be given a `{Self}`",
    label = "not a number, a raw pointer, a string, or a reference to plain data"
)]
pub trait Argument {
    #[doc(hidden)]
    const KIND: Kind;

    #[doc(hidden)]
    fn pass<'a>(self) -> Passed<'a>
    where
        Self: 'a;
}

/// What executed code can give to Rust: `()`, `bool`, an integer, a float or a raw pointer.
pub trait Scalar: Argument {
    #[doc(hidden)]
    fn into_word(self) -> Word;

    #[doc(hidden)]
    fn from_word(word: Word) -> Self;
}

/// A tuple of up to eight [`Argument`]s.
pub trait Arguments {
    #[doc(hidden)]
    fn pass_all<'a>(self) -> (Vec<Kind>, Vec<Passed<'a>>)
    where
        Self: 'a;
}

/// What a [`Closure`] returns: a [`Scalar`], or a `Result` of one whose [`Exception`] is thrown.
pub trait ClosureResult {
    #[doc(hidden)]
    const KIND: Kind;

    #[doc(hidden)]
    fn into_word(self) -> Result<Word, Exception>;
}

/// A closure of up to eight [`Scalar`]s, which can stand for an external function.
pub trait Closure<Parameters> {
    #[doc(hidden)]
    fn signature() -> Signature;

    #[doc(hidden)]
    fn call(&mut self, arguments: &[Word]) -> Result<Word, Exception>;
}

macro_rules! scalars {
    ($([$($generics:tt)*] $ty:ty, $kind:expr, |$value:pat_param| $into:expr, |$word:pat_param| $from:expr;)*) => {$(
        impl<$($generics)*> Argument for $ty {
            const KIND: Kind = $kind;

            fn pass<'a>(self) -> Passed<'a>
            where
                Self: 'a,
            {
                Passed::Word(Scalar::into_word(self))
            }
        }

        impl<$($generics)*> Scalar for $ty {
            fn into_word(self) -> Word {
                let $value = self;
                $into
            }

            fn from_word($word: Word) -> Self {
                $from
            }
        }
    )*};
}

macro_rules! integers {
    ($($ty:ty),*) => {
        scalars!($([] $ty, Kind::Int(<$ty>::BITS), |value| value as Word, |word| word as $ty;)*);
    };
}

integers!(i8, i16, i32, i64, isize, u8, u16, u32, u64, usize);

scalars! {
    [] (), Kind::Void, |()| 0, |_| {};
    [] bool, Kind::Int(1), |value| value.into(), |word| word != 0;
    [] f32, Kind::Float, |value| value.to_bits().into(), |word| f32::from_bits(word as u32);
    [] f64, Kind::Double, |value| value.to_bits(), |word| f64::from_bits(word);
    [T] *const T, Kind::Pointer, |pointer| pointer as Word, |word| word as *const T;
    [T] *mut T, Kind::Pointer, |pointer| pointer as Word, |word| word as *mut T;
}

impl<T: Scalar> ClosureResult for T {
    const KIND: Kind = <T as Argument>::KIND;

    fn into_word(self) -> Result<Word, Exception> {
        Ok(Scalar::into_word(self))
    }
}

impl<T: Scalar> ClosureResult for Result<T, Exception> {
    const KIND: Kind = <T as Argument>::KIND;

    fn into_word(self) -> Result<Word, Exception> {
        self.map(Scalar::into_word)
    }
}

macro_rules! arities {
    ($(($($ty:ident $index:tt),*))*) => {$(
        impl<$($ty: Argument),*> Arguments for ($($ty,)*) {
            fn pass_all<'a>(self) -> (Vec<Kind>, Vec<Passed<'a>>)
            where
                Self: 'a,
            {
                (vec![$($ty::KIND),*], vec![$(self.$index.pass()),*])
            }
        }

        impl<Body: FnMut($($ty),*) -> R, R: ClosureResult, $($ty: Scalar),*> Closure<($($ty,)*)> for Body {
            fn signature() -> Signature {
                Signature { result: R::KIND, parameters: vec![$(<$ty as Argument>::KIND),*] }
            }

            fn call(&mut self, _arguments: &[Word]) -> Result<Word, Exception> {
                self($($ty::from_word(_arguments[$index])),*).into_word()
            }
        }
    )*};
}

arities! {
    ()
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
}
