//! Changes to the edges of a function.

use super::Mutator;
use super::site::{Site, exception_plumbing, funclet_of, is_site};
use crate::llvm::{Block, Func, Inst, Opcode};

impl Mutator {
    /// Makes a jump conditional, with a later block as its other target. That may be within a
    /// loop, which then is irreducible.
    pub(super) fn add_edge(&mut self, function: Func) -> Option<()> {
        let blocks: Vec<Block> = function.blocks().collect();
        let position = self.random.below(blocks.len());
        let from = blocks[position];
        let to = self.plain_target(from, &blocks[position + 1..])?;
        let end = from.terminator()?;
        let is_jump = end.opcode() == Opcode::LLVMBr && !end.has_condition();
        if !is_jump && end.opcode() != Opcode::LLVMSwitch {
            return None;
        }
        let outer = std::mem::replace(&mut self.site, Site::at(end));
        if is_jump {
            self.make_conditional(end, to);
        } else {
            self.add_case(end, to);
        }
        self.site = outer;
        Some(())
    }

    fn make_conditional(&mut self, jump: Inst, to: Block) {
        let (condition, from) = (self.condition(), self.site.block());
        self.complete_phis(from, to);
        let mut targets = [jump.successor(0), to];
        targets.rotate_left(self.random.below(2));
        let end = self.two_way(from, condition, targets);
        jump.erase();
        self.end_with(from, end);
    }

    fn add_case(&mut self, switch: Inst, to: Block) {
        let case = switch.operand(0).ty().const_integer(self.between(0, 9) as i128);
        if (1..switch.successor_count()).all(|successor| switch.case_leading_to(successor) != case)
        {
            self.complete_phis(self.site.block(), to);
            switch.add_switch_case(case, to);
        }
    }

    /// Changes where the terminator at the site leads, or how it is written.
    pub(super) fn change_edge(&mut self) -> Option<()> {
        let (end, from) = (self.site.before(), self.site.block());
        if !matches!(end.opcode(), Opcode::LLVMBr | Opcode::LLVMSwitch) {
            return None;
        }
        let count = end.successor_count() as usize;
        let (index, other) = (self.random.below(count) as u32, self.random.below(count) as u32);
        let old = end.successor(index);
        match self.random.below(5) {
            0 if index != other => {
                end.redirect(index, end.successor(other));
                end.redirect(other, old);
            }
            1 => old.split_edge_from(from),
            2 if end.opcode() == Opcode::LLVMBr && count == 2 => self.respell_branch(end),
            3 => {
                let later: Vec<Block> =
                    std::iter::successors(from.next(), |it| it.next()).collect();
                let to = self.plain_target(from, &later)?;
                self.complete_phis(from, to);
                old.forget_edge_from(from);
                end.redirect(index, to);
            }
            _ => return self.add_edge(self.site.function()),
        }
        Some(())
    }

    /// As a `switch`, or as the style has it.
    fn respell_branch(&mut self, branch: Inst) {
        let (from, condition) = (self.site.block(), branch.branch_condition());
        let [yes, no] = [0, 1].map(|index| branch.successor(index));
        let test = condition.as_inst().filter(|it| it.opcode() == Opcode::LLVMICmp);
        let end = match test {
            Some(test) if test.operand(1).is_constant_int() && self.percent(70) => {
                let switch = test.operand(0).new_switch(no);
                switch.add_switch_case(test.operand(1), yes);
                switch
            }
            _ => self.two_way(from, condition, [yes, no]),
        };
        branch.erase();
        self.end_with(from, end);
    }

    /// One of the blocks, if a jump may lead to it from `from`.
    pub(super) fn plain_target(&mut self, from: Block, blocks: &[Block]) -> Option<Block> {
        let to = self.pick_any(blocks)?;
        let plumbing = exception_plumbing(from.parent()?);
        let is_plain = |block: Block| block.instructions().all(|inst| !plumbing.contains(&inst));
        let fits = is_site(to.after_phis()) && is_plain(to) && funclet_of(to) == funclet_of(from);
        fits.then_some(to)
    }

    /// Gives the phis of `to` their value for one more edge from the end of `from`.
    pub(super) fn complete_phis(&mut self, from: Block, to: Block) {
        for phi in to.phi_nodes() {
            let (ty, edges) = (phi.inst().ty(), 0..phi.edge_count());
            let existing = edges.clone().find(|edge| phi.source(*edge) == from);
            // A constant may be where a loop starts to count, and any other start may be far off.
            let constant = edges.map(|edge| phi.value(edge)).find(|value| value.is_constant());
            let value = existing.map(|edge| phi.value(edge)).or(constant);
            let value = value.or_else(|| self.available(&|it| it.ty() == ty)).unwrap_or(ty.zero());
            phi.inst().add_phi_edge(value, from);
        }
    }
}

/// Removes the blocks that only jump, and joins those that follow each other.
pub(super) fn shorten_edges(function: Func) {
    for block in function.blocks().skip(1).collect::<Vec<_>>() {
        let is_jump = |inst: Inst| inst.opcode() == Opcode::LLVMBr && !inst.has_condition();
        if block.is_addressed() {
            continue;
        }
        match block.first() {
            Some(jump) if is_jump(jump) && jump.successor(0) != block => block.bypass(),
            _ if block.phi_nodes().next().is_none() => block.merge_into_predecessor(),
            _ => {}
        }
    }
}

/// Adds phis for each operand that is not defined on every path to its use. The others bring zero.
pub(in crate::program) fn restore_dominance(function: Func) {
    if function.entry() == function.last_block() {
        return;
    }
    let tree = function.dom_tree();
    for user in function.instructions().collect::<Vec<_>>() {
        for index in 0..user.operand_count() {
            if let Some(definition) = user.operand(index).as_inst()
                && !tree.covers_operand(user, index)
                && let Some(block) = definition.block()
            {
                let source =
                    if definition.is_terminator() { definition.successor(0) } else { block };
                user.route_operand(index, source, definition.ty().zero());
            }
        }
    }
}
