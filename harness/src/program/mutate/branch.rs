//! Branches and switches whose arms meet again.

use super::Mutator;
use super::constant::Role;
use super::object::Place;
use super::operand::{computation, relatives};
use super::site::Site;
use super::style::Jumps;
use crate::llvm::{Block, Inst, Opcode, Ty, Val};

impl Mutator {
    pub(super) fn branch(&mut self) {
        let mut condition = self.condition();
        if self.percent(15) {
            let combine = self.pick(&[Mutator::bitwise, Mutator::short_circuit, Mutator::not]);
            condition = combine(self, condition);
        }
        let condition = self.perhaps_frozen(condition);
        self.branch_on(condition);
    }

    fn branch_on(&mut self, condition: Val) {
        let (head, join) = self.split();
        let mut targets = [self.new_block_before(join), join];
        if self.percent(55) {
            targets[1] = self.new_block_before(join);
        }
        targets.rotate_left(self.random.below(2));
        let (mut first, side) = (targets, self.random.below(2));
        if self.percent(15) {
            // New code may go into the entry block, which must then have an end.
            let jump = self.end_with(head, join.new_br());
            first[side] = self.second_test(condition, targets);
            jump.erase();
        }
        let end = match self.style.jumps == Jumps::Assembly && self.percent(60) {
            true => first[0].new_asm_goto(first[1]),
            false => self.two_way(head, condition, first),
        };
        self.end_with(head, end);
        self.fill_arms(condition, head, &targets, join);
    }

    /// A block with the right side of an `&&` or an `||`.
    fn second_test(&mut self, first: Val, targets: [Block; 2]) -> Block {
        let block = self.new_block_before(targets[0]);
        let jump = self.end_with(block, targets[0].new_br());
        let condition = self.inside(jump, |this| {
            let related = if this.percent(60) { this.related_test(first) } else { None };
            related.filter(|test| test.ty().is_int()).unwrap_or_else(|| this.condition())
        });
        let end = self.two_way(block, condition, targets);
        jump.erase();
        self.end_with(block, end);
        block
    }

    pub(super) fn switch(&mut self) {
        let selector = self.available(&|it| it.ty().is_int() && it.ty().bit_width() > 2);
        let Some(mut selector) = selector else { return self.branch() };
        match self.random.below(6) {
            0 => selector = self.by_number(selector, Opcode::LLVMAnd, 3),
            1 => selector = self.rework(selector),
            _ => {}
        }
        self.switch_on(selector);
    }

    pub(super) fn switch_on(&mut self, selector: Val) {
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
        let run = self.weighted(&[(5, 1), (3, 2), (1, 3)]);
        for index in 0..(targets.len() * run + self.between(0, 3)).saturating_sub(1) {
            let (case, target) = (ty.const_integer(number), targets[index / run % targets.len()]);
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
            let phi = self.merge(join, &outcomes, skipped);
            if self.percent(50) {
                self.link(phi);
            }
        }
        if self.percent(25) {
            self.merge_more(head, join, &outcomes);
        }
    }

    /// A phi of what each arm gives at its end. An edge that skips the arms brings `skipped`.
    fn merge(&mut self, join: Block, outcomes: &[(Inst, Val)], skipped: Val) -> Val {
        let phi = self.new_phi(join, skipped.ty());
        let mut edges: Vec<(Block, Val)> = Vec::new();
        for from in join.incoming_edges() {
            let arm = outcomes.iter().find(|(end, _)| end.block() == Some(from));
            let value = match arm {
                Some(_) if self.percent(3) => {
                    self.pick(&[skipped.ty().undef(), skipped.ty().poison()])
                }
                _ => arm.map_or(skipped, |(_, outcome)| *outcome),
            };
            edges.insert(self.random.below(edges.len() + 1), (from, value));
        }
        edges.into_iter().for_each(|(from, value)| phi.add_phi_edge(value, from));
        *phi
    }

    /// A phi of addresses that is accessed, or one of answers that decides the next branch.
    fn merge_more(&mut self, head: Block, join: Block, arms: &[(Inst, Val)]) {
        let (ty, merges_addresses) = (self.memory_type(), self.percent(35));
        let choose = |this: &mut Mutator| match this.random.below(3) {
            _ if merges_addresses => this.object(ty, 1),
            0 => this.condition(),
            answer => this.ctx.int_type(1).const_integer(answer as i128),
        };
        let known = (self.site.results.clone(), self.site.accesses.clone());
        // What was made after the join is not available in the arms.
        self.site = Site {
            counters: std::mem::take(&mut self.site.counters),
            next: self.site.next,
            ..Site::at(head.terminator().expect("the branch was made"))
        };
        let skipped = self.inside(head.terminator().expect("the branch was made"), choose);
        let outcomes: Vec<_> =
            arms.iter().map(|(end, _)| (*end, self.inside(*end, choose))).collect();
        (self.site.results, self.site.accesses) = known;
        if outcomes.iter().any(|(_, outcome)| outcome.ty() != skipped.ty()) {
            return;
        }
        let merged = self.merge(join, &outcomes, skipped);
        let place = Place { address: merged, ty, alignment: 1 };
        match merges_addresses {
            true if self.percent(60) => _ = self.load_from(place),
            true => self.store_at(place),
            false if self.statement_depth < 3 => self.branch_on(merged),
            false => {}
        }
    }

    /// `model` is the code of an earlier arm, which this one may resemble.
    fn arm_code(&mut self, tested: Val, base: Val, model: &mut Vec<Inst>) -> Val {
        let start = self.site.block();
        // What the branch tested is known here, so the arm should use it.
        self.site.results.extend(relatives(tested).iter().filter(|it| !it.is_constant()).take(2));
        self.site.results.push(base);
        if self.percent(30)
            && let Some(test) = self.related_test(tested).filter(|test| test.ty().is_int())
        {
            match self.random.below(5) {
                0 | 1 if self.statement_depth < 4 => self.branch_on(test),
                2 => _ = self.link(test),
                _ => {}
            }
            return self.outcome(base.ty());
        }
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
        if self.site.funclet.is_some() {
            return false;
        }
        let ty = self.site.function().signature().return_type();
        let new_end = match self.percent(30) {
            true => {
                let last = self.pick::<fn(&mut Mutator)>(&[Mutator::call, Mutator::fail, |_| {}]);
                self.inside(end, last);
                self.ctx.new_unreachable()
            }
            false if ty.is_void() => self.ctx.new_ret(None),
            false => {
                let result = self.inside(end, |this| this.convert(outcome, ty));
                self.ctx.new_ret(Some(result))
            }
        };
        let block = end.block().expect("the jump is in a block");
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
