//! Changes to the flags and constants of instructions that a pass matched. It will mostly still
//! match them, and what is left to go wrong is the condition of its rewrite.

use super::Mutator;
use super::site::Site;
use super::vary::{free_operands, is_lane_index, measures_memory, role_of};
use crate::llvm::emit::Flags;
use crate::llvm::{Inst, Val};

impl Mutator {
    /// Gives the instructions, or what has taken their places.
    pub(super) fn tune(&mut self, mut matched: Vec<Inst>) -> Vec<Inst> {
        // Flags often matter only when all of the instructions have them, or only one.
        match self.random.below(8) {
            0 | 1 => {
                let flags = self.some_flags();
                matched.iter().for_each(|inst| _ = inst.with_flags(flags));
            }
            2..5 => matched.iter().for_each(|inst| self.redraw_flags(*inst)),
            5 | 6 => {
                let inst = self.pick(&matched);
                self.change_flag(inst);
            }
            _ => {}
        }
        let (mut changed, chance) = (Vec::new(), self.pick(&[0, 50, 50, 100]));
        for &inst in &matched {
            if self.percent(chance) {
                self.redraw_constants(inst, &mut changed);
            }
        }
        if self.percent(35) {
            let position = self.random.below(matched.len());
            self.site = Site::at(matched[position]);
            matched[position] = self.vary(matched[position]);
        }
        matched
    }

    fn redraw_flags(&mut self, inst: Inst) {
        let carried = inst.carried_flags().fold(Flags::NONE, |all, flag| all | flag);
        for flag in Flags::EACH.into_iter().filter(|flag| inst.takes_flags(*flag)) {
            // A difference that these allow is not judged.
            let allows_rewrites =
                (Flags::REASSOC | Flags::ARCP | Flags::CONTRACT | Flags::AFN).has(flag);
            if self.percent(if allows_rewrites { 8 } else { 45 }) != carried.has(flag) {
                inst.toggle_flag(flag);
            }
        }
    }

    /// `changed` has each earlier constant with its new value. Equal ones mostly stay equal.
    fn redraw_constants(&mut self, inst: Inst, changed: &mut Vec<(Val, Val)>) {
        for index in free_operands(inst) {
            let old = inst.operand(index);
            if !old.is_constant() || old.ty().lane_bits() == 0 {
                continue;
            }
            if measures_memory(inst) || is_lane_index(inst, index) {
                self.site = Site::at(inst);
                self.change_constant(inst);
                continue;
            }
            let (role, twin) = (role_of(inst, index), changed.iter().find(|(it, _)| *it == old));
            let near = changed.last().map_or(old, |(_, new)| *new);
            let new = match twin {
                Some((_, new)) if self.percent(70) => *new,
                _ if !role.is_restricted() && self.percent(45) => self.extreme_constant(old.ty()),
                _ => self.constant(old.ty(), role, Some(near)),
            };
            inst.set_operand(index, new);
            changed.push((old, new));
        }
    }
}
