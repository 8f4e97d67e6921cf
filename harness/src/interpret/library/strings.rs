//! `<string.h>`, with the forms that `_FORTIFY_SOURCE` makes.

use std::convert::identity;

use super::Handler;
use super::heap::MALLOC;
use crate::interpret::{
    Byte, Call, ChoiceKind, Int, Kind, Layout, Machine, Pointer, Reason, Reply, Step, Stop, Value,
};

const ENDLESS: u64 = u64::MAX;

pub fn find(name: &str) -> Option<Handler> {
    find_writing(unfortified(name)).or_else(|| find_reading(name))
}

/// `strcpy` for `__strcpy_chk`.
pub fn unfortified(name: &str) -> &str {
    name.strip_prefix("__").and_then(|name| name.strip_suffix("_chk")).unwrap_or(name)
}

fn find_writing(name: &str) -> Option<Handler> {
    Some(match name {
        "memcpy" => |machine, _, call| call.returns(copy(machine, call, false)?),
        "memmove" => |machine, _, call| call.returns(copy(machine, call, true)?),
        "mempcpy" => {
            |machine, _, call| call.returns(copy(machine, call, false)?.plus(call.size(2)?))
        }
        "bcopy" => |machine, _, call| {
            call.returns(machine.copy(call.pointer(1)?, call.pointer(0)?, call.size(2)?, true)?)
        },
        "memset" => |machine, _, call| {
            let (Some(value), size) = (call.arguments.get(1), call.size(2)?) else {
                return Err(call.wrong_type());
            };
            let ty = call.argument_type(1);
            let bytes = machine.memory.encode(value, ty);
            let lowest = if machine.program.is_big_endian { bytes.last() } else { bytes.first() };
            check_room(call, size)?;
            fill(machine, call, size, *lowest.ok_or_else(|| call.wrong_type())?)
        },
        "bzero" => |machine, _, call| fill(machine, call, call.size(1)?, Byte::new(0)),
        "memccpy" => |machine, _, call| {
            let (to, from, last) = (call.pointer(0)?, call.pointer(1)?, call.byte(2)?);
            let limit = call.size(3)?;
            let before = machine.read_while(from, limit, |byte| byte != last)?.len() as u64;
            check_room(call, limit)?;
            machine.copy(to, from, limit.min(before + 1), false)?;
            call.returns((before < limit).then(|| to.plus(before + 1)))
        },
        "strcpy" => {
            |machine, _, call| append(machine, call, 0, ENDLESS).and(call.returns(call.pointer(0)?))
        }
        "stpcpy" => |machine, _, call| call.returns(append(machine, call, 0, ENDLESS)?),
        "strcat" => |machine, _, call| concatenate(machine, call, ENDLESS),
        "strncat" => |machine, _, call| concatenate(machine, call, call.size(2)?),
        "strncpy" => {
            |machine, _, call| copy_padded(machine, call).and(call.returns(call.pointer(0)?))
        }
        "stpncpy" => |machine, _, call| call.returns(copy_padded(machine, call)?),
        "strlcpy" => |machine, _, call| copy_truncated(machine, call, 0),
        "strlcat" => |machine, _, call| {
            let used = machine.read_string_up_to(call.pointer(0)?, call.size(2)?)?.len();
            copy_truncated(machine, call, used as u64)
        },
        _ => return None,
    })
}

