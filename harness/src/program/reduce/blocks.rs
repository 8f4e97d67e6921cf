//! Steps on control flow.

use rustc_hash::FxHashSet;

use super::selection::Selection;
use crate::llvm::analysis::Tree;
use crate::llvm::eh::LandingPad;
use crate::llvm::{Block, Func, Inst, Mod, Opcode};
use crate::program::mutate::{funclet_of, is_site, restore_dominance};
use crate::program::signature::{put_in_place_of, zero_return};

fn blocks(module: Mod) -> impl Iterator<Item = Block> {
    module.functions().flat_map(Func::blocks)
}

fn terminators(module: Mod) -> impl Iterator<Item = Inst> {
    blocks(module).filter_map(Block::terminator)
}

fn is_entry(block: Block) -> bool {
    block.previous().is_none()
}

fn has_unreachable_blocks(function: Func) -> bool {
    !function.is_declaration() && {
        let tree = function.dom_tree();
        !function.blocks().all(|block| Tree::Forward(*tree).contains(block))
    }
}

/// Makes each cut, and removes the blocks that this strands. A function that has unreachable
/// blocks already keeps them all, as the failure needs one.
fn cut_edges<T>(cuts: Vec<T>, end_of: fn(&T) -> Inst, cut: impl Fn(T)) -> Option<()> {
    let functions: FxHashSet<Func> = cuts.iter().filter_map(|it| end_of(it).function()).collect();
    let tidy: Vec<Func> = functions.into_iter().filter(|it| !has_unreachable_blocks(*it)).collect();
    cuts.into_iter().for_each(cut);
    tidy.into_iter().for_each(Func::erase_unreachable_blocks);
    Some(())
}

/// Gives a block a terminator that has none of its edges, or only the one with the number `kept`.
pub(super) fn replace_terminator(end: Inst, new: Inst, kept: Option<u32>) {
    let block = end.block().expect("the terminator is in a block");
    let lost = (0..end.successor_count()).filter(|index| Some(*index) != kept);
    lost.for_each(|index| end.successor(index).forget_edge_from(block));
    put_in_place_of(end, new);
}

pub(super) fn remove_unreachable(module: Mod, selection: &mut Selection) -> Option<()> {
    let functions = module.functions().filter(|function| has_unreachable_blocks(*function));
    selection.of(functions)?.into_iter().for_each(Func::erase_unreachable_blocks);
    Some(())
}

pub(super) fn remove_unentered(module: Mod, selection: &mut Selection) -> Option<()> {
    let is_unentered =
        |block: &Block| !is_entry(*block) && block.predecessors().all(|it| it == *block);
    selection
        .of(blocks(module).filter(is_unentered))?
        .into_iter()
        .for_each(Block::erase_with_contents);
    Some(())
}

pub(super) fn return_early(module: Mod, selection: &mut Selection) -> Option<()> {
    use Opcode::*;
    // A return would leave a funclet with no exit of its own.
    let may_return = |end: &Inst| {
        matches!(
            end.opcode(),
            LLVMBr | LLVMSwitch | LLVMIndirectBr | LLVMInvoke | LLVMCallBr | LLVMResume
        )
    };
    cut_edges(
        selection.of(terminators(module).filter(may_return))?,
        |end| *end,
        |end| {
            let function = end.function().expect("the terminator is in a function");
            let is_in_funclet = end.block().and_then(funclet_of).is_some();
            let new = if is_in_funclet {
                module.context().new_unreachable()
            } else {
                zero_return(function)
            };
            replace_terminator(end, new, None);
        },
    )
}

/// Jumps from the entry to the code of a later block, which may be a handler's.
pub(super) fn start_later(module: Mod, selection: &mut Selection) -> Option<()> {
    let is_later = |block: &Block| !is_entry(*block) && funclet_of(*block).is_none();
    // A function has one start, so of a run only the first is tried.
    let block = selection.of(blocks(module).filter(is_later))?.pop()?;
    let function = block.parent()?;
    let size = function.instruction_count();
    let start = block.instructions().find(|inst| is_site(*inst))?.start_new_block();
    replace_terminator(function.entry()?.terminator()?, start.new_br(), None);
    restore_dominance(function);
    function.erase_unreachable_blocks();
    (function.instruction_count() < size).then_some(())
}

pub(super) fn take_first_edge(module: Mod, selection: &mut Selection) -> Option<()> {
    take_edge(module, selection, |_| 0)
}

