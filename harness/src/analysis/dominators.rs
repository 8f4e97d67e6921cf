use std::fmt;

use super::names::printed_whole;
use super::query::FlowQuery;
use super::subject::Subject;
use crate::error::Blame;
use crate::llvm::analysis::Tree;
use crate::world::{AsFunction, AsValue, BlockHandle};
use crate::{IrWorld, Result};

/// The dominator or post-dominator tree of a function. It stays good across edits and passes, and
/// can be asked while the blocks hold unfinished phis or misplaced instructions.
///
/// Its `Display` form gives each block's parent in the tree.
#[derive(Clone, Copy)]
pub struct Dominators<'w> {
    subject: Subject<'w>,
    post: bool,
}

impl IrWorld {
    /// What lies on every path from the function's entry to a place.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// let f = ir!(world, fn f(c: i1, x: i32) {
    ///     let first = x + 1;
    ///     if c { let sometimes = x + 2; }
    ///     let last = x + 3;
    /// });
    /// assert!(world.dominators(f).dominates(f.first, f.last));
    /// assert!(!world.dominators(f).dominates(f.sometimes, f.last));
    /// ```
    #[track_caller]
    pub fn dominators(&self, function: impl AsFunction) -> Dominators<'_> {
        Dominators { subject: Subject::new(self, &function).or_panic(), post: false }
    }

    /// What lies on every path from a place to the function's end.
    ///
    /// Each block without successors is an end, and so is one block of each endless loop.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// let f = ir!(world, fn f(c: i1, x: i32) {
    ///     if c { let sometimes = x + 1; }
    ///     let last = x + 2;
    /// });
    /// assert!(world.post_dominators(f).dominates(f.last, f.sometimes));
    /// ```
    #[track_caller]
    pub fn post_dominators(&self, function: impl AsFunction) -> Dominators<'_> {
        Dominators { subject: Subject::new(self, &function).or_panic(), post: true }
    }
}

impl<'w> Dominators<'w> {
    /// Whether `above` is on every path to `below`, or for post-dominators on every path from it.
    ///
    /// Each is an instruction or a block, and a block stands for its start. A place dominates
    /// itself, and every place dominates one that cannot be reached.
    #[track_caller]
    pub fn dominates(self, above: impl AsValue, below: impl AsValue) -> bool {
        self.ask(|query, tree| self.relates(query, tree, &above, &below))
    }

    /// The same, except that a place does not dominate itself.
    #[track_caller]
    pub fn strictly_dominates(self, above: impl AsValue, below: impl AsValue) -> bool {
        self.ask(|query, tree| {
            let dominates = self.relates(query, tree, &above, &below)?;
            Ok(dominates && query.value(&above)? != query.value(&below)?)
        })
    }

    /// A block's immediate dominator. A root has none, and nor has an unreachable block.
    #[track_caller]
    pub fn immediate(self, block: impl AsValue) -> Option<BlockHandle<'w>> {
        self.ask(|query, tree| {
            Ok(tree.parent(query.block(&block)?).map(|parent| query.world.watch(*parent)))
        })
    }

    /// The blocks whose immediate dominator this is, in the function's order.
    #[track_caller]
    pub fn children(self, block: impl AsValue) -> Vec<BlockHandle<'w>> {
        self.ask(|query, tree| Ok(query.block_handles(tree.children(query.block(&block)?))))
    }

    /// The nearest block that dominates both, if one does and both are in the tree.
    #[track_caller]
    pub fn nearest_common(
        self,
        first: impl AsValue,
        second: impl AsValue,
    ) -> Option<BlockHandle<'w>> {
        self.ask(|query, tree| {
            let common = tree.nearest_common(query.block(&first)?, query.block(&second)?);
            Ok(common.map(|block| query.world.watch(*block)))
        })
    }

    /// Whether some path leads from the function's entry to a block or an instruction.
    #[track_caller]
    pub fn is_reachable(self, place: impl AsValue) -> bool {
        self.ask(|query, _| {
            Ok(Tree::Forward(query.trees.dominators()).contains(query.place(&place)?.0))
        })
    }

    fn relates(
        self,
        query: &FlowQuery,
        tree: Tree,
        above: &dyn AsValue,
        below: &dyn AsValue,
    ) -> Result<bool> {
        let ((upper_block, upper), (lower_block, lower)) =
            (query.place(above)?, query.place(below)?);
        if upper_block != lower_block || !tree.contains(lower_block) {
            return Ok(tree.dominates(upper_block, lower_block));
        }
        Ok(match if self.post { (lower, upper) } else { (upper, lower) } {
            (Some(first), Some(second)) => {
                first == second
                    || query.flow.order.borrow_mut().is_earlier(query.world, first, second)
            }
            (first, _) => first.is_none(),
        })
    }

    #[track_caller]
    fn ask<T>(self, question: impl FnOnce(&FlowQuery<'_, 'w>, Tree) -> Result<T>) -> T {
        let answer = self.subject.ask_flow(|query| match self.post {
            false => question(query, Tree::Forward(query.trees.dominators())),
            true => question(query, Tree::Backward(query.trees.post_dominators())),
        });
        answer.or_panic()
    }

    fn report(self, query: &FlowQuery, tree: Tree) -> String {
        let (function, prefix) = (query.trees.function, if self.post { "post-" } else { "" });
        let mut report = format!("{prefix}dominators of {}\n", function.reference());
        for block in function.blocks() {
            let parent = match tree.parent(block) {
                Some(parent) => parent.reference(),
                None if tree.contains(block) => "root".to_owned(),
                None => "unreachable".to_owned(),
            };
            report += &format!("  {}: {parent}\n", block.reference());
        }
        report
    }
}

impl fmt::Display for Dominators<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let report = self.ask(|query, tree| {
            Ok(printed_whole(query.trees.function, || self.report(query, tree)))
        });
        formatter.write_str(&report)
    }
}
