use std::cmp::Ordering;
use std::fmt;
use std::rc::Rc;

use num_bigint::BigUint;

/// A string of bits of any width. Arithmetic wraps, and takes operands of one width.
#[derive(Clone, PartialEq, Eq, Hash)]
pub enum Int {
    /// At most 128 bits. Those above the width are zero.
    Narrow(u32, u128),
    Wide(u32, Rc<BigUint>),
}

use Int::{Narrow, Wide};

/// Defines methods that do the same to a `u128` and to a `BigUint`, and wrap the result.
macro_rules! operations {
    ($($name:ident: |$a:ident, $b:ident| $narrow:expr, $operator:tt;)*) => {$(
        pub fn $name(&self, other: &Int) -> Int {
            match (self, other) {
                (&Narrow(width, $a), &Narrow(_, $b)) => Int::new(width, $narrow),
                _ => Int::from_big(self.width(), self.big() $operator other.big()),
            }
        }
    )*};
}

impl Int {
    /// The low `width` bits of a number.
    #[inline]
    pub fn new(width: u32, bits: u128) -> Int {
        match width {
            0..128 => Narrow(width, bits & ((1 << width) - 1)),
            128 => Narrow(width, bits),
            _ => Wide(width, Rc::new(bits.into())),
        }
    }

    pub fn signed(width: u32, number: i128) -> Int {
        Narrow(128, number as u128).sext(width)
    }

    /// From words, the least significant first.
    pub fn from_words(width: u32, words: &[u64]) -> Int {
        match *words {
            [low] => Int::new(width, low.into()),
            _ => {
                let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
                Int::from_bytes(width, &bytes)
            }
        }
    }

    /// From bytes, the least significant first.
    pub fn from_bytes(width: u32, bytes: &[u8]) -> Int {
        if bytes.len() > 16 {
            return Int::from_big(width, BigUint::from_bytes_le(bytes));
        }
        Int::new(width, bytes.iter().rev().fold(0, |bits, &byte| bits << 8 | u128::from(byte)))
    }

    /// From decimal digits, with or without a minus sign.
    pub fn parse(width: u32, text: &str) -> Option<Int> {
        let magnitude = Int::from_big(width, text.trim_start_matches('-').parse().ok()?);
        Some(if text.starts_with('-') { magnitude.neg() } else { magnitude })
    }

    pub fn zero(width: u32) -> Int {
        Int::new(width, 0)
    }

    pub fn ones(width: u32) -> Int {
        match width {
            ..=128 => Int::new(width, u128::MAX),
            _ => Wide(width, Rc::new((BigUint::from(1u8) << width) - 1u8)),
        }
    }

    pub fn signed_min(width: u32) -> Int {
        Int::new(width, 1).shl(width - 1)
    }

    pub fn signed_max(width: u32) -> Int {
        Int::ones(width).lshr(1)
    }

    fn from_big(width: u32, number: BigUint) -> Int {
        if width > 128 {
            return Wide(width, Rc::new(number & Int::ones(width).big()));
        }
        let mut words = number.iter_u64_digits().map(u128::from);
        let low = words.next().unwrap_or(0);
        Int::new(width, words.next().unwrap_or(0) << 64 | low)
    }

    fn big(&self) -> BigUint {
        match self {
            Narrow(_, bits) => (*bits).into(),
            Wide(_, bits) => (**bits).clone(),
        }
    }

    #[inline]
    pub fn width(&self) -> u32 {
        let (Narrow(width, _) | Wide(width, _)) = self;
        *width
    }

    /// The low 128 bits.
    #[inline]
    pub fn low128(&self) -> u128 {
        match self {
            Narrow(_, bits) => *bits,
            Wide(..) => self.zext(128).low128(),
        }
    }

    /// The low 64 bits.
    #[inline]
    pub fn low(&self) -> u64 {
        self.low128() as u64
    }

    /// The low 64 bits, after sign extension.
    pub fn low_signed(&self) -> i64 {
        self.sext(64).low() as i64
    }

    /// The unsigned value, or `u64::MAX` if it is larger.
    pub fn saturated(&self) -> u64 {
        if self.active_bits() > 64 { u64::MAX } else { self.low() }
    }

    pub fn is_zero(&self) -> bool {
        self.active_bits() == 0
    }

    pub fn is_ones(&self) -> bool {
        self.count_ones() == self.width()
    }

    pub fn is_negative(&self) -> bool {
        self.bit(self.width() - 1)
    }

    pub fn bit(&self, index: u32) -> bool {
        match self {
            Narrow(_, bits) => bits >> index & 1 == 1,
            Wide(_, bits) => bits.bit(index.into()),
        }
    }

    /// How many bits the unsigned value needs.
    pub fn active_bits(&self) -> u32 {
        match self {
            Narrow(_, bits) => 128 - bits.leading_zeros(),
            Wide(_, bits) => bits.bits() as u32,
        }
    }

