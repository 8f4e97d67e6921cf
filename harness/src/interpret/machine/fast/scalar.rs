//! Casts and intrinsics on the processor's own numbers. `None` leaves a case to `step`.

use crate::interpret::Cast;

/// Takes the bits of up to three arguments, and their width.
pub type Scalar = fn([u64; 3], u32) -> Option<u64>;

/// For arguments that are integers of at most 64 bits, floats or doubles. It may set spare bits.
pub fn intrinsic(name: &str) -> Option<Scalar> {
    Some(match name.strip_prefix("llvm.")? {
        "umax" => |[a, b, _], _| Some(a.max(b)),
        "umin" => |[a, b, _], _| Some(a.min(b)),
        "smax" => |[a, b, _], width| Some(signed(a, width).max(signed(b, width)) as u64),
        "smin" => |[a, b, _], width| Some(signed(a, width).min(signed(b, width)) as u64),
        "abs" => |[a, ..], width| (a != 1 << (width - 1)).then(|| signed(a, width).unsigned_abs()),
        "usub.sat" => |[a, b, _], _| Some(a.saturating_sub(b)),
        "ctpop" => |[a, ..], _| Some(a.count_ones().into()),
        "ctlz" => |[a, ..], width| (a != 0).then(|| (a.leading_zeros() + width - 64).into()),
        "cttz" => |[a, ..], _| (a != 0).then(|| a.trailing_zeros().into()),
        "bswap" => |[a, ..], width| Some(a.swap_bytes() >> (64 - width)),
        "fshl" => |[a, b, count], width| {
            let count = (count % width as u64) as u32;
            Some(a << count | b.unbounded_shr(width - count))
        },
        "fshr" => |[a, b, count], width| {
            let count = (count % width as u64) as u32;
            Some(a.unbounded_shl(width - count) | b >> count)
        },
        "expect" => |[a, ..], _| Some(a),
        "assume" => |[a, ..], _| (a != 0).then_some(0),
        "fabs" => |[a, ..], width| Some(a & !(1 << (width - 1))),
        // A `double` has enough bits that rounding twice is as good as once.
        "sqrt" => |[a, ..], width| narrowed(widened(a, width == 64).sqrt(), width),
        "fmuladd" => |[a, b, c], width| {
            let [a, b, c] =
                [widened(a, width == 64), widened(b, width == 64), widened(c, width == 64)];
            narrowed(widened(narrowed(a * b, width)?, width == 64) + c, width)
        },
        _ => return None,
    })
}

#[inline(always)]
fn signed(bits: u64, width: u32) -> i64 {
    (bits << (64 - width)) as i64 >> (64 - width)
}

#[inline(always)]
fn narrowed(number: f64, width: u32) -> Option<u64> {
    match width {
        _ if number.is_nan() => None,
        64 => Some(number.to_bits()),
        _ => Some((number as f32).to_bits() as u64),
    }
}

#[inline(always)]
pub fn widened(bits: u64, is_double: bool) -> f64 {
    if is_double { f64::from_bits(bits) } else { f32::from_bits(bits as u32) as f64 }
}

/// Between `float`, `double` and the integers that a `double` holds exactly and that are not negative
/// unless signed.
pub fn convert(cast: Cast, bits: u64, from: u8, to: u8) -> Option<u64> {
    let number = match cast {
        Cast::IntToFloat { is_signed } => {
            let int = signed(bits, from.into());
            (int.unsigned_abs() < 1 << 53 && (is_signed || int >= 0)).then_some(int as f64)?
        }
        _ => widened(bits, from == 64),
    };
    match cast {
        Cast::FloatToInt { is_signed } => {
            let bound = (1u64 << (to - 1)) as f64;
            let fits = number < bound && number > if is_signed { -bound } else { -1.0 };
            fits.then_some(number as i64 as u64 & u64::MAX >> (64 - to))
        }
        _ => narrowed(number, to.into()),
    }
}
