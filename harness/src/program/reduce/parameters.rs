//! Steps on what functions take and return.

use super::blocks::replace_terminator;
use super::selection::Selection;
use crate::llvm::{Func, Inst, Mod, Opcode};
use crate::program::mutate::{funclet_of, is_data};
use crate::program::signature::change_signature;

fn all_positions(function: Func) -> Vec<u32> {
    (0..function.arguments().len() as u32).collect()
}

fn has_own_signature(function: &Func) -> bool {
    !function.name().starts_with("llvm.")
}

pub(super) fn remove_unused(module: Mod, selection: &mut Selection) -> Option<()> {
    let each = |function: Func| {
        let is_unused =
            move |position: &u32| function.parameter(*position).users().next().is_none();
        all_positions(function)
            .into_iter()
            .filter(is_unused)
            .map(move |position| (function, position))
    };
    let unused = selection.of(module.functions().filter(has_own_signature).flat_map(each))?;
    for group in unused.chunk_by(|it, next| it.0 == next.0) {
        let (function, mut kept) = (group[0].0, all_positions(group[0].0));
        group.iter().for_each(|(_, position)| _ = kept.remove(*position as usize));
        change_signature(function, function.signature().return_type(), &kept, &[]);
    }
    Some(())
}

pub(super) fn remove_results(module: Mod, selection: &mut Selection) -> Option<()> {
    let functions = module.functions().filter(has_own_signature);
    for function in selection.of(functions.filter(|it| !it.signature().return_type().is_void()))? {
        change_signature(function, module.context().void_type(), &all_positions(function), &[]);
    }
    Some(())
}

/// Returns a result as soon as it is there, in the place of all that follows it in its block.
pub(super) fn return_earlier_value(module: Mod, selection: &mut Selection) -> Option<()> {
    let is_followed = |inst: &Inst| {
        let is_last = inst.next().is_none_or(|next| next.opcode() == Opcode::LLVMRet);
        let is_number = is_data(inst.ty()) && !inst.ty().is_ptr();
        !is_last && is_number && inst.block().and_then(funclet_of).is_none()
    };
    let uncalled = module.functions().filter(|function| function.users().next().is_none());
    // A function has one result, so of a run only the first is tried.
    let value = selection.of(uncalled.flat_map(Func::instructions).filter(is_followed))?.pop()?;
    let (block, function) = (value.block()?, value.function()?);
    let function = change_signature(function, value.ty(), &all_positions(function), &[]);
    let end = block.terminator().filter(|end| !end.is_exception_pad())?;
    replace_terminator(end, module.context().new_ret(Some(*value)), None);
    let is_lost = |inst: &Inst| {
        *inst != value && inst.opcode() != Opcode::LLVMPHI && !inst.is_exception_pad()
    };
    while let Some(inst) = block.terminator()?.previous().filter(is_lost) {
        if !inst.ty().is_void() {
            inst.replace_uses_with(inst.ty().poison());
        }
        inst.erase();
    }
    function.erase_unreachable_blocks();
    Some(())
}
