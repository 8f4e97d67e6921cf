//! Names for the locals that LLVM numbers, such that an inserted instruction leaves the rest alone.
//!
//! Any numbering through a function shifts. So a value is named after its own shape, and the name
//! is free again after the value's last use: only values that look alike and are in use at the same
//! time need an ordinal.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::{FxHashMap, FxHashSet};

use super::listing::{Function, Listing};
use super::tag::{Tag, with_ordinal};
use crate::ir_text::{before, block_address_before, definition, label_of, references};

pub const UNNAMED_ENTRY: &str = "bb#0";

/// New names by old ones, both without their `%`.
pub type Renaming<'a> = FxHashMap<&'a str, String>;

struct Value<'a> {
    old_name: &'a str,
    stem: &'a str,
    shape: &'a str,
    line: usize,
    last_use: usize,
    is_used_above: bool,
}

pub fn rename<'a>(function: &'a Function, listing: &Listing) -> Renaming<'a> {
    let header = &*function.lines[0];
    let arguments = references(header).filter_map(|reference| header[reference].strip_prefix('%'));
    let arguments: Vec<&str> = arguments.collect();
    let labels: Vec<&str> = function.lines.iter().filter_map(|line| label_of(line)).collect();
    let results: Vec<(usize, &str, &str)> = (function.lines.iter().enumerate())
        .filter_map(|(index, line)| {
            let (reference, instruction) = definition(line.strip_prefix("  ")?)?;
            Some((index, &reference[1..], instruction))
        })
        .collect();

    let mut names: FxHashSet<&str> = arguments.iter().chain(&labels).copied().collect();
    names.extend(results.iter().map(|(_, name, _)| name));
    let stem_of = |name: &'a str, of_unnamed: &'a str| {
        if is_number(name) {
            return Some(of_unnamed);
        }
        // LLVM makes a name that is taken unique with a counter, which shifts like any other.
        let digits = name.trim_end_matches(|last: char| last.is_ascii_digit()).len()..name.len();
        let stem = digits.map(|end| &name[..end]).find(|stem| names.contains(stem))?;
        (!listing.definitions.contains_key(&*format!("%{name}"))).then_some(stem)
    };

    let unnamed_arguments = arguments.iter().filter(|name| is_number(name));
    let mut renaming: Renaming =
        unnamed_arguments.map(|name| (*name, format!("arg#{name}"))).collect();
    let mut counts = FxHashMap::<&str, usize>::default();
    for (label, stem) in labels.iter().filter_map(|label| Some((label, stem_of(label, "bb")?))) {
        let count = counts.entry(stem).or_default();
        *count += 1;
        renaming.insert(label, format!("{stem}#{count}"));
    }
    let values = results.into_iter().filter_map(|(line, old_name, instruction)| {
        let (stem, shape) = (stem_of(old_name, opcode(instruction))?, before(instruction, ", !"));
        Some(Value { old_name, stem, shape, line, last_use: line, is_used_above: false })
    });
    let values = with_uses(values.collect(), function);
    renaming.extend(allocate(&values));
    renaming
}

fn is_number(name: &str) -> bool {
    name.starts_with(|first: char| first.is_ascii_digit())
}

fn opcode(instruction: &str) -> &str {
    match instruction.split(' ').next().unwrap_or_default() {
        "tail" | "musttail" | "notail" => "call",
        "getelementptr" => "gep",
        opcode => opcode,
    }
}

fn with_uses<'a>(mut values: Vec<Value<'a>>, function: &Function) -> Vec<Value<'a>> {
    let positions: FxHashMap<&str, usize> =
        values.iter().map(|value| value.old_name).zip(0..).collect();
    for (index, line) in function.lines.iter().enumerate() {
        for reference in references(line) {
            let is_use =
                reference.start > 2 && block_address_before(line, reference.start).is_none();
            if let Some(name) = line[reference].strip_prefix('%').filter(|_| is_use)
                && let Some(&position) = positions.get(name)
            {
                let value = &mut values[position];
                value.is_used_above |= index <= value.line;
                value.last_use = index;
            }
        }
    }
    values
}

#[derive(Default)]
struct Ordinals {
    made: usize,
    /// With the line from which each is free.
    held: BinaryHeap<Reverse<(usize, usize)>>,
    free: BinaryHeap<Reverse<usize>>,
}

impl Ordinals {
    /// The lowest that is free at line `from`.
    fn take(&mut self, from: usize, until: usize) -> usize {
        while let Some(&Reverse((_, ordinal))) = self.held.peek().filter(|held| held.0.0 <= from) {
            self.held.pop();
            self.free.push(Reverse(ordinal));
        }
        let Reverse(ordinal) = self.free.pop().unwrap_or_else(|| {
            self.made += 1;
            Reverse(self.made)
        });
        self.held.push(Reverse((until, ordinal)));
        ordinal
    }
}

/// A use means the nearest definition above it, so a value that is used above its definition must
/// have its name to itself.
fn allocate<'a>(values: &[Value<'a>]) -> Vec<(&'a str, String)> {
    let mut ordinals = FxHashMap::<String, Ordinals>::default();
    let (exclusive, sharing): (Vec<&Value>, Vec<&Value>) =
        values.iter().partition(|value| value.is_used_above);
    let name_of = |value: &Value<'a>| {
        let (mark, until) =
            if value.is_used_above { ("^", usize::MAX) } else { ("", value.last_use) };
        let name = Tag::EMPTY.add(mark).add_shape(value.shape).name(value.stem);
        let ordinal = ordinals.entry(name.clone()).or_default().take(value.line, until);
        (value.old_name, with_ordinal(&name, ordinal))
    };
    exclusive.into_iter().chain(sharing).map(name_of).collect()
}
