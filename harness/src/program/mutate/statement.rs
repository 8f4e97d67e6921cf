//! What is added at a site.

use super::Mutator;
use super::mutator::Table;
use super::operand::computation;

const MAX_STATEMENT_DEPTH: usize = 3;

const SIMPLE: &Table<fn(&mut Mutator)> = &[
    (54, Mutator::chains),
    (2, Mutator::address_arithmetic),
    (22, Mutator::accesses),
    (9, Mutator::call),
    (3, Mutator::library_call),
    (9, Mutator::echo),
    (1, |this| {
        let condition = this.condition();
        this.intrinsic("llvm.assume", &[], &[condition]);
    }),
];

const COMPOUND: &Table<fn(&mut Mutator)> = &[
    (12, Mutator::branch),
    (3, Mutator::switch),
    (8, Mutator::any_loop),
    (4, Mutator::array_loops),
];

impl Mutator {
    pub(super) fn statement(&mut self) {
        let depth = self.statement_depth;
        let chance = self.style.compound_chance * if depth == 0 { 3 } else { 2 } / 3;
        let is_compound = depth < MAX_STATEMENT_DEPTH && self.percent(chance);
        self.styled(if is_compound { COMPOUND } else { SIMPLE })(self);
    }

    pub(super) fn few_statements(&mut self) {
        if self.statement_depth <= MAX_STATEMENT_DEPTH {
            (0..self.weighted(&[(3, 1), (1, 2)])).for_each(|_| self.statement());
        }
    }

    /// Chains cost little, and most of what passes match is in them.
    fn chains(&mut self) {
        let most = if self.statement_depth == 0 { self.style.max_chains } else { 1 };
        (0..self.between(most.div_ceil(2), most)).for_each(|_| self.new_chain());
    }

    /// Computes again what was computed above, or nearly that.
    fn echo(&mut self) {
        let Some(earlier) = self.available(&|value| computation(value).is_some()) else {
            let source = self.source();
            let first = self.link(source);
            self.sibling(first);
            return;
        };
        let inst = computation(earlier).expect("it was chosen so");
        let operand = inst.operands().find_map(computation).filter(|_| self.percent(40));
        let run: Vec<_> = operand.into_iter().chain([inst]).collect();
        self.copy_run(&run, true);
    }
}
