//! Loops that end after a few rounds, in each form that compilers write them.

use super::Mutator;
use super::constant::Role;
use super::range::Range;
use super::site::Counter;
use super::style::Edges;
use crate::llvm::emit::Flags;
use crate::llvm::{Block, Inst, Opcode, Val};

#[derive(Clone, Copy, PartialEq)]
enum Form {
    While,
    DoWhile,
    GuardedDoWhile,
}

/// A value that each round hands to the next.
struct Carried {
    initial: Val,
    phi: Inst,
    next: Val,
}

impl Mutator {
    pub(super) fn any_loop(&mut self) {
        let carried = self.weighted(&[(2, 0), (5, 1), (2, 2)]);
        let range = if self.percent(25) { self.free_range() } else { self.index_range(true) };
        // A loop that does little is one that passes can prove things about.
        let (is_quiet, form) = (self.percent(30), self.form_for(range, 30));
        if self.percent(25) {
            self.one_access();
        }
        self.count(range, form, carried, &mut |this| {
            if is_quiet {
                let value = if this.percent(50) { this.load() } else { this.source() };
                if this.percent(50) {
                    this.rework(value);
                }
                return;
            }
            // What a loop does to memory is most of what passes ask about it.
            if this.percent(35) {
                this.accesses();
            }
            for _ in 0..this.weighted(&[(2, 0), (4, 1), (1, 2)]) {
                this.statement();
            }
        });
    }

    /// One to three loops, with nothing but array accesses in the innermost.
    pub(super) fn array_loops(&mut self) {
        let room = 3usize.saturating_sub(self.site.counters.len()).max(1);
        let depth = self.weighted(&[(5, 1), (6, 2), (1, 3)]).min(room);
        self.nest(depth, depth == 1);
    }

    /// Sometimes twice over the same range.
    fn nest(&mut self, depth: usize, may_be_long: bool) {
        let (range, carried) = (self.index_range(may_be_long), self.percent(20).into());
        let form = self.form_for(range, 10);
        for _ in 0..self.weighted(&[(6, 1), (1, 2)]) {
            self.count(range, form, carried, &mut |this| match depth {
                1 => (0..this.weighted(&[(3, 1), (1, 2)])).for_each(|_| this.array_statement()),
                _ => this.nest(depth - 1, false),
            });
        }
    }

    fn array_statement(&mut self) {
        let ty = self.memory_type();
        let source = self.place_by_counters(ty);
        let is_loaded = self.percent(70);
        let mut value = match is_loaded {
            true => self.load_from(source),
            false if ty.is_ptr() || self.percent(50) => self.constant(ty, Role::Any, None),
            false => self.variable(ty),
        };
        if !value.is_constant() && self.percent(70) {
            value = self.rework(value);
        }
        let target =
            if !is_loaded || self.percent(50) { source } else { self.place_by_counters(ty) };
        self.store_to(target, value);
    }

    fn form_for(&mut self, range: Range, while_chance: usize) -> Form {
        let is_constant = range.limit.is_constant() && range.start.is_constant();
        match self.percent(while_chance) {
            true => Form::While,
            false if range.is_safe_untested && (is_constant || self.percent(60)) => Form::DoWhile,
            false => Form::GuardedDoWhile,
        }
    }

    fn count(
        &mut self,
        range: Range,
        form: Form,
        carried: usize,
        body: &mut dyn FnMut(&mut Mutator),
    ) {
        let mut initials = vec![range.start];
        for _ in 0..carried {
            let value = self.source();
            let is_constant = self.percent(50);
            initials.push(if is_constant {
                self.constant(value.ty(), Role::Any, None)
            } else {
                value
            });
        }
        let guard = (form == Form::GuardedDoWhile)
            .then(|| *self.put(range.start.new_compare(range.within, range.limit)));
        let (before, exit) = self.split();
        let header = self.new_block_before(exit);
        let (mut entrance, mut own_exit) = (header, exit);
        if guard.is_some() && self.style.edges == Edges::Split {
            (entrance, own_exit) = (self.new_block_before(header), self.new_block_before(exit));
            self.end_with(entrance, header.new_br());
            self.end_with(own_exit, exit.new_br());
        }
        self.end_with(
            before,
            guard.map_or_else(|| entrance.new_br(), |runs| runs.new_cond_br(entrance, exit)),
        );
        let back_edge = self.end_with(header, header.new_br());
        let values =
            self.inside(back_edge, |this| this.rounds(range, form, &initials, own_exit, body));
        let latch = values[0].next.as_inst().and_then(Inst::block);
        let last = |Carried { phi, next, .. }: &Carried, from| {
            if Some(from) == latch { *next } else { **phi }
        };
        let skipped = self.percent(70).into();
        for value in &values[skipped..] {
            let result = self.new_phi(own_exit, value.initial.ty());
            for from in own_exit.incoming_edges() {
                result.add_phi_edge(
                    if from == before { value.initial } else { last(value, from) },
                    from,
                );
            }
            if own_exit != exit {
                self.site.forget(result);
                let merged = self.new_phi(exit, value.initial.ty());
                merged.add_phi_edge(value.initial, before);
                merged.add_phi_edge(*result, own_exit);
            } else if self.style.edges != Edges::Split && result.operand_count() == 1 {
                self.site.results.push(result.operand(0));
                self.replace(result, result.operand(0));
            }
        }
    }

