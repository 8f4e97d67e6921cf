//! Steps on instructions and their operands. None brings in `undef` or poison, which would give a
//! pass freedom that it did not have.

use super::selection::Selection;
use crate::llvm::{Func, Inst, Mod, Opcode, Val};
use crate::program::dead::{erase_with_operands, is_removable, is_used};
use crate::program::mutate::{free_operands, is_data};
use crate::program::signature::change_signature;

fn instructions(module: Mod) -> impl Iterator<Item = Inst> {
    module.functions().flat_map(Func::instructions)
}

/// Erases the instruction, with the markers of its lifetime, which can be of nothing else.
fn replace(inst: Inst, new: Val) {
    let markers: Vec<Inst> =
        inst.users().filter_map(Val::as_inst).filter(|it| it.marks_lifetime()).collect();
    markers.into_iter().for_each(Inst::erase);
    inst.replace_uses_with(new);
    inst.erase();
}

/// Those that have no users, with the computations that served only them.
pub(super) fn remove_unused(module: Mod, selection: &mut Selection) -> Option<()> {
    let unused = instructions(module).filter(|inst| is_removable(*inst) && !is_used(*inst));
    erase_with_operands(selection.of(unused)?, &[]);
    Some(())
}

fn results(module: Mod) -> impl Iterator<Item = Inst> {
    instructions(module)
        .filter(|inst| is_removable(*inst) && !inst.ty().is_void() && inst.ty().has_size())
}

pub(super) fn replace_by_parameter(module: Mod, selection: &mut Selection) -> Option<()> {
    let selected = selection.of(results(module).filter(|inst| is_used(*inst)))?;
    let groups: Vec<&[Inst]> =
        selected.chunk_by(|it, next| it.function() == next.function()).collect();
    // Changing a signature makes the calls anew, so the selected ones must be gone by then.
    let mut changes = Vec::new();
    for group in groups {
        let function = group[0].function()?;
        let mut stand_ins = Vec::new();
        for &inst in group {
            let stand_in = inst.ty().zero().new_freeze();
            replace(inst, *stand_in);
            stand_ins.push(stand_in);
        }
        changes.push((function, stand_ins));
    }
    for (function, mut stand_ins) in changes {
        stand_ins.extract_if(.., |it| !is_used(*it)).for_each(Inst::delete);
        let kept: Vec<u32> = (0..function.arguments().len() as u32).collect();
        let added: Vec<_> = stand_ins.iter().map(|stand_in| stand_in.ty()).collect();
        let function =
            change_signature(function, function.signature().return_type(), &kept, &added);
        for (stand_in, parameter) in stand_ins.into_iter().zip(&function.arguments()[kept.len()..])
        {
            stand_in.replace_uses_with(*parameter);
            stand_in.delete();
        }
    }
    Some(())
}

pub(super) fn replace_by_first_operand(module: Mod, selection: &mut Selection) -> Option<()> {
    replace_by(module, selection, |inst| like_operands(inst).next())
}

pub(super) fn replace_by_last_operand(module: Mod, selection: &mut Selection) -> Option<()> {
    replace_by(module, selection, |inst| like_operands(inst).skip(1).last())
}

pub(super) fn replace_by_zero(module: Mod, selection: &mut Selection) -> Option<()> {
    replace_by(module, selection, |inst| Some(inst.ty().zero()))
}

pub(super) fn replace_by_one(module: Mod, selection: &mut Selection) -> Option<()> {
    replace_by(module, selection, |inst| {
        inst.ty().lane_type().is_int().then(|| inst.ty().const_integer(1))
    })
}

/// Those that can stand for its result.
fn like_operands(inst: Inst) -> impl Iterator<Item = Val> {
    inst.operands()
        .filter(move |it| it.ty() == inst.ty() && *it != *inst && inst.callee() != Some(*it))
}

fn replace_by(module: Mod, selection: &mut Selection, new: fn(Inst) -> Option<Val>) -> Option<()> {
    let is_fit = |inst: &Inst| is_used(*inst) && is_data(inst.ty()) && new(*inst).is_some();
    for inst in selection.of(results(module).filter(is_fit))? {
        new(inst).into_iter().for_each(|new| replace(inst, new));
    }
    Some(())
}

fn operands(module: Mod, fits: fn(Val) -> bool) -> impl Iterator<Item = (Inst, u32)> {
    let each = move |inst: Inst| {
        free_operands(inst)
            .into_iter()
            .filter(move |index| fits(inst.operand(*index)))
            .map(move |index| (inst, index))
    };
    instructions(module).flat_map(each)
}

/// All the edges from one block bring a phi the same value.
fn set_operand(inst: Inst, index: u32, new: Val) {
    let old = inst.operand(index);
    let is_twin = |other: &u32| inst.opcode() == Opcode::LLVMPHI && inst.operand(*other) == old;
    (0..inst.operand_count())
        .filter(is_twin)
        .chain([index])
        .for_each(|index| inst.set_operand(index, new));
}

/// A pointer that is no global is left, as an access through null is undefined.
pub(super) fn make_operands_zero(module: Mod, selection: &mut Selection) -> Option<()> {
    let fits =
        |operand: Val| !operand.is_all_zeros() && !operand.ty().is_ptr() || operand.is_global();
    for (inst, index) in selection.of(operands(module, fits))? {
        set_operand(inst, index, inst.operand(index).ty().zero());
    }
    Some(())
}

pub(super) fn make_constants_one(module: Mod, selection: &mut Selection) -> Option<()> {
    let fits = |operand: Val| {
        let is_int = operand.is_constant() && operand.ty().lane_type().is_int();
        is_int && !operand.is_all_zeros() && operand != operand.ty().const_integer(1)
    };
    for (inst, index) in selection.of(operands(module, fits))? {
        set_operand(inst, index, inst.operand(index).ty().const_integer(1));
    }
    Some(())
}

pub(super) fn remove_flags(module: Mod, selection: &mut Selection) -> Option<()> {
    let flags =
        instructions(module).flat_map(|inst| inst.carried_flags().map(move |flag| (inst, flag)));
    selection.of(flags)?.into_iter().for_each(|(inst, flag)| inst.toggle_flag(flag));
    Some(())
}

pub(super) fn remove_metadata(module: Mod, selection: &mut Selection) -> Option<()> {
    let each = |inst: Inst| (0..inst.attachment_count()).map(move |index| (inst, index));
    let attachments = selection.of(instructions(module).flat_map(each))?;
    attachments.into_iter().for_each(|(inst, index)| inst.remove_attachment(index));
    Some(())
}

pub(super) fn remove_debug_records(module: Mod, selection: &mut Selection) -> Option<()> {
    let marked = selection.of(instructions(module).filter(|inst| inst.follows_debug_records()))?;
    marked.into_iter().for_each(Inst::remove_debug_records);
    Some(())
}
