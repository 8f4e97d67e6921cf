//! This machine's C library, for the conversions and the mathematics that the interpreter models.

use std::ffi::{CStr, CString, c_char, c_int};
use std::ptr::null_mut;

/// A number for one of `printf`'s conversions.
#[derive(Clone, Copy)]
pub enum Printed {
    Integer(u64),
    Double(f64),
    /// The bits of an `x86_fp80`.
    Extended(u128),
}

/// One conversion of `printf`. A negative precision is none.
///
/// `None` if the flags or the letter do not suit the number, or this machine has no such type.
pub fn print_number(
    flags: &[u8],
    (width, precision): (i32, i32),
    letter: u8,
    number: Printed,
) -> Option<Vec<u8>> {
    let (length, letters): (&[u8], &[u8]) = match number {
        Printed::Integer(_) => (b"ll", b"diouxXbB"),
        Printed::Double(_) => (b"", b"aAeEfFgG"),
        Printed::Extended(_) => (b"L", b"aAeEfFgG"),
    };
    if !letters.contains(&letter) || !flags.iter().all(|flag| b"-+ #0'".contains(flag)) {
        return None;
    }
    let format = CString::new([b"%", flags, b"*.*", length, &[letter]].concat()).ok()?;
    let mut text = vec![0u8; 64];
    loop {
        let (to, room, format) = (text.as_mut_ptr().cast(), text.len(), format.as_ptr());
        // SAFETY: `to` has `room` bytes, and the format takes two `int`s and this kind of number.
        let length = unsafe {
            match number {
                Printed::Integer(it) => libc::snprintf(to, room, format, width, precision, it),
                Printed::Double(it) => libc::snprintf(to, room, format, width, precision, it),
                Printed::Extended(it) => print_extended(to, room, format, [width, precision], it),
            }
        };
        let length = usize::try_from(length).ok()?;
        text.resize(length + usize::from(length >= room), 0);
        if length < room {
            return Some(text);
        }
    }
}

/// Rust cannot pass a `long double`, so this makes the `va_list` of the System V ABI.
///
/// # Safety
///
/// `to` has `room` bytes, and the format takes two `int`s and a `long double`.
unsafe fn print_extended(
    to: *mut c_char,
    room: usize,
    format: *const c_char,
    [width, precision]: [i32; 2],
    bits: u128,
) -> c_int {
    #[repr(C, align(16))]
    struct Arguments(i64, i64, u128);
    #[repr(C)]
    struct List(u32, u32, *const Arguments, *const u8);
    unsafe extern "C" {
        fn vsnprintf(to: *mut c_char, room: usize, format: *const c_char, list: *mut List)
        -> c_int;
    }
    if !cfg!(all(target_arch = "x86_64", unix)) {
        return -1;
    }
    let arguments = Arguments(width.into(), precision.into(), bits);
    // SAFETY: the offsets say that the registers are used up, so all three are read from memory.
    unsafe { vsnprintf(to, room, format, &mut List(48, 176, &arguments, std::ptr::null())) }
}

/// What `strtol` or one of its kin read.
pub struct Parsed<T> {
    pub number: T,
    /// How many bytes the number took.
    pub length: usize,
    pub errno: i32,
}

macro_rules! parsers {
    ($($name:ident($($base:ident)?) -> $ty:ty = $function:ident;)*) => {$(
        pub fn $name(text: &CStr $(, $base: i32)?) -> Parsed<$ty> {
            let (start, mut end) = (text.as_ptr(), null_mut());
            // SAFETY: the text ends in a zero, and `end` can be written.
            let parse = || unsafe { libc::$function(start, &mut end $(, $base)?) };
            let (number, errno) = with_errno(parse);
            Parsed { number, length: end.addr().saturating_sub(start.addr()), errno }
        }
    )*};
}

parsers! {
    parse_signed(base) -> i64 = strtoll;
    parse_unsigned(base) -> u64 = strtoull;
    parse_single() -> f32 = strtof;
    parse_double() -> f64 = strtod;
}

/// What a call gives, and what it set `errno` to, or zero.
pub fn with_errno<T>(call: impl FnOnce() -> T) -> (T, i32) {
    // SAFETY: it is the address of this thread's `errno`.
    unsafe { libc::__errno_location().write_volatile(0) };
    // The compiler takes these functions for pure, and would move or fold a call that it can see.
    let result = std::hint::black_box(call());
    (result, std::io::Error::last_os_error().raw_os_error().unwrap_or(0))
}

/// A function of `<math.h>`, for `float` and for `double`.
#[derive(Clone, Copy)]
pub enum MathFunction {
    Unary(extern "C" fn(f32) -> f32, extern "C" fn(f64) -> f64),
    Binary(extern "C" fn(f32, f32) -> f32, extern "C" fn(f64, f64) -> f64),
}

macro_rules! mathematics {
    ($($unary:ident $unary_f:ident),*; $($binary:ident $binary_f:ident),*) => {
        unsafe extern "C" {
            $(safe fn $unary(x: f64) -> f64; safe fn $unary_f(x: f32) -> f32;)*
            $(safe fn $binary(x: f64, y: f64) -> f64; safe fn $binary_f(x: f32, y: f32) -> f32;)*
        }

        /// By the name of the form for `double`.
        pub fn math_function(name: &str) -> Option<MathFunction> {
            Some(std::hint::black_box(match name {
                $(stringify!($unary) => MathFunction::Unary($unary_f, $unary),)*
                $(stringify!($binary) => MathFunction::Binary($binary_f, $binary),)*
                _ => return None,
            }))
        }
    };
}

mathematics! {
    acos acosf, acosh acoshf, asin asinf, asinh asinhf, atan atanf, atanh atanhf, cbrt cbrtf,
    cos cosf, cosh coshf, erf erff, erfc erfcf, exp expf, exp2 exp2f, exp10 exp10f, expm1 expm1f,
    log logf, log10 log10f, log1p log1pf, log2 log2f, logb logbf, sin sinf, sinh sinhf, tan tanf,
    tanh tanhf, tgamma tgammaf;
    atan2 atan2f, fdim fdimf, hypot hypotf, nextafter nextafterf, pow powf, remainder remainderf
}