pub(super) fn take_last_edge(module: Mod, selection: &mut Selection) -> Option<()> {
    take_edge(module, selection, |end| end.successor_count() - 1)
}

fn take_edge(module: Mod, selection: &mut Selection, edge: fn(Inst) -> u32) -> Option<()> {
    use Opcode::*;
    let is_choice = |end: &Inst| match end.opcode() {
        LLVMBr => end.has_condition(),
        LLVMSwitch | LLVMIndirectBr | LLVMCallBr => end.successor_count() > 0,
        _ => false,
    };
    cut_edges(
        selection.of(terminators(module).filter(is_choice))?,
        |end| *end,
        |end| {
            replace_terminator(end, end.successor(edge(end)).new_br(), Some(edge(end)));
        },
    )
}

pub(super) fn remove_unwind_edges(module: Mod, selection: &mut Selection) -> Option<()> {
    use Opcode::*;
    let unwinds = |end: &Inst| {
        matches!(end.opcode(), LLVMInvoke | LLVMCleanupRet | LLVMCatchSwitch)
            && end.unwind_destination().is_some()
    };
    cut_edges(
        selection.of(terminators(module).filter(unwinds))?,
        |end| *end,
        |end| {
            end.block().into_iter().for_each(Block::remove_unwind_edge);
        },
    )
}

pub(super) fn remove_cases(module: Mod, selection: &mut Selection) -> Option<()> {
    let switches = terminators(module).filter(|end| end.opcode() == Opcode::LLVMSwitch);
    let cases = switches.flat_map(|end| (1..end.successor_count()).map(move |index| (end, index)));
    cut_edges(
        selection.of(cases)?,
        |case| case.0,
        |(switch, index)| {
            switch
                .block()
                .into_iter()
                .for_each(|block| switch.successor(index).forget_edge_from(block));
            switch.remove_case(index);
        },
    )
}

pub(super) fn remove_handlers(module: Mod, selection: &mut Selection) -> Option<()> {
    // Its first successor is where it unwinds to, if it names that.
    let first = |switch: Inst| u32::from(switch.unwind_destination().is_some());
    let switches = terminators(module).filter(|end| end.opcode() == Opcode::LLVMCatchSwitch);
    let handlers =
        switches.flat_map(|end| (first(end)..end.successor_count()).map(move |index| (end, index)));
    cut_edges(
        selection.of(handlers)?,
        |handler| handler.0,
        |(switch, index)| {
            if switch.successor_count() - first(switch) > 1 {
                switch
                    .block()
                    .into_iter()
                    .for_each(|block| switch.successor(index).forget_edge_from(block));
                switch.remove_handler(index - first(switch));
            }
        },
    )
}

pub(super) fn merge(module: Mod, selection: &mut Selection) -> Option<()> {
    let follows_one = |block: &Block| {
        let predecessors: Vec<Block> = block.predecessors().take(2).collect();
        matches!(predecessors[..], [only] if only.successors().eq([*block]))
    };
    // From the first on, so that no instruction moves twice.
    selection
        .of(blocks(module).filter(follows_one))?
        .into_iter()
        .rev()
        .for_each(Block::merge_into_predecessor);
    Some(())
}

pub(super) fn bypass(module: Mod, selection: &mut Selection) -> Option<()> {
    let only_jumps = |block: &Block| {
        let jump = block.after_phis();
        !is_entry(*block) && jump.opcode() == Opcode::LLVMBr && !jump.has_condition()
    };
    selection.of(blocks(module).filter(only_jumps))?.into_iter().for_each(Block::bypass);
    Some(())
}

pub(super) fn simplify_landing_pads(module: Mod, selection: &mut Selection) -> Option<()> {
    let pads =
        blocks(module).map(Block::after_phis).filter(|it| it.opcode() == Opcode::LLVMLandingPad);
    for pad in selection.of(pads.filter(|pad| LandingPad::of(*pad).clauses().next().is_some()))? {
        let cleanup = pad.ty().new_landing_pad();
        cleanup.set_pad_cleanup(true);
        put_in_place_of(pad, cleanup);
    }
    Some(())
}

pub(super) fn remove_personalities(module: Mod, selection: &mut Selection) -> Option<()> {
    let has_no_use_for_it = |function: &Func| {
        function.personality_used().is_some()
            && !function.instructions().any(Inst::is_exception_pad)
    };
    selection
        .of(module.functions().filter(has_no_use_for_it))?
        .into_iter()
        .for_each(Func::remove_personality);
    Some(())
}
