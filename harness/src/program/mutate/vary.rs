//! Small changes to one instruction, before which the mutator stands.

use super::Mutator;
use super::constant::Role;
use super::float::{FLOAT_OPERATORS, FLOAT_PAIRS};
use super::integer::{EXTREMES, INT_OPERATORS, SATURATING};
use super::kin::{kin_of, lookalikes_of};
use super::library::TAKES_A_LENGTH;
use super::mutator::Table;
use super::operand::computation;
use super::site::is_data;
use crate::llvm::emit::Flags;
use crate::llvm::{Inst, Opcode, Val};

/// Gives the instruction or what took its place, unless it does not apply.
type Variation = fn(&mut Mutator, Inst) -> Option<Inst>;

const VARIATIONS: &Table<Variation> = &[
    (14, Mutator::change_variable),
    (9, Mutator::change_constant),
    (16, Mutator::change_predicate),
    (8, Mutator::change_opcode),
    (3, Mutator::swap_operands),
    (4, Mutator::change_flag),
    (12, Mutator::change_mask),
];

/// The operands that may be any value of their type.
pub(in crate::program) fn free_operands(inst: Inst) -> Vec<u32> {
    let count = inst.operand_count() - u32::from(inst.is_call_site());
    let is_free =
        |index: &u32| is_data(inst.operand(*index).ty()) && inst.takes_any_operand_at(*index);
    (0..count).filter(is_free).collect()
}

/// Whether its integers are offsets or lengths, of which most are out of bounds.
pub(super) fn measures_memory(inst: Inst) -> bool {
    let takes_a_length =
        |name: String| name.starts_with("llvm.mem") || TAKES_A_LENGTH.contains(&&*name);
    inst.opcode() == Opcode::LLVMGetElementPtr
        || inst.callee().map(Val::name).is_some_and(takes_a_length)
}

impl Mutator {
    pub(super) fn vary(&mut self, inst: Inst) -> Inst {
        for _ in 0..6 {
            if let Some(varied) = self.weighted(VARIATIONS)(self, inst) {
                return varied;
            }
        }
        inst
    }

    fn operand_where(&mut self, inst: Inst, fits: fn(Val) -> bool) -> Option<(u32, Val)> {
        let mut indices = free_operands(inst);
        indices.retain(|index| fits(inst.operand(*index)));
        self.pick_any(&indices).map(|index| (index, inst.operand(index)))
    }

    fn change_variable(&mut self, inst: Inst) -> Option<Inst> {
        let (index, old) = match self.percent(12) {
            true => self.operand_where(inst, |_| true)?,
            false => self.operand_where(inst, |it| !it.is_constant() || it.is_global())?,
        };
        let new = match self.random.below(10) {
            _ if old.ty().is_ptr() => self.other_pointer(old)?,
            _ if measures_memory(inst) || is_lane_index(inst, index) => return None,
            0 => self.constant_for(*inst, old.ty(), role_of(inst, index)),
            1..4 if self.operand_depth < 3 && computation(old).is_some() => {
                self.operand_depth += 1;
                let sibling = self.sibling(old);
                self.operand_depth -= 1;
                sibling?
            }
            4 => self.relative(old, &|it| it.ty() == old.ty() && !it.is_constant())?,
            _ => self.variable_besides(old),
        };
        // Nearly all that has one operand twice folds away.
        if inst.operands().any(|operand| operand == new) && self.percent(85) {
            return None;
        }
        inst.set_operand(index, new);
        Some(inst)
    }

    pub(super) fn change_constant(&mut self, inst: Inst) -> Option<Inst> {
        let (index, old) =
            self.operand_where(inst, |it| it.is_constant() && it.ty().lane_bits() > 0)?;
        let new = match measures_memory(inst) {
            true if self.percent(15) => old.ty().const_integer(old.uniform_int()? / 2),
            true => old.ty().const_integer((old.uniform_int()? + self.pick(&[-1, 1, 2])).abs()),
            false if is_lane_index(inst, index) => self.lane_index(inst.operand(0)),
            false => self.constant(old.ty(), role_of(inst, index), Some(old)),
        };
        inst.set_operand(index, new);
        (new != old).then_some(inst)
    }

