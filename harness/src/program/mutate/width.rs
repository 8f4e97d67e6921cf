//! The same code at another width.

use super::Mutator;
use super::operand::computation;
use super::style::int_type;
use crate::llvm::{Inst, Opcode, Val};
use crate::shape::Random;

const INTEGERS: [&str; 10] = ["i8", "i16", "i32", "i64", "i4", "i7", "i33", "i128", "i2", "i65"];
const FLOATS: [&str; 3] = ["float", "double", "half"];

/// A module's text with one type in the place of another throughout. It may not parse or verify.
pub(in crate::program) fn with_another_type(text: &str, random: &mut Random) -> Option<String> {
    let family: &[&str] = if random.one_in(6) { &FLOATS } else { &INTEGERS };
    let is_boundary = |letter: char| !letter.is_ascii_alphanumeric() && !"%@._".contains(letter);
    // The verifier does not check the types in most metadata, though passes rely on them.
    let words = || {
        let pieces = |line| match str::starts_with(line, '!') || line.starts_with("target ") {
            true => vec![line],
            false => line.split_inclusive(is_boundary).collect(),
        };
        let pieces = text.split_inclusive('\n').flat_map(pieces);
        pieces.map(|word| word.split_at(word.trim_end_matches(is_boundary).len()))
    };
    let used: Vec<&str> =
        words().map(|(word, _)| word).filter(|word| family.contains(word)).collect();
    let old = *used.get(random.below(used.len().max(1)))?;
    let new = Some(family[random.below(family.len())]).filter(|new| *new != old)?;
    Some(words().flat_map(|(word, rest)| [if word == old { new } else { word }, rest]).collect())
}

impl Mutator {
    /// Arithmetic between a cast and its inverse, as C's promotions give.
    pub(super) fn at_another_width(&mut self, value: Val) -> Val {
        let mut resized = self.resize(value);
        for _ in 0..self.weighted(&[(3, 1), (1, 2)]) {
            resized = self.rework(resized);
        }
        self.convert(resized, value.ty())
    }

    /// Does an integer operator or comparison at another width, between casts.
    pub(super) fn change_width(&mut self, inst: Inst) -> Option<()> {
        computation(*inst).filter(|_| inst.operand_count() == 2 && !inst.is_call_site())?;
        let (left, right) = (inst.operand(0), inst.operand(1));
        let is_comparison = inst.opcode() == Opcode::LLVMICmp;
        let is_operator = left.ty() == inst.ty()
            && right.ty() == inst.ty()
            && inst.opcode() != Opcode::LLVMShuffleVector;
        if !left.ty().lane_type().is_int() || !is_comparison && !is_operator {
            return None;
        }
        let ty = left.ty().with_lane(int_type(self.ctx, &mut self.random));
        let [left, right] = [left, right].map(|operand| match operand.uniform_int() {
            Some(number) => ty.const_integer(number),
            None => self.convert(operand, ty),
        });
        let new = self.put(match is_comparison {
            true => left.new_compare(inst.tested_predicate(), right),
            false => left.new_binary(inst.opcode(), right),
        });
        inst.carried_flags().for_each(|flag| _ = new.with_flags(flag));
        let result = self.convert(*new, inst.ty());
        self.replace(inst, result);
        Some(())
    }
}
