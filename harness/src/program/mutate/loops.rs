//! Loops that end after a few rounds, in each form that compilers write them.

use super::Mutator;
use super::constant::Role;
use super::object::ROW;
use super::site::Counter;
use crate::llvm::emit::{Flags, Predicate};
use crate::llvm::{Block, Inst, Opcode, Ty, Val};

/// Enough rounds for a vectoriser to take an interest.
const LONG: u64 = 32;

/// A counter goes from `start` by `step`, while it is `within` its `limit`.
#[derive(Clone, Copy)]
struct Range {
    start: Val,
    step: i128,
    within: Predicate,
    limit: Val,
    /// The counter is at least zero and below this, if that is known.
    bound: Option<u64>,
    /// Whether the loop ends even if its first round is not tested.
    is_safe_untested: bool,
}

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
        self.count(range, carried, &mut |this| {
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

    fn nest(&mut self, depth: usize, may_be_long: bool) {
        let (range, carried) = (self.index_range(may_be_long), self.percent(20).into());
        self.count(range, carried, &mut |this| match depth {
            1 => (0..this.weighted(&[(3, 1), (1, 2)])).for_each(|_| this.array_statement()),
            _ => this.nest(depth - 1, false),
        });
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

    /// A range whose counter can index an array.
    fn index_range(&mut self, may_be_long: bool) -> Range {
        use Predicate::*;
        let outer = self.site.counters.last().copied().filter(|outer| outer.bound < ROW);
        let ty = match (outer, self.style.types[0]) {
            (Some(outer), _) => outer.value.ty(),
            (_, main) if main.is_int() && main.bit_width() >= 8 && self.percent(40) => main,
            _ => self.ctx.int_type(self.pick(&[32, 64, 64])),
        };
        let is_long = may_be_long && self.statement_depth == 0 && self.percent(15);
        let bound = if is_long { LONG } else { ROW - 1 };
        if self.percent(12) {
            let start = self.value_up_to(ty, bound - 1);
            let (within, limit) = self.pick(&[(Sgt, 0), (Sge, 0), (Sgt, -1), (Ne, 0), (Ugt, 0)]);
            let (limit, is_safe_untested) = (ty.const_integer(limit), matches!(within, Sgt | Sge));
            return Range { start, step: -1, within, limit, bound: Some(bound), is_safe_untested };
        }
        let triangle = outer.map(|outer| outer.value).filter(|_| self.percent(35));
        let step = self.weighted(&[(10, 1), (2, 2), (1, 3)]);
        let mut within = self.weighted(&[(5, Slt), (4, Ult), (3, Ne), (1, Sle), (1, Ule)]);
        let (start, limit) = match triangle {
            Some(outer) if self.percent(60) => (ty.zero(), outer),
            _ => {
                let most = if matches!(within, Sle | Ule) { bound - 1 } else { bound };
                let first = ty.const_integer(self.percent(20).into());
                (triangle.unwrap_or(first), self.value_up_to(ty, most))
            }
        };
        if within == Ne && (step != 1 || !start.is_all_zeros()) {
            within = Slt;
        }
        let is_safe_untested = within != Ne || limit.is_constant();
        Range { start, step, within, limit, bound: Some(bound), is_safe_untested }
    }

    /// A range that starts anywhere, so that its counter may wrap.
    fn free_range(&mut self) -> Range {
        use Predicate::*;
        let start = self.available(&|it| it.ty().is_int() && it.ty().bit_width() >= 8);
        let Some(mut start) = start else { return self.index_range(false) };
        let ty = start.ty();
        if self.percent(30) {
            start = ty.const_integer(self.number(ty.bit_width(), Role::Any, None));
        }
        let step = self.pick(&[1, 1, 1, -1, -1, 2, 4, -3]);
        // All the values of a byte are few enough.
        if ty.bit_width() == 8 && self.statement_depth == 0 && self.percent(25) {
            let (limit, within) = (self.variable_besides(start), self.pick(&[Ne, Slt, Ult]));
            return Range { start, step: 1, within, limit, bound: None, is_safe_untested: true };
        }
        let mut distance = self.value_up_to(ty, ROW - 1);
        let is_safe_untested = distance.is_constant();
        if step != 1 {
            distance = self.by_number(distance, Opcode::LLVMMul, step);
        }
        let limit = *self.put(start.new_binary(Opcode::LLVMAdd, distance));
        let within = self.pick(&if step > 0 { [Ne, Slt, Ult] } else { [Ne, Sgt, Ugt] });
        Range { start, step, within, limit, bound: None, is_safe_untested }
    }

    /// A constant of at least 2, or a value that may be zero.
    fn value_up_to(&mut self, ty: Ty, most: u64) -> Val {
        if self.percent(50) {
            return ty.const_integer(self.between(most as usize / 3, most as usize) as i128);
        }
        let input = self.available(&|it| it.is_argument() && it.ty().is_int());
        let value = input.unwrap_or_else(|| self.source());
        let value = match value.ty().is_int() && value.ty().bit_width() > ty.bit_width() {
            true => *self.put(value.new_cast(Opcode::LLVMTrunc, ty)),
            false => self.convert(value, ty),
        };
        match self.random.below(5) {
            0 => self.of_own_type("llvm.umin", &[value, ty.const_integer(most.into())]),
            1 => self.by_number(value, Opcode::LLVMURem, i128::from(most) + 1),
            _ => self.by_number(value, Opcode::LLVMAnd, (1 << (most + 1).ilog2()) - 1),
        }
    }

    fn count(&mut self, range: Range, carried: usize, body: &mut dyn FnMut(&mut Mutator)) {
        let form = match self.random.below(10) {
            0..3 => Form::While,
            3..7 if range.is_safe_untested => Form::DoWhile,
            _ if range.is_safe_untested
                && range.limit.is_constant()
                && range.start.is_constant() =>
            {
                Form::DoWhile
            }
            _ => Form::GuardedDoWhile,
        };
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
        self.end_with(
            before,
            guard.map_or_else(|| header.new_br(), |runs| runs.new_cond_br(header, exit)),
        );
        let back_edge = self.end_with(header, header.new_br());
        let values = self.inside(back_edge, |this| this.rounds(range, form, &initials, exit, body));
        let latch = values[0].next.as_inst().and_then(Inst::block);
        for Carried { initial, phi, next } in values.into_iter().skip(self.percent(70).into()) {
            let result = self.new_phi(exit, initial.ty());
            for from in exit.incoming_edges() {
                let last = if Some(from) == latch { next } else { *phi };
                result.add_phi_edge(if from == before { initial } else { last }, from);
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

    /// What a round makes of a value that it was handed.
    fn accumulate(&mut self, value: Val) -> Val {
        use Opcode::*;
        let ty = value.ty();
        match self.random.below(10) {
            _ if ty.lane_bits() == 0 => self.outcome(ty),
            0 | 1 => self.outcome(ty),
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
