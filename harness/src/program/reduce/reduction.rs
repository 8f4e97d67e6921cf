use std::hash::BuildHasher;

use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;
use rustc_hash::{FxBuildHasher, FxHashSet};

use super::selection::Selection;
use super::{blocks, globals, instructions, parameters};
use crate::llvm::Mod;
use crate::program::Program;

/// Simplifies the selected items, unless there are none. What it makes need not verify.
type Step = fn(Mod, &mut Selection) -> Option<()>;

/// Those that remove the most come first.
const STEPS: &[Step] = &[
    globals::strip_debug_info,
    globals::remove_bodies,
    globals::remove_unused,
    globals::remove_initializers,
    globals::remove_aliases,
    globals::remove_unused,
    blocks::remove_unreachable,
    blocks::return_early,
    blocks::remove_unwind_edges,
    blocks::take_first_edge,
    blocks::take_last_edge,
    blocks::merge,
    instructions::remove_unused,
    parameters::return_earlier_value,
    instructions::replace_by_parameter,
    instructions::replace_by_first_operand,
    instructions::replace_by_last_operand,
    instructions::replace_by_zero,
    instructions::replace_by_one,
    blocks::start_later,
    blocks::remove_cases,
    blocks::remove_handlers,
    blocks::remove_unentered,
    blocks::merge,
    blocks::bypass,
    blocks::simplify_landing_pads,
    blocks::remove_personalities,
    globals::remove_unused,
    instructions::make_operands_zero,
    instructions::make_constants_one,
    parameters::remove_results,
    parameters::remove_unused,
    instructions::remove_flags,
    instructions::remove_debug_records,
    instructions::remove_metadata,
    globals::remove_attributes,
    globals::make_ordinary,
    globals::remove_named_metadata,
    globals::remove_trimmings,
];

/// Offers ever simpler programs, each of which verifies. It is how a [`Program`] shrinks.
pub struct Reduction {
    /// The simplest program that is known to fail.
    best: Program,
    candidate: Option<Program>,
    step: usize,
    selection: Selection,
    /// How many steps have ended since one last gained.
    idle_steps: usize,
    offered: FxHashSet<u64>,
}

/// A strategy of one program, which shrinks.
#[derive(Debug)]
pub(crate) struct Reducible(pub Program);

impl Strategy for Reducible {
    type Tree = Reduction;
    type Value = Program;

    fn new_tree(&self, _: &mut TestRunner) -> NewTree<Reducible> {
        Ok(Reduction::new(self.0.clone()))
    }
}

impl Program {
    /// The simplest program that can be reached from this one while `is_interesting` holds.
    ///
    /// The closure runs in this process. [`reduce`](Program::reduce) also takes a crash or a hang.
    ///
    /// ```
    /// use ir_harness::prelude::*;
    ///
    /// let divides = |program: &Program| program.text().contains(" = sdiv ");
    /// let large = (0..).map(|seed| programs().sample(seed)).find(divides).unwrap();
    /// let small = large.reduce_while(divides);
    /// assert!(divides(&small) && small.text().lines().count() <= 4);
    /// ```
    pub fn reduce_while(&self, mut is_interesting: impl FnMut(&Program) -> bool) -> Program {
        let mut reduction = Reduction::new(self.clone());
        reduction.offer_next();
        while let Some(candidate) = &reduction.candidate {
            if is_interesting(candidate) {
                reduction.simplify()
            } else {
                reduction.complicate()
            };
        }
        reduction.best
    }
}

impl Reduction {
    pub(crate) fn new(best: Program) -> Reduction {
        let (candidate, step, idle_steps, offered) = Default::default();
        Reduction { best, candidate, step, selection: Selection::ALL, idle_steps, offered }
    }

    fn offer_next(&mut self) -> bool {
        self.offered.insert(FxBuildHasher.hash_one(&self.best));
        // The step that gained is run once more, as it may now have more to gain.
        while self.idle_steps <= STEPS.len() {
            let candidate =
                self.best.edited(|module| STEPS[self.step](module, &mut self.selection));
            self.selection = self.selection.next().unwrap_or_else(|| {
                (self.step, self.idle_steps) = ((self.step + 1) % STEPS.len(), self.idle_steps + 1);
                Selection::ALL
            });
            self.candidate = candidate.filter(|it| self.offered.insert(FxBuildHasher.hash_one(it)));
            if self.candidate.is_some() {
                return true;
            }
        }
        false
    }
}

impl ValueTree for Reduction {
    type Value = Program;

    fn current(&self) -> Program {
        self.candidate.as_ref().unwrap_or(&self.best).clone()
    }

    fn simplify(&mut self) -> bool {
        if let Some(candidate) = self.candidate.take() {
            (self.best, self.idle_steps) = (candidate, 0);
        }
        self.offer_next()
    }

    fn complicate(&mut self) -> bool {
        // True even with nothing left to offer: on false, proptest would not go on to other parameters.
        self.candidate.take().inspect(|_| _ = self.offer_next()).is_some()
    }
}
