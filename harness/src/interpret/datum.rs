use super::{Format, Int, Kind, Layout, Type};

/// A Rust type that stands for a scalar of IR: `bool`, an integer or a float.
pub trait Datum: Copy {
    #[doc(hidden)]
    fn ty() -> Type;

    #[doc(hidden)]
    fn from_bits(bits: &Int) -> Self;
}

macro_rules! data {
    ($($rust:ty: $ty:expr, |$bits:ident| $from:expr;)*) => {$(
        impl Datum for $rust {
            fn ty() -> Type {
                $ty
            }

            fn from_bits($bits: &Int) -> Self {
                $from
            }
        }
    )*};
}

macro_rules! integers {
    ($($rust:ty),*) => {
        data!($($rust: Layout::int(<$rust>::BITS),
            |bits| bits.extend(128, <$rust>::MIN != 0).low128() as $rust;)*);
    };
}

integers!(i8, i16, i32, i64, i128, isize, u8, u16, u32, u64, u128, usize);

data! {
    bool: Layout::int(1), |bits| !bits.is_zero();
    f32: Layout::float(Format::Single), |bits| f32::from_bits(bits.low() as u32);
    f64: Layout::float(Format::Double), |bits| f64::from_bits(bits.low());
}

/// Whether a Rust type stands for an IR type. A width that Rust lacks takes the next larger one.
pub(super) fn stands_for(rust: &Layout, ir: &Layout) -> bool {
    match (&rust.kind, &ir.kind) {
        (Kind::Int(rust), Kind::Int(ir @ 2..)) => *rust == ir.next_power_of_two().max(8),
        (Kind::Pointer { .. }, Kind::Pointer { .. }) => true,
        (rust, ir) => rust == ir,
    }
}
