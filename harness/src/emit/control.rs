//! `if` and loops.

use super::scope::{Exit, LabelId};
use super::{Emitter, Flags, Predicate};
use crate::llvm::{Block, Inst, Opcode, Val};

/// An `if` that is being built.
#[derive(Clone, Copy)]
pub(crate) struct If {
    otherwise: LabelId,
    end: LabelId,
}

/// A loop that is being built.
#[derive(Clone, Copy)]
pub(crate) struct Loop {
    pub header: Block,
    latch: LabelId,
    end: LabelId,
    counter: Option<Counter>,
}

#[derive(Clone, Copy)]
struct Counter {
    name: &'static str,
    phi: Inst,
    step: Val,
    within: Predicate,
    limit: Val,
}

impl Emitter {
    pub fn begin_if(&mut self, condition: Val, has_else: bool) -> If {
        let end = self.new_label("if.end");
        let otherwise = if has_else { self.new_label("if.else") } else { end };
        self.enter_if(condition, "if.then", otherwise);
        If { otherwise, end }
    }

    pub fn begin_else(&mut self, branch: If) {
        self.fall_to(branch.end);
        self.place(branch.otherwise);
    }

    pub fn end_if(&mut self, branch: If) {
        self.place(branch.end);
    }

    fn enter_if(&mut self, condition: Val, name: &str, otherwise: LabelId) -> Block {
        self.block();
        let (yes, no) = (self.new_block(name), self.block_at(otherwise));
        self.push(condition.new_cond_br(yes, no));
        self.enter(yes);
        yes
    }

    /// A loop that only a jump leaves.
    pub fn begin_loop(&mut self) -> Loop {
        let (latch, end) = (self.new_label("loop.header"), self.new_label("loop.end"));
        self.leave(Exit::To(latch));
        let header = self.block_at(latch);
        self.enter(header);
        Loop { header, latch, end, counter: None }
    }

    /// The test of a `while`, in no scope but those around the loop.
    pub fn leave_unless(&mut self, this: Loop, condition: Val) {
        self.enter_if(condition, "loop.body", this.end);
    }

    /// A guarded, rotated loop, and its signed counter, which falls if `step` is a negative constant.
    pub fn begin_for(
        &mut self,
        name: &'static str,
        start: Val,
        limit: Val,
        step: Val,
    ) -> (Loop, Val) {
        let within = if step.is_negative_int() { Predicate::Sgt } else { Predicate::Slt };
        let (latch, end) = (self.new_label("for.latch"), self.new_label("for.end"));
        let runs = self.push(start.new_compare(within, limit));
        runs.set_name_with_suffix(name, ".guard");
        let guard = self.block();
        let header = self.enter_if(*runs, "for.body", end);
        let phi = self.push(start.ty().new_phi());
        phi.set_name(name);
        phi.add_phi_edge(start, guard);
        let counter = Some(Counter { name, phi, step, within, limit });
        (Loop { header, latch, end, counter }, *phi)
    }

    pub fn break_loop(&mut self, this: Loop) {
        self.leave(Exit::To(this.end));
    }

    pub fn continue_loop(&mut self, this: Loop) {
        self.leave(Exit::To(this.latch));
    }

    pub fn end_loop(&mut self, this: Loop) {
        match this.counter {
            None => self.fall_to(this.latch),
            Some(counter) => {
                self.place(this.latch);
                if self.is_open() {
                    self.count(this, counter);
                }
            }
        }
        self.place(this.end);
    }

    fn count(&mut self, this: Loop, Counter { name, phi, step, within, limit }: Counter) {
        let next = self.push(phi.new_binary(Opcode::LLVMAdd, step).with_flags(Flags::NSW));
        next.set_name_with_suffix(name, ".next");
        phi.add_phi_edge(*next, self.block());
        let again = self.push(next.new_compare(within, limit));
        again.set_name_with_suffix(name, ".again");
        let end = self.block_at(this.end);
        self.push(again.new_cond_br(this.header, end));
    }
}
