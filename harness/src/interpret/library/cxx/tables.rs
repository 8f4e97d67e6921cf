//! The library's own `type_info`s and virtual tables.

use super::standard::{StandardClass, VIRTUAL_FUNCTIONS};
use crate::interpret::library::bytes::plain;
use crate::interpret::{Machine, Pointer, Program};

/// A `type_info` is a virtual pointer, which stays null, and a pointer to the name. That follows.
const TYPE_INFO_WORDS: u64 = 2;
/// A virtual table is an offset, a pointer to the `type_info` and the functions. That follows.
const TABLE_WORDS: u64 = 2 + VIRTUAL_FUNCTIONS.len() as u64;

/// How many words come before the name of the type, and that name.
fn parts(symbol: &str) -> Option<(u64, &str)> {
    match symbol.split_at_checked(4)? {
        ("_ZTI", name) => Some((TYPE_INFO_WORDS, name)),
        ("_ZTV", name) => StandardClass::named(name).map(|_| (TABLE_WORDS + TYPE_INFO_WORDS, name)),
        _ => None,
    }
}

pub fn size_of_table(program: &Program, symbol: &str) -> Option<u64> {
    parts(symbol).map(|(words, name)| words * program.pointer.size + name.len() as u64 + 1)
}

/// Writes over zeros. It does nothing for a symbol that is neither.
pub fn write_table(machine: &mut Machine, symbol: &str, start: Pointer) {
    let Some((words, name)) = parts(symbol) else { return };
    let size = machine.word_size();
    let word = |index: u64| start.plus(index * size);
    machine.memory.poke(word(words), &plain(name.as_bytes()));
    machine.poke_pointer(word(words - 1), word(words));
    if words > TYPE_INFO_WORDS {
        machine.poke_pointer(word(1), word(TABLE_WORDS));
        for (function, index) in VIRTUAL_FUNCTIONS.iter().zip(2..) {
            if let Some(id) = machine.program.function_named(function.name) {
                machine.poke_pointer(word(index), machine.function_address(id));
            }
        }
    }
}
