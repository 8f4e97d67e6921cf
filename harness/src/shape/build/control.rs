//! Branches and loops. Each loop counts its rounds, so each function ends.

use super::Builder;
use crate::emit::{Emitter, Loop, Predicate, Variable};
use crate::llvm::{Block, Opcode, Val};
use crate::shape::statement::Body;

const MOST_ROUNDS: u8 = 3;

impl Builder {
    pub(super) fn branch(
        &mut self,
        code: &mut Emitter,
        condition: [u8; 3],
        then: &Body,
        otherwise: &Body,
    ) {
        let condition = self.condition(code, condition);
        let branch = code.begin_if(condition, !otherwise.is_empty());
        self.body(code, then);
        if !otherwise.is_empty() {
            code.begin_else(branch);
            self.body(code, otherwise);
        }
        code.end_if(branch);
    }

    pub(super) fn switch(
        &mut self,
        code: &mut Emitter,
        operand: u8,
        extra_cases: u8,
        arms: &[Body],
    ) {
        let selector = self.masked(code, operand % 6, 7);
        // An empty arm goes straight to the end, whose phis then list one block several times.
        let mut end = arms.iter().any(Vec::is_empty).then(|| code.new_block("switch.end"));
        let target = |arm: &Body| {
            end.filter(|_| arm.is_empty()).unwrap_or_else(|| code.new_block("switch.arm"))
        };
        let targets: Vec<Block> = arms.iter().map(target).collect();
        let switch = code.push(selector.new_switch(targets[0]));
        for case in 1..arms.len() as u8 + extra_cases % 4 {
            switch.add_switch_case(self.constant(case), targets[usize::from(case) % arms.len()]);
        }
        for (arm, target) in arms.iter().zip(targets).filter(|(arm, _)| !arm.is_empty()) {
            code.enter(target);
            self.body(code, arm);
            if code.is_open() {
                let end = *end.get_or_insert_with(|| code.new_block("switch.end"));
                code.br(end);
            }
        }
        end.into_iter().for_each(|end| code.enter(end));
    }

    pub(super) fn counted_loop(&mut self, code: &mut Emitter, limit: u8, step: u8, body: &Body) {
        let limit =
            if limit < 6 { self.masked(code, limit, 3) } else { self.constant(1 + limit % 4) };
        let (this, counter) =
            code.begin_for("i", self.constant(0), limit, self.constant(1 + step % 3 / 2));
        self.loop_body(code, this, Some(counter), body);
    }

    pub(super) fn while_loop(&mut self, code: &mut Emitter, condition: [u8; 3], body: &Body) {
        let rounds = self.start_counting(code);
        let this = code.begin_loop();
        let (has_rounds, holds) = (self.count_round(code, rounds), self.condition(code, condition));
        let goes_on = code.push(has_rounds.new_binary(Opcode::LLVMAnd, holds));
        code.leave_unless(this, *goes_on);
        self.loop_body(code, this, None, body);
    }

    fn loop_body(&mut self, code: &mut Emitter, this: Loop, counter: Option<Val>, body: &Body) {
        self.loops.push((this, counter));
        self.body(code, body);
        self.loops.pop();
        code.end_loop(this);
    }

    pub(super) fn enclosing_loop(&self, skipped: u8) -> Option<Loop> {
        let index = usize::from(skipped).checked_rem(self.loops.len())?;
        Some(self.loops[self.loops.len() - 1 - index].0)
    }

    pub(super) fn self_loop(&mut self, code: &mut Emitter, variable: u8, operand: u8) {
        let rounds = self.start_counting(code);
        let spin = code.new_block("spin");
        code.br(spin);
        code.enter(spin);
        self.assign(code, variable, 0, [variable % 4, operand]);
        self.repeat_from(code, spin, rounds);
    }

    pub(super) fn irreducible_loop(
        &mut self,
        code: &mut Emitter,
        condition: [u8; 3],
        halves: &[Body],
    ) {
        let rounds = self.start_counting(code);
        let (first, second) = (code.new_block("half"), code.new_block("half"));
        let condition = self.condition(code, condition);
        code.push(condition.new_cond_br(first, second));
        code.enter(first);
        self.body(code, &halves[0]);
        if code.is_open() {
            code.br(second);
        }
        code.enter(second);
        self.body(code, &halves[1]);
        if code.is_open() {
            self.repeat_from(code, first, rounds);
        }
    }

    fn start_counting(&self, code: &mut Emitter) -> Variable {
        let rounds = code.variable(self.int, "round");
        code.set(rounds, self.constant(0));
        rounds
    }

    /// Whether another round is allowed.
    fn count_round(&self, code: &mut Emitter, rounds: Variable) -> Val {
        let before = code.get(rounds);
        let after = code.push(before.new_binary(Opcode::LLVMAdd, self.constant(1)));
        code.set(rounds, *after);
        *code.push(before.new_compare(Predicate::Ult, self.constant(MOST_ROUNDS)))
    }

    fn repeat_from(&self, code: &mut Emitter, start: Block, rounds: Variable) {
        let (again, done) = (self.count_round(code, rounds), code.new_block("done"));
        code.push(again.new_cond_br(start, done));
        code.enter(done);
    }

    pub(super) fn dead_code(&mut self, code: &mut Emitter, body: &Body) {
        let (dead, live) = (code.new_block("dead"), code.new_block("live"));
        code.br(live);
        code.enter(dead);
        self.body(code, body);
        if code.is_open() {
            code.br(live);
        }
        code.enter(live);
    }

    pub(super) fn unreachable(&mut self, code: &mut Emitter) {
        let never = code.push(self.arguments[1].new_compare(Predicate::Slt, self.constant(0)));
        let branch = code.begin_if(*never, false);
        code.unreachable();
        code.end_if(branch);
    }
}
