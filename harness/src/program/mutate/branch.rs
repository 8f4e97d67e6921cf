//! Branches and switches whose arms meet again.

use super::Mutator;
use super::constant::Role;
use super::operand::{computation, relatives};
use super::style::Jumps;
use crate::llvm::{Block, Inst, Opcode, Ty, Val};

impl Mutator {
    pub(super) fn branch(&mut self) {
        let mut condition = self.condition();
        if self.percent(15) {
            let combine = self.pick(&[Mutator::bitwise, Mutator::short_circuit, Mutator::not]);
            condition = combine(self, condition);
        }
        let (head, join) = self.split();
        let mut targets = [self.new_block_before(join), join];
        if self.percent(55) {
            targets[1] = self.new_block_before(join);
        }
        targets.rotate_left(self.random.below(2));
        let end = match self.style.jumps == Jumps::Assembly && self.percent(60) {
            true => targets[0].new_asm_goto(targets[1]),
            false => self.two_way(head, condition, targets),
        };
        self.end_with(head, end);
        self.fill_arms(condition, head, &targets, join);
    }

    pub(super) fn switch(&mut self) {
        let selector = self.available(&|it| it.ty().is_int() && it.ty().bit_width() > 2);
        let Some(mut selector) = selector else { return self.branch() };
        match self.random.below(6) {
            0 => selector = self.by_number(selector, Opcode::LLVMAnd, 3),
            1 => selector = self.rework(selector),
            _ => {}
        }
        let (ty, (head, join)) = (selector.ty(), self.split());
        let mut targets: Vec<Block> =
            (0..self.between(1, 4)).map(|_| self.new_block_before(join)).collect();
        if self.percent(50) {
            targets.push(join);
        }
        let default = self.pick(&targets);
        let switch = self.end_with(head, selector.new_switch(default));
        let mut number =
            if self.percent(60) { 0 } else { self.number(ty.bit_width(), Role::Any, None) };
        let mut cases = Vec::new();
        for index in 0..targets.len() + self.between(0, 2) {
            let (case, target) = (ty.const_integer(number), targets[index % targets.len()]);
            if !cases.contains(&case) && (target != default || self.percent(30)) {
                switch.add_switch_case(case, target);
                cases.push(case);
            }
            number = number.wrapping_add(self.weighted(&[(8, 1), (1, 2), (1, 17)]));
        }
        self.fill_arms(selector, head, &targets, join);
    }

    /// The terminator of a two-way branch, whose own operands are added to `block`.
    pub(super) fn two_way(&mut self, block: Block, condition: Val, [yes, no]: [Block; 2]) -> Inst {
        if self.style.jumps != Jumps::Indirect || !self.percent(70) {
            return condition.new_cond_br(yes, no);
        }
        let function = block.parent().expect("the block is in a function");
        let address = condition.new_select(function.address_of(yes), function.address_of(no));
        address.insert(block, block.terminator());
        let jump = address.new_indirect_br();
        [yes, no].into_iter().for_each(|target| jump.add_destination(target));
        jump
    }

    /// Gives the empty ones among `targets` their code, and merges what they compute.
    fn fill_arms(&mut self, tested: Val, head: Block, targets: &[Block], join: Block) {
        let subject = self.relative(tested, &|it| !it.is_constant() && it.ty().lane_bits() > 1);
        let subject = subject.filter(|_| self.percent(60));
        let ends: Vec<Inst> = (targets.iter().filter(|target| **target != join))
            .map(|arm| self.end_with(*arm, join.new_br()))
            .collect();
        let in_head = head.terminator().expect("the branch was made");
        let base = self.above(in_head, |this| subject.unwrap_or_else(|| this.source()));
        let (mut outcomes, mut model) = (Vec::new(), Vec::new());
        let are_constants = self.percent(20);
        for end in ends {
            let outcome = self.inside(end, |this| match are_constants {
                true => this.constant_for(tested, base.ty(), Role::Any),
                false => this.arm_code(tested, base, &mut model),
            });
            outcomes.push((end, outcome));
        }
        if outcomes.len() + usize::from(targets.contains(&join)) > 1 && self.percent(14) {
            let (end, outcome) = outcomes.swap_remove(self.random.below(outcomes.len()));
            if !self.leave_early(end, outcome) {
                outcomes.push((end, outcome));
            }
        }
        if self.percent(85) {
            let skipped = match self.percent(35) {
                true => self.constant_for(tested, base.ty(), Role::Any),
                false => base,
            };
            let phi = self.new_phi(join, base.ty());
            for from in join.incoming_edges() {
                let arm = outcomes.iter().find(|(end, _)| end.block() == Some(from));
                phi.add_phi_edge(arm.map_or(skipped, |(_, outcome)| *outcome), from);
            }
            if self.percent(50) {
                self.link(*phi);
            }
        }
    }

    /// `model` is the code of an earlier arm, which this one may resemble.
    fn arm_code(&mut self, tested: Val, base: Val, model: &mut Vec<Inst>) -> Val {
        let start = self.site.block();
        // What the branch tested is known here, so the arm should use it.
        self.site.results.extend(relatives(tested).iter().filter(|it| !it.is_constant()).take(2));
        self.site.results.push(base);
        match self.random.below(10) {
            0..4 if !model.is_empty() => self.copy_run(model, true),
            0..3 => _ = self.chain(base),
            3 => _ = self.rework(base),
            4 if computation(tested).is_some() => _ = self.sibling(tested),
            5 => return self.partner(base, Role::Any),
            _ => self.few_statements(),
        }
        let outcome = self.outcome(base.ty());
        *model = start.instructions().filter(|inst| !inst.is_terminator()).collect();
        outcome
    }

    /// The last result as this type, or else an earlier one.
    pub(super) fn outcome(&mut self, ty: Ty) -> Val {
        match self.site.results.last().copied() {
            Some(last) if last.users().next().is_none() && !last.ty().is_ptr() => {
                self.convert(last, ty)
            }
            _ => self.variable(ty),
        }
    }

    /// Replaces the jump at the end of an arm by a return or by `unreachable`.
    fn leave_early(&mut self, end: Inst, outcome: Val) -> bool {
        let Some(block) = end.block().filter(|_| self.site.funclet.is_none()) else { return false };
        let ty = self.site.function().signature().return_type();
        let new_end = match self.percent(15) {
            true => self.ctx.new_unreachable(),
            false if ty.is_void() => self.ctx.new_ret(None),
            false => {
                let result = self.inside(end, |this| this.convert(outcome, ty));
                self.ctx.new_ret(Some(result))
            }
        };
        end.erase();
        self.end_with(block, new_end);
        true
    }

    /// Cuts the block at the site. The first half is left with no terminator.
    pub(super) fn split(&mut self) -> (Block, Block) {
        let head = self.site.block();
        let tail = self.site.before().start_new_block();
        head.terminator().expect("the halves are joined by a jump").erase();
        (head, tail)
    }

    pub(super) fn new_block_before(&mut self, next: Block) -> Block {
        let block = self.site.function().append_block("");
        block.move_before(next);
        block
    }

    pub(super) fn end_with(&mut self, block: Block, terminator: Inst) -> Inst {
        terminator.insert(block, None);
        if let Some(location) = self.site.location {
            terminator.set_source_location(location);
        }
        terminator
    }

    /// A phi with no edges yet, in a block that dominates the site.
    pub(super) fn new_phi(&mut self, block: Block, ty: Ty) -> Inst {
        let phi = ty.new_phi();
        phi.insert(block, block.first());
        self.site.note(phi);
        phi
    }
}
