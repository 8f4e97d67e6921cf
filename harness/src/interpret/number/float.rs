use std::cmp::Ordering;
use std::fmt;

pub use rustc_apfloat::Round;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float as _, FloatConvert, Status};

use super::Int;

/// A floating-point format. `ppc_fp128` is absent, since its arithmetic has no specification.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Format {
    Half,
    BFloat,
    Single,
    Double,
    X87,
    Quad,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum FloatOp {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Class {
    Zero,
    Subnormal,
    Normal,
    Infinite,
    Nan,
}

/// A float, as its bits. Operations round to the nearest, and any NaN stands for all of them.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub struct Float {
    pub format: Format,
    pub bits: u128,
}

/// Evaluates the body with `$soft` as the software type of a format.
macro_rules! with_format {
    ($format:expr, $soft:ident => $body:expr) => {
        with_format!($format, $soft, $body, Half Half, BFloat BFloat, Single Single, Double Double,
            X87 X87DoubleExtended, Quad Quad)
    };
    ($format:expr, $soft:ident, $body:expr, $($variant:ident $ty:ident),*) => {
        match $format {$(
            Format::$variant => {
                type $soft = $ty;
                $body
            }
        )*}
    };
}

impl Format {
    pub fn width(self) -> u32 {
        with_format!(self, Soft => Soft::BITS as u32)
    }

    /// The bits of a significand, with the leading one.
    pub fn precision(self) -> u32 {
        with_format!(self, Soft => Soft::PRECISION as u32)
    }

    pub fn with_bits(self, bits: u128) -> Float {
        Float { format: self, bits }
    }

    /// Positive, quiet, and with no payload.
    pub fn nan(self) -> Float {
        self.with_bits(with_format!(self, Soft => Soft::NAN.to_bits()))
    }

    pub fn infinity(self) -> Float {
        self.with_bits(with_format!(self, Soft => Soft::INFINITY.to_bits()))
    }

    /// The nearest float to a number.
    pub fn round_f64(self, number: f64) -> Float {
        Format::Double.with_bits(number.to_bits().into()).convert(self)
    }

    /// The nearest float to an integer.
    pub fn round_int(self, int: &Int, is_signed: bool) -> Float {
        let is_negative = is_signed && int.is_negative();
        let magnitude = int.negated_if(is_negative);
        // Bits far below the precision matter only in whether any is set.
        let dropped = magnitude.active_bits().saturating_sub(128);
        let kept =
            magnitude.lshr(dropped).low128() | u128::from(magnitude.trailing_zeros() < dropped);
        let rounded =
            self.with_bits(with_format!(self, Soft => Soft::from_u128(kept).value.to_bits()));
        rounded.scale(dropped as i32).with_sign(is_negative)
    }
}

impl Float {
    pub fn to_int(self) -> Int {
        Int::new(self.format.width(), self.bits)
    }

    /// The nearest `f64`.
    pub fn to_f64(self) -> f64 {
        f64::from_bits(self.convert(Format::Double).bits as u64)
    }

    pub fn class(self) -> Class {
        with_format!(self.format, Soft => match Soft::from_bits(self.bits) {
            soft if soft.is_nan() => Class::Nan,
            soft if soft.is_infinite() => Class::Infinite,
            soft if soft.is_zero() => Class::Zero,
            soft if soft.is_denormal() => Class::Subnormal,
            _ => Class::Normal,
        })
    }

    /// Its bit in the mask of `llvm.is.fpclass` and `nofpclass`.
    pub fn class_bit(self) -> u64 {
        let rank = match self.class() {
            Class::Nan => return if self.is_signaling() { 1 } else { 2 },
            finite_or_infinite => finite_or_infinite as u32,
        };
        if self.is_negative() { 32 >> rank } else { 64 << rank }
    }

    pub fn is_nan(self) -> bool {
        self.class() == Class::Nan
    }

    pub fn is_signaling(self) -> bool {
        self.is_nan() && self.bits & self.quiet_bit() == 0
    }

    pub fn is_negative(self) -> bool {
        self.bits & self.sign_bit() != 0
    }

    pub fn with_sign(self, is_negative: bool) -> Float {
        let sign = if is_negative { self.sign_bit() } else { 0 };
        self.format.with_bits(self.bits & !self.sign_bit() | sign)
    }

    pub fn negated(self) -> Float {
        self.with_sign(!self.is_negative())
    }

    fn sign_bit(self) -> u128 {
        1 << (self.format.width() - 1)
    }

    fn quiet_bit(self) -> u128 {
        1 << (self.format.precision() - 2)
    }

    /// Of a NaN: the quiet and the unchanged NaN of a format with the same leading payload bits.
    pub fn propagated(self, format: Format) -> [Float; 2] {
        let payload = self.bits & (2 * self.quiet_bit() - 1);
        let payload = payload << (128 - self.format.precision()) >> (128 - format.precision());
        let quiet = format.with_bits(format.nan().bits | payload);
        let unchanged = format.with_bits(format.infinity().bits | payload);
        [quiet, if payload == 0 { quiet } else { unchanged }]
    }

