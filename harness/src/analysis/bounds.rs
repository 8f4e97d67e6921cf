//! A loop's guard, induction variable and bounds.
//!
//! LLVM's `Loop` finds these only in a rotated loop in simplified form, which is not how a test or
//! a front end writes one. These agree with it there, and ask less of the blocks around the loop.

use std::iter::successors;

use inkwell::IntPredicate::{self, *};
use inkwell::values::InstructionValue;

use super::natural_loop::exit_edges;
use super::query::Query;
use super::structure::are_equal;
use super::{Expr, Loop};
use crate::llvm::analysis::LoopNode;
use crate::llvm::{Block, FromValue, Inst, Opcode, Val};
use crate::world::{InstructionHandle, ValueHandle};

/// How a loop counts: from `start`, by `step`, while the variable compares with `end`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Bounds<'w> {
    /// The phi in the header.
    pub variable: ValueHandle<'w>,
    /// Its value in the first iteration.
    pub start: Expr<'w>,
    /// What each iteration adds.
    pub step: Expr<'w>,
    /// What it is compared with.
    pub end: Expr<'w>,
    /// The loop goes on while this holds, with the variable on the left and `end` on the right.
    pub predicate: IntPredicate,
    /// Whether the test is of the next iteration's value, as in a rotated `for`.
    pub tests_next: bool,
}

impl<'w> Loop<'w> {
    /// The phi of [`bounds`](Loop::bounds).
    #[track_caller]
    pub fn induction_variable(self) -> Option<ValueHandle<'w>> {
        Some(self.bounds()?.variable)
    }

    /// How the loop counts, if it ends on comparing an affine phi with an invariant.
    ///
    /// The comparison is the latch's, or the header's if the latch cannot leave the loop.
    #[track_caller]
    pub fn bounds(self) -> Option<Bounds<'w>> {
        self.ask(|query, node| Ok(query.bounds(node)))
    }

    /// The branch before a rotated loop that either enters it or skips to where it ends.
    #[track_caller]
    pub fn guard(self) -> Option<InstructionHandle<'w>> {
        self.ask_flow(|query, node| Ok(guard(node).map(|branch| query.world.watch(*branch))))
    }
}

impl<'w> Query<'_, 'w> {
    fn bounds(&self, node: LoopNode) -> Option<Bounds<'w>> {
        let branch =
            conditional_branch(if node.is_rotated() { node.latch()? } else { node.header() })?;
        let test = branch.operand(0).as_inst()?;
        let predicate = InstructionValue::from_value(*test)?.get_icmp_predicate()?;
        let predicate = match [0, 1].map(|index| node.contains(branch.successor(index))) {
            [true, false] => predicate,
            [false, true] => inverse(predicate),
            _ => return None,
        };
        let (left, right) = (test.operand(0), test.operand(1));
        self.bounds_from(node, left, predicate, right)
            .or_else(|| self.bounds_from(node, right, swapped(predicate), left))
    }

    fn bounds_from(
        &self,
        node: LoopNode,
        tested: Val,
        predicate: IntPredicate,
        end: Val,
    ) -> Option<Bounds<'w>> {
        let evolution = self.evolution();
        let end = Some(self.node_of(end)).filter(|end| evolution.is_invariant(*end, node))?;
        let phis = node.header().phi_nodes().map(|phi| phi.inst());
        let mut candidates =
            phis.filter(|phi| **phi == tested || phi.operands().any(|value| value == tested));
        candidates.find_map(|phi| {
            let recurrence =
                Some(self.node_of(*phi)).filter(|found| found.in_loop() == Some(node))?;
            let [start, step] = recurrence.operands()[..] else { return None };
            let tests_next = *phi != tested;
            if tests_next && !are_equal(self.node_of(tested), evolution.sum(&[recurrence, step], 0))
            {
                return None;
            }
            let [start, step, end] = [start, step, end].map(|node| self.expr(node));
            Some(Bounds {
                variable: self.world.watch(*phi),
                start,
                step,
                end,
                predicate,
                tests_next,
            })
        })
    }
}

fn guard(node: LoopNode) -> Option<Inst> {
    let mut exits = exit_edges(node).map(|(_, exit)| exit);
    let exit =
        exits.next().filter(|first| node.is_rotated() && exits.all(|exit| exit == *first))?;
    let (guarding, entered) = match node.preheader() {
        Some(preheader) => (only(preheader.predecessors())?, preheader),
        None => (node.predecessor()?, node.header()),
    };
    let branch = conditional_branch(guarding)?;
    let skip_target = guarding.successors().find(|block| *block != entered)?;
    let only_forwards =
        |block: Block| block.first() == block.terminator() && only(block.predecessors()).is_some();
    let onwards = successors(only(exit.successors()), |block| {
        only(block.successors()).filter(|_| only_forwards(*block))
    });
    std::iter::once(exit).chain(onwards).any(|block| block == skip_target).then_some(branch)
}

fn conditional_branch(block: Block) -> Option<Inst> {
    block.terminator().filter(|end| end.opcode() == Opcode::LLVMBr && end.successor_count() == 2)
}

fn only(mut blocks: impl Iterator<Item = Block>) -> Option<Block> {
    blocks.next().filter(|first| blocks.all(|block| block == *first))
}

fn inverse(predicate: IntPredicate) -> IntPredicate {
    counterpart(predicate, &[(EQ, NE), (ULT, UGE), (UGT, ULE), (SLT, SGE), (SGT, SLE)])
}

fn swapped(predicate: IntPredicate) -> IntPredicate {
    counterpart(predicate, &[(ULT, UGT), (ULE, UGE), (SLT, SGT), (SLE, SGE)])
}

fn counterpart(predicate: IntPredicate, pairs: &[(IntPredicate, IntPredicate)]) -> IntPredicate {
    let mut both_ways = pairs.iter().flat_map(|&(one, other)| [(one, other), (other, one)]);
    both_ways.find(|(one, _)| *one == predicate).map_or(predicate, |(_, other)| other)
}
