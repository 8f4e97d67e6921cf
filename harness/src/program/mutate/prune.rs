//! Dropping code that has little to do with what a pass rewrote. What is left is quicker to check
//! and is defined on more inputs, and a change to it more often bears on the rewrite.

use rustc_hash::FxHashSet;

use super::Mutator;
use super::edge::restore_dominance;
use super::function::{OBSERVER, RESULT, ordinary_sites};
use super::site::{Site, is_site};
use crate::llvm::analysis::Tree;
use crate::llvm::{Block, Func, Inst, Opcode, Val};
use crate::program::dead::{erase_with_operands, is_used};

impl Mutator {
    /// The instructions of `kept` stay.
    pub(super) fn prune(&mut self, function: Func, kept: &[Inst]) {
        let old: Vec<Val> = self.module.globals();
        let used: Vec<Val> = old.into_iter().filter(|it| it.users().next().is_some()).collect();
        let chance = self.pick(&[0, 50, 90, 100]);
        self.drop_effects(function, kept, chance);
        let mut blocks: Vec<Block> = function.blocks().collect();
        blocks.retain(|_| self.percent(chance));
        let skipped = blocks.into_iter().filter(|it| self.skip_region(*it, kept).is_some()).count();
        let watched: Vec<_> = kept.iter().map(|inst| inst.watch()).collect();
        if skipped > 0 {
            function.erase_unreachable_blocks();
            restore_dominance(function);
        }
        let kept: Vec<Inst> = watched.iter().filter_map(|it| it.get()?.as_inst()).collect();
        let is_dead = |inst: &Inst| {
            !is_used(*inst)
                && !inst.has_side_effects()
                && !inst.is_terminator()
                && !inst.is_exception_pad()
        };
        let dead = function.instructions().filter(|inst| is_dead(inst) && !kept.contains(inst));
        erase_with_operands(dead.collect(), &kept);
        for global in used.into_iter().filter(|it| it.users().next().is_none() && *it != *function)
        {
            global.erase_global();
        }
    }

    /// Drops most observed results that owe nothing to `kept`, and by `chance` other effects.
    fn drop_effects(&mut self, function: Func, kept: &[Inst], chance: usize) {
        let (mut affected, mut pending) = (FxHashSet::default(), kept.to_vec());
        while let Some(inst) = pending.pop() {
            if affected.insert(inst) {
                pending.extend(inst.users().filter_map(Val::as_inst));
            }
        }
        let addresses: Vec<Val> = kept.iter().flat_map(|inst| inst.operands()).collect();
        let mut dropped = ordinary_sites(function);
        dropped.retain(|inst| {
            let is_effect = matches!(inst.opcode(), Opcode::LLVMStore | Opcode::LLVMCall)
                && !is_used(*inst)
                && inst.next().is_some_and(is_site);
            let shares_a_place =
                || inst.operands().any(|it| it.ty().is_ptr() && addresses.contains(&it));
            is_effect
                && !affected.contains(inst)
                && match is_observer(*inst) {
                    true => self.percent(chance.max(90)),
                    false => {
                        !prepares_a_slot(*inst)
                            && self.percent(if shares_a_place() { chance / 4 } else { chance })
                    }
                }
        });
        erase_with_operands(dropped, kept);
    }

    /// Makes a block jump to where its successors meet, unless one of `kept` is on the way.
    fn skip_region(&mut self, block: Block, kept: &[Inst]) -> Option<()> {
        let end = block.terminator().filter(|end| !end.is_call_site() && is_site(*end))?;
        if end.successor_count() < 2 || kept.contains(&end) {
            return None;
        }
        let join = Tree::Backward(*block.parent()?.post_dom_tree()).parent(block)?;
        let (mut region, mut pending) = (FxHashSet::default(), Vec::from_iter(block.successors()));
        while let Some(next) = pending.pop() {
            if next != join && region.insert(next) {
                pending.extend(next.successors());
            }
        }
        let is_needed = |inst: &Inst| {
            inst.block().is_some_and(|it| region.contains(&it) || it == join && !is_site(*inst))
        };
        if kept.iter().any(is_needed) {
            return None;
        }
        self.plain_target(block, &[join])?;
        self.site = Site::at(end);
        self.complete_phis(block, join);
        block.successors().for_each(|successor| successor.forget_edge_from(block));
        end.erase();
        self.end_with(block, join.new_br());
        Some(())
    }
}

fn is_observer(inst: Inst) -> bool {
    match inst.callee() {
        Some(callee) => callee.name().starts_with(OBSERVER),
        None => inst.operands().any(|it| it.is_global() && it.name().starts_with(RESULT)),
    }
}

/// Whether it gives a whole `alloca` its contents or its lifetime, in the entry block.
fn prepares_a_slot(inst: Inst) -> bool {
    let is_slot = |value: Val| value.as_inst().is_some_and(|it| it.opcode() == Opcode::LLVMAlloca);
    let is_early = inst.block().is_some_and(|block| block.previous().is_none());
    inst.marks_lifetime() || is_early && inst.operands().any(is_slot)
}