    pub fn apply(self, operation: FloatOp, other: Float) -> Float {
        self.format.with_bits(with_format!(self.format, Soft => {
            let (a, b) = (Soft::from_bits(self.bits), Soft::from_bits(other.bits));
            let result = match operation {
                FloatOp::Add => a + b,
                FloatOp::Sub => a - b,
                FloatOp::Mul => a * b,
                FloatOp::Div => a / b,
                FloatOp::Rem => a.c_fmod(b),
            };
            result.value.to_bits()
        }))
    }

    /// `self * factor + addend`, rounded once.
    pub fn fused(self, factor: Float, addend: Float) -> Float {
        self.format.with_bits(with_format!(self.format, Soft => {
            let [a, b, c] = [self, factor, addend].map(|float| Soft::from_bits(float.bits));
            a.mul_add(b, c).value.to_bits()
        }))
    }

    pub fn sqrt(self) -> Float {
        match self.class() {
            Class::Zero | Class::Nan => return self,
            _ if self.is_negative() => return self.format.nan(),
            Class::Infinite => return self,
            _ => {}
        }
        // The root of a long integer, whose lowest bit says whether it is exact.
        let (fraction, exponent) = self.convert(Format::Quad).split();
        let shift = 256 + exponent.rem_euclid(2);
        let square = fraction.scale(shift).truncate(260, false).expect("it has at most 257 bits");
        let root = square.sqrt();
        let marked = root.or(&Int::new(260, (root.mul(&root) != square).into()));
        // `fp128` holds the root with room to spare, so two roundings of a narrow format agree.
        let wide = if self.format == Format::X87 { Format::X87 } else { Format::Quad };
        wide.round_int(&marked, false).scale((exponent - shift) / 2).convert(self.format)
    }

    pub fn compare(self, other: Float) -> Option<Ordering> {
        with_format!(self.format, Soft => Soft::from_bits(self.bits).partial_cmp(&Soft::from_bits(other.bits)))
    }

    pub fn convert(self, format: Format) -> Float {
        // `fp128` holds every value of the other formats, so only the second step rounds.
        let exact: Quad =
            with_format!(self.format, Soft => Soft::from_bits(self.bits).convert(&mut false).value);
        format.with_bits(with_format!(format, Soft => {
            FloatConvert::<Soft>::convert(exact, &mut false).value.to_bits()
        }))
    }

    /// Times a power of two.
    pub fn scale(self, exponent: i32) -> Float {
        let exponent = exponent.clamp(-100_000, 100_000);
        let bits = with_format!(self.format, Soft => Soft::from_bits(self.bits).scalbn(exponent).to_bits());
        self.format.with_bits(bits)
    }

    /// Of a finite number: a fraction from a half to below one, and a power of two. Or two zeros.
    pub fn split(self) -> (Float, i32) {
        let mut exponent = 0;
        let bits = with_format!(self.format, Soft => Soft::from_bits(self.bits).frexp(&mut exponent).to_bits());
        (self.format.with_bits(bits), exponent)
    }

    pub fn to_integral(self, round: Round) -> Float {
        self.format.with_bits(with_format!(self.format, Soft => {
            Soft::from_bits(self.bits).round_to_integral(round).value.to_bits()
        }))
    }

    /// Rounds towards zero. `None` if an integer of that width cannot hold the result.
    pub fn truncate(self, width: u32, is_signed: bool) -> Option<Int> {
        if matches!(self.class(), Class::Nan | Class::Infinite) {
            return None;
        }
        let dropped = (self.split().1 - 128).max(0);
        let kept = self.with_sign(false).scale(-dropped);
        let kept = with_format!(self.format, Soft => Soft::from_bits(kept.bits).to_u128(128));
        debug_assert!(!kept.status.contains(Status::INVALID_OP));
        let needed = 128 - kept.value.leading_zeros() + dropped as u32;
        let exact = Int::new(needed.max(width) + 1, kept.value).shl(dropped as u32);
        let exact = exact.negated_if(self.is_negative());
        exact.fits(width, is_signed).then(|| exact.zext(width))
    }
}

impl fmt::Display for Float {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self.format {
            _ if self.is_nan() => write!(formatter, "NaN ({:#x})", self.bits),
            Format::X87 | Format::Quad => {
                write!(formatter, "{}", Quad::from_bits(self.convert(Format::Quad).bits))
            }
            Format::Double => write!(formatter, "{:?}", self.to_f64()),
            _ => write!(formatter, "{:?}", self.to_f64() as f32),
        }
    }
}

impl fmt::Display for Format {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter
            .write_str(["half", "bfloat", "float", "double", "x86_fp80", "fp128"][*self as usize])
    }
}
