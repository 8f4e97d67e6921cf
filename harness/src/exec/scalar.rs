//! The Rust types of arguments, results and closures.

use super::{Exception, Kind, Signature};
use crate::llvm::exec::Word;

/// What can be passed to executed code: a [`Scalar`], or a reference as a `ptr`.
pub trait Argument {
    #[doc(hidden)]
    const KIND: Kind;

    #[doc(hidden)]
    fn into_word(self) -> Word;
}

/// What executed code can give to Rust: `()`, `bool`, an integer, a float or a raw pointer.
pub trait Scalar: Argument {
    #[doc(hidden)]
    fn from_word(word: Word) -> Self;
}

/// A tuple of up to eight [`Argument`]s.
pub trait Arguments {
    #[doc(hidden)]
    fn into_words(self) -> (Vec<Kind>, Vec<Word>);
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
    ($([$($generics:tt)*] $ty:ty, $kind:expr, |$value:pat_param| $into:expr $(, |$word:pat_param| $from:expr)?;)*) => {$(
        impl<$($generics)*> Argument for $ty {
            const KIND: Kind = $kind;

            fn into_word(self) -> Word {
                let $value = self;
                $into
            }
        }
        scalars!(@from [$($generics)*] $ty $(, $word, $from)?);
    )*};
    (@from [$($generics:tt)*] $ty:ty) => {};
    (@from [$($generics:tt)*] $ty:ty, $word:pat_param, $from:expr) => {
        impl<$($generics)*> Scalar for $ty {
            fn from_word($word: Word) -> Self {
                $from
            }
        }
    };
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
    [T: ?Sized] &T, Kind::Pointer, |value| (&raw const *value).cast::<()>() as Word;
    [T: ?Sized] &mut T, Kind::Pointer, |value| (&raw mut *value).cast::<()>() as Word;
}

impl<T: Scalar> ClosureResult for T {
    const KIND: Kind = <T as Argument>::KIND;

    fn into_word(self) -> Result<Word, Exception> {
        Ok(Argument::into_word(self))
    }
}

impl<T: Scalar> ClosureResult for Result<T, Exception> {
    const KIND: Kind = <T as Argument>::KIND;

    fn into_word(self) -> Result<Word, Exception> {
        self.map(Argument::into_word)
    }
}

macro_rules! arities {
    ($(($($ty:ident $index:tt),*))*) => {$(
        impl<$($ty: Argument),*> Arguments for ($($ty,)*) {
            fn into_words(self) -> (Vec<Kind>, Vec<Word>) {
                (vec![$($ty::KIND),*], vec![$(self.$index.into_word()),*])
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
