use std::fmt;

use super::Loop;
use super::names::printed_whole;
use super::natural_loop::{exit_edges, latches};
use super::query::FlowQuery;
use super::subject::Subject;
use crate::IrWorld;
use crate::error::Blame;
use crate::llvm::Block;
use crate::llvm::analysis::LoopNode;
use crate::world::{AsFunction, AsValue};

/// The natural loops of a function. It stays good across edits and passes.
///
/// Its `Display` form lists each loop's own blocks, latches and exits, indented by depth.
#[derive(Clone, Copy)]
pub struct Loops<'w> {
    subject: Subject<'w>,
}

impl IrWorld {
    /// The natural loops of a function. A cycle with several entries is not one.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// let f = ir!(world, fn f(n: i64) { for i in 0..n { for j in 0..8 { keep(i + j); } } });
    /// let [outer, inner] = world.loops(f).all()[..] else { panic!("there are two loops") };
    /// assert_eq!(inner.parent(), Some(outer));
    /// assert_eq!(inner.trip_count().and_then(|count| count.as_constant()), Some(8));
    /// ```
    #[track_caller]
    pub fn loops(&self, function: impl AsFunction) -> Loops<'_> {
        Loops { subject: Subject::new(self, &function).or_panic() }
    }
}

impl<'w> Loops<'w> {
    /// The innermost loop that a block or an instruction is in.
    #[track_caller]
    pub fn containing(self, place: impl AsValue) -> Option<Loop<'w>> {
        let found = self.subject.ask_flow(|query| {
            let (block, _) = query.place(&place)?;
            Ok(query.trees.loops().innermost(block).map(|node| query.natural_loop(node)))
        });
        found.or_panic()
    }

    /// The loops that are in no other, in the order of their headers.
    #[track_caller]
    pub fn outermost(self) -> Vec<Loop<'w>> {
        self.subject.ask_flow(|query| Ok(query.natural_loops(query.loops_within(None)))).or_panic()
    }

    /// Every loop, each before the loops inside it.
    #[track_caller]
    pub fn all(self) -> Vec<Loop<'w>> {
        self.subject.ask_flow(|query| Ok(query.natural_loops(query.all_loops()))).or_panic()
    }
}

impl FlowQuery<'_, '_> {
    /// The loops directly inside a loop or the function, in the order of their headers.
    pub fn loops_within(&self, parent: Option<LoopNode>) -> Vec<LoopNode> {
        let loops = parent.map_or_else(|| self.trees.loops().outermost(), LoopNode::children);
        self.flow.in_layout_order(loops, |node| node.header())
    }

    fn all_loops(&self) -> Vec<LoopNode> {
        let mut pending: Vec<LoopNode> = self.loops_within(None).into_iter().rev().collect();
        let mut all = Vec::new();
        while let Some(node) = pending.pop() {
            all.push(node);
            pending.extend(self.loops_within(Some(node)).into_iter().rev());
        }
        all
    }

    fn loop_report(&self) -> String {
        let names = |blocks: Vec<Block>| {
            let names: Vec<String> =
                self.ordered(blocks).iter().map(|block| block.reference()).collect();
            if names.is_empty() { "none".to_owned() } else { names.join(" ") }
        };
        let mut report = format!("loops of {}\n", self.trees.function.reference());
        for node in self.all_loops() {
            let mut own = node.blocks();
            own.retain(|block| self.trees.loops().innermost(*block) == Some(node));
            let exits = exit_edges(node).map(|(_, exit)| exit).collect();
            report += &format!(
                "{}{}: blocks {}; latches {}; exits {}\n",
                "  ".repeat(node.depth() as usize),
                node.header().reference(),
                names(own),
                names(latches(node)),
                names(exits)
            );
        }
        report
    }
}

impl fmt::Display for Loops<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let report = self
            .subject
            .ask_flow(|query| Ok(printed_whole(query.trees.function, || query.loop_report())));
        formatter.write_str(&report.or_panic())
    }
}