    /// Fills a loop of one empty block, in which the site is. The counter is the first value.
    fn rounds(
        &mut self,
        range: Range,
        form: Form,
        initials: &[Val],
        exit: Block,
        body: &mut dyn FnMut(&mut Mutator),
    ) -> Vec<Carried> {
        let header = self.site.block();
        let before = header.predecessors().find(|block| *block != header).expect("it is entered");
        let phis: Vec<Inst> = initials.iter().map(|it| self.new_phi(header, it.ty())).collect();
        let counter = *phis[0];
        if form == Form::While {
            match self.random.below(8) {
                0 | 1 => _ = self.load(),
                2 => self.new_chain(),
                _ => {}
            }
            let goes_on = self.goes_on(range, counter);
            self.leave_unless(goes_on, exit);
        }
        let outer_counters = self.site.counters.len();
        self.site.counters.extend(range.bound.map(|bound| Counter { value: counter, bound }));
        if self.percent(12) {
            let goes_on = self.condition();
            self.leave_unless(goes_on, exit);
        }
        body(self);
        let mut nexts: Vec<Val> = phis[1..].iter().map(|phi| self.accumulate(**phi)).collect();
        // The phis of a block all read their values at once.
        if let [_, first, second] = phis[..]
            && first.ty() == second.ty()
            && self.percent(30)
        {
            nexts = vec![*second, if self.percent(50) { *first } else { nexts[0] }];
        }
        self.site.counters.truncate(outer_counters);

        let flags = match range.bound {
            Some(_) if range.step > 0 => {
                self.pick(&[Flags::NONE, Flags::NSW, Flags::NSW | Flags::NUW])
            }
            _ => self.weighted(&[(3, Flags::NONE), (1, Flags::NSW)]),
        };
        let step = counter.ty().const_integer(range.step);
        nexts.insert(0, *self.put(counter.new_binary(Opcode::LLVMAdd, step).with_flags(flags)));
        let (back_edge, latch) = (self.site.before(), self.site.block());
        if form != Form::While {
            let goes_on = self.goes_on(range, nexts[0]);
            let end = self.two_way(latch, goes_on, [header, exit]);
            back_edge.erase();
            self.end_with(latch, end);
        }
        let carry = |((&initial, phi), next): ((&Val, Inst), Val)| {
            phi.add_phi_edge(initial, before);
            phi.add_phi_edge(next, latch);
            Carried { initial, phi, next }
        };
        initials.iter().zip(phis).zip(nexts).map(carry).collect()
    }

    /// The loop's test, sometimes with a second one that can only end it sooner.
    fn goes_on(&mut self, range: Range, counter: Val) -> Val {
        let counter = self.perhaps_frozen(counter);
        let test = *self.put(counter.new_compare(range.within, range.limit));
        if !self.percent(12) {
            return test;
        }
        let ty = counter.ty();
        let outer = self.site.counters.last().map(|outer| outer.value).filter(|it| it.ty() == ty);
        let other = match outer {
            Some(outer) if self.percent(40) => *self.put(counter.new_compare(range.within, outer)),
            _ if self.percent(70) => {
                let limit = self.partner(range.limit, Role::Any);
                *self.put(counter.new_compare(range.within, limit))
            }
            _ => self.condition(),
        };
        let is_bitwise = self.percent(70);
        *self.put(match is_bitwise {
            true => test.new_binary(Opcode::LLVMAnd, other),
            false => test.new_select(other, test.ty().zero()),
        })
    }

    fn leave_unless(&mut self, condition: Val, exit: Block) {
        let (head, rest) = self.split();
        self.end_with(head, condition.new_cond_br(rest, exit));
    }

    /// The value is the state of a machine, or takes another only in some rounds.
    fn next_state(&mut self, state: Val) -> Val {
        match state.ty().is_int() && state.ty().bit_width() > 2 && self.percent(50) {
            true => self.switch_on(state),
            false => _ = self.select_it(state),
        }
        self.outcome(state.ty())
    }

    /// What a round makes of a value that it was handed.
    fn accumulate(&mut self, value: Val) -> Val {
        use Opcode::*;
        let (ty, value) = (value.ty(), self.perhaps_frozen(value));
        match self.random.below(10) {
            _ if ty.lane_bits() == 0 => self.outcome(ty),
            0 | 1 => self.outcome(ty),
            2 if self.percent(60) => self.next_state(value),
            2..5 => self.rework(value),
            _ => {
                let opcode = match ty.lane_type().is_int() {
                    true => {
                        self.pick(&[LLVMAdd, LLVMAdd, LLVMAdd, LLVMSub, LLVMMul, LLVMXor, LLVMOr])
                    }
                    false => self.pick(&[LLVMFAdd, LLVMFAdd, LLVMFMul]),
                };
                let term = self.outcome(ty);
                self.binary(value, opcode, term)
            }
        }
    }
}
