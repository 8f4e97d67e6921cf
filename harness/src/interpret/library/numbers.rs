//! The integer functions and the conversions of `<stdlib.h>`.

use std::collections::VecDeque;
use std::ffi::CString;

use super::Handler;
use super::characters::is_space;
use super::errno::ERANGE;
use crate::interpret::{Call, Float, Format, Int, Kind, Machine, Reply, Step, Stop};
use crate::llvm::exec::c_library::{self, Parsed};

pub fn find(name: &str) -> Option<Handler> {
    Some(match name.strip_prefix("__isoc23_").unwrap_or(name) {
        "abs" | "labs" | "llabs" | "imaxabs" => |_, _, call| match call.int(0)? {
            int if *int == Int::signed_min(int.width()) => {
                Err(Stop::undefined("the absolute value of the lowest number"))
            }
            _ => call.returns(call.signed(0)?.unsigned_abs()),
        },
        "ffs" | "ffsl" | "ffsll" => {
            |_, _, call| call.returns(u64::from((call.size(0)?.trailing_zeros() + 1) % 65))
        }
        "fls" | "flsl" | "flsll" => {
            |_, _, call| call.returns(u64::from(call.int(0)?.active_bits()))
        }
        "atoi" | "atol" | "atoll" => |machine, _, call| match signed(machine, call, 10)? {
            Parsed { errno: ERANGE, .. } => {
                Err(Stop::undefined("the number in a string does not fit the result"))
            }
            parsed => call.returns(parsed.number),
        },
        "strtol" | "strtoll" | "strtoimax" => |machine, _, call| {
            let parsed = signed(machine, call, call.signed(2)? as i32)?;
            finish(machine, call, parsed)
        },
        "strtoul" | "strtoull" | "strtoumax" => |machine, _, call| {
            let parsed = unsigned(machine, call, call.signed(2)? as i32)?;
            finish(machine, call, parsed)
        },
        "atof" => |machine, _, call| call.returns(float(machine, call)?.number),
        "strtod" | "strtof" => |machine, _, call| {
            let parsed = float(machine, call)?;
            finish(machine, call, parsed)
        },
        "rand" => |machine, _, call| call.returns(machine.library.random.draw()),
        "srand" => |machine, _, call| {
            machine.library.random = Random::seeded(call.size(0)? as i32);
            call.returns(())
        },
        _ => return None,
    })
}

/// As much of the first argument as could be a number, since the string may be very long.
fn numeral(machine: &mut Machine, call: &Call) -> Step<CString> {
    let mut is_leading = true;
    let text = machine.read_while(call.pointer(0)?, u64::MAX, |byte| {
        is_leading &= is_space(&byte);
        is_leading || byte.is_ascii_alphanumeric() || b"+-._()".contains(&byte)
    })?;
    Ok(CString::new(text).expect("a zero ends it"))
}

/// With the width of the result.
fn integer_numeral(machine: &mut Machine, call: &Call, base: i32) -> Step<(CString, u32)> {
    let (text, Kind::Int(width @ ..=64)) = (numeral(machine, call)?, &call.result_type().kind)
    else {
        return Err(call.wrong_type());
    };
    let digits = text.to_string_lossy().trim_start().trim_start_matches(['+', '-']).to_lowercase();
    if call.name().starts_with("__isoc23_") && matches!(base, 0 | 2) && digits.starts_with("0b") {
        return Err(Stop::refused("the prefix `0b` in a string with a number"));
    }
    Ok((text, *width))
}

fn signed(machine: &mut Machine, call: &Call, base: i32) -> Step<Parsed<i64>> {
    let (text, width) = integer_numeral(machine, call, base)?;
    let parsed = c_library::parse_signed(&text, base);
    let number = parsed.number.clamp(i64::MIN >> (64 - width), i64::MAX >> (64 - width));
    Ok(if number == parsed.number { parsed } else { Parsed { number, errno: ERANGE, ..parsed } })
}

fn unsigned(machine: &mut Machine, call: &Call, base: i32) -> Step<Parsed<u64>> {
    let (text, width) = integer_numeral(machine, call, base)?;
    let (parsed, highest) = (c_library::parse_unsigned(&text, base), u64::MAX >> (64 - width));
    let is_negated = text.as_bytes()[..parsed.length].contains(&b'-');
    let magnitude = if is_negated { parsed.number.wrapping_neg() } else { parsed.number };
    Ok(if magnitude <= highest {
        parsed
    } else {
        Parsed { number: highest, errno: ERANGE, ..parsed }
    })
}

fn float(machine: &mut Machine, call: &Call) -> Step<Parsed<Float>> {
    let text = numeral(machine, call)?;
    Ok(if call.name() == "strtof" {
        let Parsed { number, length, errno } = c_library::parse_single(&text);
        Parsed { number: Format::Single.with_bits(number.to_bits().into()), length, errno }
    } else {
        let Parsed { number, length, errno } = c_library::parse_double(&text);
        Parsed { number: Format::Double.with_bits(number.to_bits().into()), length, errno }
    })
}

fn finish(
    machine: &mut Machine,
    call: &Call,
    parsed: Parsed<impl Into<super::call::Answer>>,
) -> Step<Reply> {
    machine.set_errno(call, parsed.errno);
    let end = call.pointer(1)?;
    if !end.is_null() {
        machine.write_pointer(end, call.pointer(0)?.plus(parsed.length as u64))?;
    }
    call.returns(parsed.number)
}

/// glibc's additive generator, so that a program prints what it does natively. It holds the last
/// 31 terms, or none before its first use.
#[derive(Default)]
pub struct Random(VecDeque<i32>);

impl Random {
    fn seeded(seed: i32) -> Random {
        let next = |&term: &i32| Some((16807 * i64::from(term)).rem_euclid(i32::MAX.into()) as i32);
        let first = if seed == 0 { 1 } else { seed };
        let mut random = Random(std::iter::successors(Some(first), next).take(31).collect());
        random.0.rotate_left(3);
        (0..310).for_each(|_| _ = random.draw());
        random
    }

    fn draw(&mut self) -> u64 {
        if self.0.is_empty() {
            *self = Random::seeded(1);
        }
        let term = self.0[0].wrapping_add(self.0[28]);
        self.0.pop_front();
        self.0.push_back(term);
        (term as u32 >> 1).into()
    }
}