    fn change_predicate(&mut self, inst: Inst) -> Option<Inst> {
        if !matches!(inst.opcode(), Opcode::LLVMICmp | Opcode::LLVMFCmp) {
            return None;
        }
        let ty = inst.operand(0).ty();
        let predicate = match self.pick_any(lookalikes_of(inst.tested_predicate())) {
            Some(lookalike) if self.percent(60) => lookalike,
            _ => self.predicate_for(ty),
        };
        let is_new = predicate != inst.tested_predicate() && !ty.lane_type().is_ptr();
        is_new.then(|| inst.test_predicate(predicate)).map(|()| inst)
    }

    fn change_opcode(&mut self, inst: Inst) -> Option<Inst> {
        use Opcode::*;
        let ty = inst.ty();
        let cast = |opcode| *inst.operand(0).new_cast(opcode, ty);
        let new = match inst.opcode() {
            LLVMZExt => cast(LLVMSExt),
            LLVMSExt => cast(LLVMZExt),
            LLVMSIToFP => cast(LLVMUIToFP),
            LLVMUIToFP => cast(LLVMSIToFP),
            LLVMFPToSI => cast(LLVMFPToUI),
            LLVMFPToUI => cast(LLVMFPToSI),
            _ => self.other_operator(inst)?,
        };
        let new = new.as_inst()?;
        if new.block().is_none() {
            self.put(new);
        }
        self.site.forget(new);
        inst.carried_flags().for_each(|flag| _ = new.with_flags(flag));
        self.replace(inst, *new);
        Some(new)
    }

    /// Another operator or intrinsic, on the two operands of this one.
    fn other_operator(&mut self, inst: Inst) -> Option<Val> {
        let (ty, count) = (inst.ty(), inst.operand_count() - u32::from(inst.is_call_site()));
        computation(*inst).filter(|_| count == 2 && ty.lane_bits() > 0)?;
        let (left, right) = (inst.operand(0), inst.operand(1));
        if left.ty() != ty || right.ty() != ty {
            return None;
        }
        let is_int = ty.lane_type().is_int();
        if self.percent(if inst.is_call_site() { 85 } else { 5 }) {
            let names: &[&str] = match is_int {
                true if self.percent(75) => &EXTREMES,
                true => &SATURATING,
                false => &FLOAT_PAIRS,
            };
            let name = self.pick(names);
            return self.intrinsic(name, &[ty], &[left, right]);
        }
        let opcode = match self.pick_any(kin_of(inst.opcode())) {
            Some(kin) if self.percent(60) => kin,
            _ => self.weighted(if is_int { INT_OPERATORS } else { FLOAT_OPERATORS }),
        };
        // What suits one role is out of range in another.
        let role = Role::right_of(opcode);
        let fits = !role.is_restricted() || role == Role::right_of(inst.opcode());
        (fits && opcode != inst.opcode()).then(|| *left.new_binary(opcode, right))
    }

    fn swap_operands(&mut self, inst: Inst) -> Option<Inst> {
        let indices = free_operands(inst);
        let (first, second) = (self.pick_any(&indices)?, self.pick(&indices));
        let (left, right) = (inst.operand(first), inst.operand(second));
        if left == right || left.ty() != right.ty() || inst.opcode() == Opcode::LLVMStore {
            return None;
        }
        inst.set_operand(first, right);
        inst.set_operand(second, left);
        Some(inst)
    }

    pub(super) fn change_flag(&mut self, inst: Inst) -> Option<Inst> {
        let mut flags = Flags::EACH.to_vec();
        flags.retain(|flag| inst.takes_flags(*flag));
        inst.toggle_flag(self.pick_any(&flags)?);
        Some(inst)
    }

    /// Erases an instruction that is no terminator. The site moves on if it stood there.
    pub(super) fn replace(&mut self, old: Inst, new: Val) {
        if !old.ty().is_void() {
            old.replace_uses_with(new);
        }
        if self.site.next == Some(old) {
            self.site.next = old.next();
        }
        self.site.forget(old);
        old.erase();
    }
}

pub(super) fn is_lane_index(inst: Inst, index: u32) -> bool {
    matches!(
        (inst.opcode(), index),
        (Opcode::LLVMExtractElement, 1) | (Opcode::LLVMInsertElement, 2)
    )
}

pub(super) fn role_of(inst: Inst, index: u32) -> Role {
    if index == 1 { Role::right_of(inst.opcode()) } else { Role::Any }
}