fn find_reading(name: &str) -> Option<Handler> {
    Some(match name {
        "strlen" => |machine, _, call| call.returns(machine.read_string(call.pointer(0)?)?.len()),
        "strnlen" => |machine, _, call| {
            call.returns(machine.read_string_up_to(call.pointer(0)?, call.size(1)?)?.len())
        },
        "memcmp" | "bcmp" => |machine, _, call| compare_memory(machine, call),
        "strcmp" | "strcoll" => |machine, _, call| compare(machine, call, ENDLESS, identity),
        "strncmp" => |machine, _, call| compare(machine, call, call.size(2)?, identity),
        "strcasecmp" => |machine, _, call| compare(machine, call, ENDLESS, lowercase),
        "strncasecmp" => |machine, _, call| compare(machine, call, call.size(2)?, lowercase),
        "memchr" => |machine, _, call| {
            let (start, wanted, size) = (call.pointer(0)?, call.byte(1)?, call.size(2)?);
            let before = machine.read_while(start, size, |byte| byte != wanted)?.len() as u64;
            call.returns((before < size).then(|| start.plus(before)))
        },
        "memrchr" => |machine, _, call| {
            let (start, wanted) = (call.pointer(0)?, call.byte(1)?);
            for at in (0..call.size(2)?).rev().map(|offset| start.plus(offset)) {
                if machine.read_byte(at)? == wanted {
                    return call.returns(at);
                }
            }
            call.returns(Pointer::NULL)
        },
        "strchr" => |machine, _, call| {
            let (start, wanted) = (call.pointer(0)?, call.byte(1)?);
            let at = start.plus(span(machine, start, &[wanted], false)?);
            call.returns((machine.read_byte(at)? == wanted).then_some(at))
        },
        "strrchr" => |machine, _, call| {
            let (start, wanted) = (call.pointer(0)?, call.byte(1)?);
            let mut text = machine.read_string(start)?;
            text.push(0);
            call.returns(text.iter().rposition(|&it| it == wanted).map(|at| start.plus(at as u64)))
        },
        "strstr" => |machine, _, call| {
            let (start, wanted) = (call.pointer(0)?, machine.read_string(call.pointer(1)?)?);
            let mut text = Vec::new();
            while !text.ends_with(&wanted) {
                match machine.read_byte(start.plus(text.len() as u64))? {
                    0 => return call.returns(Pointer::NULL),
                    byte => text.push(byte),
                }
            }
            call.returns(start.plus((text.len() - wanted.len()) as u64))
        },
        "strspn" | "strcspn" => |machine, _, call| {
            let set = machine.read_string(call.pointer(1)?)?;
            call.returns(span(machine, call.pointer(0)?, &set, call.name() == "strspn")?)
        },
        "strpbrk" => |machine, _, call| {
            let (start, set) = (call.pointer(0)?, machine.read_string(call.pointer(1)?)?);
            let at = start.plus(span(machine, start, &set, false)?);
            call.returns((machine.read_byte(at)? != 0).then_some(at))
        },
        "strdup" => |machine, _, call| duplicate(machine, call, ENDLESS),
        "strndup" => |machine, _, call| duplicate(machine, call, call.size(1)?),
        "strtok" => |machine, _, call| {
            let given = Some(call.pointer(0)?).filter(|start| !start.is_null());
            let start = given.or(machine.library.next_token);
            let (token, next) = split_token(machine, call, start.unwrap_or(Pointer::NULL))?;
            machine.library.next_token = Some(next);
            call.returns(token)
        },
        "strtok_r" => |machine, _, call| {
            let (given, saved) = (call.pointer(0)?, call.pointer(2)?);
            let start = if given.is_null() { machine.read_pointer(saved)? } else { given };
            let (token, next) = split_token(machine, call, start)?;
            machine.write_pointer(saved, next)?;
            call.returns(token)
        },
        _ => return None,
    })
}

/// A fortified function's last argument is the size of its destination.
fn check_room(call: &Call, size: u64) -> Step {
    if call.name().ends_with("_chk") {
        fortify(size, call.size(call.arguments.len() - 1)?)
    } else {
        Ok(())
    }
}

pub fn fortify(size: u64, room: u64) -> Step {
    match size <= room {
        true => Ok(()),
        false => Err(Stop::new(Reason::Abort).with_detail("a fortified function's overflow check")),
    }
}

/// For a destination and a source, each with its size.
pub fn check_apart((to, written): (Pointer, u64), (from, read): (Pointer, u64)) -> Step {
    let is_inside = |a: Pointer, b: Pointer, size| a.address.wrapping_sub(b.address) < size;
    if written > 0 && read > 0 && (is_inside(to, from, read) || is_inside(from, to, written)) {
        return Err(Stop::undefined("the source and the destination of a string overlap"));
    }
    Ok(())
}

fn copy(machine: &mut Machine, call: &Call, may_overlap: bool) -> Step<Pointer> {
    let (to, size) = (call.pointer(0)?, call.size(2)?);
    check_room(call, size)?;
    machine.copy(to, call.pointer(1)?, size, may_overlap).map(|()| to)
}

fn fill(machine: &mut Machine, call: &Call, size: u64, byte: Byte) -> Step<Reply> {
    let byte = Byte { provenance: Byte::UNDEF.provenance, ..byte };
    machine.memory.fill(call.pointer(0)?, size, byte)?;
    machine.spend(size / 8)?;
    call.returns(call.pointer(0)?)
}

/// Copies at most `limit` bytes and a zero, to an offset. Gives the address of the zero.
fn append(machine: &mut Machine, call: &Call, offset: u64, limit: u64) -> Step<Pointer> {
    let (to, from) = (call.pointer(0)?.plus(offset), call.pointer(1)?);
    let text = machine.read_string_up_to(from, limit)?;
    let size = text.len() as u64 + 1;
    check_room(call, offset + size)?;
    check_apart((to, size), (from, size.min(limit)))?;
    machine.write_string(to, &text).map(|()| to.plus(size - 1))
}

fn concatenate(machine: &mut Machine, call: &Call, limit: u64) -> Step<Reply> {
    let used = machine.read_string(call.pointer(0)?)?.len();
    append(machine, call, used as u64, limit)?;
    call.returns(call.pointer(0)?)
}

