//! `<ctype.h>` in the "C" locale, with the tables that glibc's macros read.

use std::ops::RangeInclusive;

use super::Handler;
use super::bytes::OWN;
use crate::interpret::{Call, ChoiceKind, Layout, Machine, Pointer, Reply, Step, Stop, Value};

/// glibc also takes a `char` that is negative.
const CHARACTERS: RangeInclusive<i64> = -128..=255;

type Test = fn(&u8) -> bool;

/// In the order of their bits in glibc's table.
const CLASSES: [(&str, Test); 12] = [
    ("isupper", u8::is_ascii_uppercase),
    ("islower", u8::is_ascii_lowercase),
    ("isalpha", u8::is_ascii_alphabetic),
    ("isdigit", u8::is_ascii_digit),
    ("isxdigit", u8::is_ascii_hexdigit),
    ("isspace", is_space),
    ("isprint", |it| (b' '..=b'~').contains(it)),
    ("isgraph", u8::is_ascii_graphic),
    ("isblank", |it| b" \t".contains(it)),
    ("iscntrl", u8::is_ascii_control),
    ("ispunct", u8::is_ascii_punctuation),
    ("isalnum", u8::is_ascii_alphanumeric),
];

/// For each table that was asked for, the address of a pointer to its entry for zero.
#[derive(Default)]
pub struct Tables([Option<Pointer>; 3]);

pub fn is_space(byte: &u8) -> bool {
    matches!(byte, b' ' | b'\t'..=b'\r')
}

pub fn find(name: &str) -> Option<Handler> {
    Some(match name {
        "isascii" => |_, _, call| call.returns(call.size(0)? < 128),
        "toascii" => |_, _, call| call.returns(call.size(0)? & 127),
        "tolower" => |_, _, call| call.returns(converted(character(call)?, u8::to_ascii_lowercase)),
        "toupper" => |_, _, call| call.returns(converted(character(call)?, u8::to_ascii_uppercase)),
        "__ctype_b_loc" => |machine, _, call| {
            // The bits are numbered as if the entry were big-endian.
            let turn = if machine.program.is_big_endian { 0 } else { 8 };
            table(machine, call, 0, 16, &|character| {
                let bits =
                    CLASSES.iter().zip(0..).filter(|((_, test), _)| test(&(character as u8)));
                bits.map(|(_, bit)| 1u16 << bit).sum::<u16>().rotate_left(turn).into()
            })
        },
        "__ctype_tolower_loc" => |machine, _, call| {
            table(machine, call, 1, 32, &|it| converted(it, u8::to_ascii_lowercase))
        },
        "__ctype_toupper_loc" => |machine, _, call| {
            table(machine, call, 2, 32, &|it| converted(it, u8::to_ascii_uppercase))
        },
        _ if CLASSES.iter().any(|(class, _)| *class == name) => |machine, _, call| {
            let byte = character(call)? as u8;
            let is_in = CLASSES.iter().any(|(class, test)| *class == call.name() && test(&byte));
            if is_in {
                // Any number but zero would do.
                machine.note(ChoiceKind::Unspecified);
            }
            call.returns(is_in)
        },
        _ => return None,
    })
}

fn character(call: &Call) -> Step<i64> {
    Some(call.signed(0)?).filter(|number| CHARACTERS.contains(number)).ok_or_else(|| {
        Stop::undefined("a function of `<ctype.h>` gets neither a character nor `EOF`")
    })
}

fn converted(character: i64, convert: fn(&u8) -> u8) -> i64 {
    if character == -1 { character } else { convert(&(character as u8)).into() }
}

fn table(
    machine: &mut Machine,
    call: &Call,
    index: usize,
    width: u32,
    entry: &dyn Fn(i64) -> i64,
) -> Step<Reply> {
    if machine.library.tables.0[index].is_none() {
        let ty = Layout::int(width);
        let encode =
            |character| machine.memory.encode(&Value::int(width, entry(character) as u64), &ty);
        let bytes: Vec<_> = CHARACTERS.flat_map(encode).collect();
        let table = machine.reserve(OWN, bytes.len() as u64, ty.size)?;
        machine.memory.poke(table, &bytes);
        let holder = machine.reserve(OWN, machine.word_size(), machine.word_size())?;
        machine.poke_pointer(holder, table.plus(CHARACTERS.start().unsigned_abs() * ty.size));
        machine.library.tables.0[index] = Some(holder);
    }
    call.returns(machine.library.tables.0[index])
}