    pub fn trailing_zeros(&self) -> u32 {
        match self {
            Narrow(width, bits) => bits.trailing_zeros().min(*width),
            Wide(width, bits) => bits.trailing_zeros().map_or(*width, |count| count as u32),
        }
    }

    pub fn count_ones(&self) -> u32 {
        match self {
            Narrow(_, bits) => bits.count_ones(),
            Wide(_, bits) => bits.count_ones() as u32,
        }
    }

    operations! {
        add: |a, b| a.wrapping_add(b), +;
        mul: |a, b| a.wrapping_mul(b), *;
        udiv: |a, b| a / b, /;
        urem: |a, b| a % b, %;
        and: |a, b| a & b, &;
        or: |a, b| a | b, |;
        xor: |a, b| a ^ b, ^;
    }

    pub fn not(&self) -> Int {
        self.xor(&Int::ones(self.width()))
    }

    pub fn neg(&self) -> Int {
        self.not().add(&Int::new(self.width(), 1))
    }

    pub fn sub(&self, other: &Int) -> Int {
        self.add(&other.neg())
    }

    pub fn abs(&self) -> Int {
        self.negated_if(self.is_negative())
    }

    pub fn negated_if(&self, condition: bool) -> Int {
        if condition { self.neg() } else { self.clone() }
    }

    pub fn sdiv(&self, other: &Int) -> Int {
        self.abs().udiv(&other.abs()).negated_if(self.is_negative() != other.is_negative())
    }

    pub fn srem(&self, other: &Int) -> Int {
        self.abs().urem(&other.abs()).negated_if(self.is_negative())
    }

    /// Rounded down.
    pub fn sqrt(&self) -> Int {
        Int::from_big(self.width(), self.big().sqrt())
    }

    pub fn shl(&self, count: u32) -> Int {
        match self {
            Narrow(width, bits) => Int::new(*width, bits.unbounded_shl(count)),
            Wide(width, bits) => Int::from_big(*width, &**bits << count.min(*width)),
        }
    }

    pub fn lshr(&self, count: u32) -> Int {
        match self {
            Narrow(width, bits) => Narrow(*width, bits.unbounded_shr(count)),
            Wide(width, bits) => Wide(*width, Rc::new(&**bits >> count)),
        }
    }

    pub fn ashr(&self, count: u32) -> Int {
        if self.is_negative() { self.not().lshr(count).not() } else { self.lshr(count) }
    }

    /// Extends with zeros, or truncates.
    pub fn zext(&self, width: u32) -> Int {
        match self {
            Narrow(_, bits) => Int::new(width, *bits),
            Wide(..) => Int::from_big(width, self.big()),
        }
    }

    /// Extends with the sign, or truncates.
    pub fn sext(&self, width: u32) -> Int {
        if self.is_negative() { self.not().zext(width).not() } else { self.zext(width) }
    }

    pub fn extend(&self, width: u32, is_signed: bool) -> Int {
        if is_signed { self.sext(width) } else { self.zext(width) }
    }

    /// Whether truncation to that width keeps the value.
    pub fn fits(&self, width: u32, is_signed: bool) -> bool {
        self.zext(width).extend(self.width(), is_signed) == *self
    }

    /// `width` bits, from bit `start` up.
    pub fn field(&self, start: u32, width: u32) -> Int {
        self.lshr(start).zext(width)
    }

    pub fn compare(&self, other: &Int, is_signed: bool) -> Ordering {
        if is_signed && self.is_negative() != other.is_negative() {
            return other.is_negative().cmp(&self.is_negative());
        }
        match (self, other) {
            (Narrow(_, a), Narrow(_, b)) => a.cmp(b),
            _ => self.big().cmp(&other.big()),
        }
    }

    /// Whether `add`, `sub` or `mul` gives another result than it does on unbounded numbers.
    pub fn overflows(
        &self,
        operation: fn(&Int, &Int) -> Int,
        other: &Int,
        is_signed: bool,
    ) -> bool {
        let wide = 2 * self.width();
        let exact = operation(&self.extend(wide, is_signed), &other.extend(wide, is_signed));
        !exact.fits(self.width(), is_signed)
    }
}

impl From<bool> for Int {
    fn from(bit: bool) -> Int {
        Narrow(1, bit.into())
    }
}

/// As LLVM writes it: signed, and `true` or `false` for one bit.
impl fmt::Display for Int {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match (self.width(), self.is_negative()) {
            (1, bit) => write!(formatter, "{bit}"),
            (_, true) => write!(formatter, "-{}", self.neg().big()),
            (_, false) => write!(formatter, "{}", self.big()),
        }
    }
}

impl fmt::Debug for Int {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "i{} {self}", self.width())
    }
}