/// Gives the end of what is not padding.
fn copy_padded(machine: &mut Machine, call: &Call) -> Step<Pointer> {
    let (to, from, size) = (call.pointer(0)?, call.pointer(1)?, call.size(2)?);
    let text = machine.read_string_up_to(from, size)?;
    check_room(call, size)?;
    check_apart((to, size), (from, size.min(text.len() as u64 + 1)))?;
    machine.memory.fill(to, size, Byte::new(0))?;
    machine.spend(size / 8)?;
    machine.write_bytes(to, &text).map(|()| to.plus(text.len() as u64))
}

fn copy_truncated(machine: &mut Machine, call: &Call, used: u64) -> Step<Reply> {
    let (length, size) = (machine.read_string(call.pointer(1)?)?.len() as u64, call.size(2)?);
    check_room(call, size)?;
    if used < size {
        append(machine, call, used, size - used - 1)?;
    }
    call.returns(used + length)
}

fn duplicate(machine: &mut Machine, call: &Call, limit: u64) -> Step<Reply> {
    let text = machine.read_string_up_to(call.pointer(0)?, limit)?;
    call.returns(machine.new_string(MALLOC, &text)?)
}

fn lowercase(byte: u8) -> u8 {
    byte.to_ascii_lowercase()
}

fn compare(machine: &mut Machine, call: &Call, limit: u64, fold: fn(u8) -> u8) -> Step<Reply> {
    let (left, right) = (call.pointer(0)?, call.pointer(1)?);
    for offset in 0..limit {
        let (a, b) =
            (machine.read_byte(left.plus(offset))?, machine.read_byte(right.plus(offset))?);
        match (fold(a), fold(b)) {
            (0, 0) => break,
            (a, b) if a != b => return order(machine, call, a, b),
            _ => {}
        }
    }
    call.returns(0)
}

/// All the bytes must be there. Padding may be among them, so `undef` is no fault.
fn compare_memory(machine: &mut Machine, call: &Call) -> Step<Reply> {
    let (size, site, ty) = (call.size(2)?, machine.site(), Layout::int(8));
    let left = machine.memory.read(call.pointer(0)?, size, site)?;
    let right = machine.memory.read(call.pointer(1)?, size, site)?;
    machine.spend(size)?;
    for (a, b) in left.into_iter().zip(right) {
        let mut bits = |byte: Byte| match byte.is_well_defined() {
            true => {
                machine.address_of(Pointer { address: 0, provenance: byte.provenance });
                Ok(byte.bits)
            }
            false => machine.pick(&machine.memory.decode(&[byte], &ty)).map(|it| it.low() as u8),
        };
        match (bits(a), bits(b)) {
            (Ok(a), Ok(b)) if a == b => {}
            (Ok(a), Ok(b)) if call.name() == "bcmp" => return not_zero(machine, call, a, b),
            (Ok(a), Ok(b)) => return order(machine, call, a, b),
            (Err(origin), _) | (_, Err(origin)) => {
                return Ok(Reply::Return(Value::poison(call.result_type(), origin)));
            }
        }
    }
    call.returns(0)
}

/// Only the sign is specified. The default is the difference, as in glibc; LLVM folds to 1 or -1.
fn order(machine: &mut Machine, call: &Call, a: u8, b: u8) -> Step<Reply> {
    let difference = i128::from(a) - i128::from(b);
    if machine.choices.is_widening && call.result_type().kind == Kind::Int(32) {
        let sign = if a < b { Int::signed_min(32) } else { Int::zero(32) };
        return Ok(Reply::Return(Value::partly_undef(sign, Int::signed_max(32))));
    }
    let options = [difference, difference.signum()].map(|number| Int::signed(32, number));
    machine.note(ChoiceKind::Unspecified);
    call.returns(machine.choose_among(ChoiceKind::Unspecified, options).low_signed())
}

/// Any number but zero will do. The default is the difference, as in glibc.
fn not_zero(machine: &mut Machine, call: &Call, a: u8, b: u8) -> Step<Reply> {
    let options = [i128::from(a) - i128::from(b), 1, -1].map(|number| Int::signed(32, number));
    machine.note(ChoiceKind::Unspecified);
    call.returns(machine.choose_among(ChoiceKind::Unspecified, options).low_signed())
}

/// How many bytes at the start of a string are in a set, or are not.
fn span(machine: &mut Machine, start: Pointer, set: &[u8], is_inside: bool) -> Step<u64> {
    let is_wanted = |byte| byte != 0 && set.contains(&byte) == is_inside;
    Ok(machine.read_while(start, ENDLESS, is_wanted)?.len() as u64)
}

/// The next token, and where to go on.
fn split_token(
    machine: &mut Machine,
    call: &Call,
    start: Pointer,
) -> Step<(Option<Pointer>, Pointer)> {
    let separators = machine.read_string(call.pointer(1)?)?;
    let token = start.plus(span(machine, start, &separators, true)?);
    let end = token.plus(span(machine, token, &separators, false)?);
    if machine.read_byte(end)? == 0 {
        return Ok(((end != token).then_some(token), end));
    }
    machine.write_bytes(end, &[0]).map(|()| (Some(token), end.plus(1)))
}
