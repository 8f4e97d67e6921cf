use std::fmt;

use super::expr::debug_text;
use super::query::{FlowQuery, Query};
use super::subject::Edition;
use crate::Result;
use crate::error::Blame;
use crate::llvm::Block;
use crate::llvm::analysis::LoopNode;
use crate::world::{AsValue, BlockHandle};

/// A natural loop. It outlives edits that leave the function's blocks and edges alone, and is refused
/// after any other. Its counts and bounds are always those of the function as it is now.
///
/// Lists of blocks are in the function's order, and name each block once.
#[derive(Clone, Copy)]
pub struct Loop<'w> {
    pub(super) edition: Edition<'w>,
    pub(super) header: Block,
}

impl<'w> Loop<'w> {
    /// Whether the control flow is still as this describes it, so that it can be used.
    pub fn is_current(self) -> bool {
        self.try_ask_flow(|_, _| Ok(())).is_ok()
    }

    /// 1 for a loop that is in no other.
    #[track_caller]
    pub fn depth(self) -> usize {
        self.ask_flow(|_, node| Ok(node.depth() as usize))
    }

    /// The loop directly around this one.
    #[track_caller]
    pub fn parent(self) -> Option<Loop<'w>> {
        self.ask_flow(|query, node| Ok(node.parent().map(|parent| query.natural_loop(parent))))
    }

    /// The loops directly inside this one, in the order of their headers.
    #[track_caller]
    pub fn children(self) -> Vec<Loop<'w>> {
        self.ask_flow(|query, node| Ok(query.natural_loops(query.loops_within(Some(node)))))
    }

    /// Whether a block or an instruction is in this loop, or in one inside it. An argument or a
    /// constant is in no loop.
    #[track_caller]
    pub fn contains(self, place: impl AsValue) -> bool {
        self.ask_flow(|query, node| {
            let value = query.value(&place)?;
            Ok(value
                .as_block()
                .or_else(|| value.as_inst()?.block())
                .is_some_and(|it| node.contains(it)))
        })
    }

    /// The block through which the loop is entered.
    #[track_caller]
    pub fn header(self) -> BlockHandle<'w> {
        self.ask_flow(|query, node| Ok(query.world.watch(*node.header())))
    }

    /// The one block outside that leads to the header, if it leads nowhere else.
    #[track_caller]
    pub fn preheader(self) -> Option<BlockHandle<'w>> {
        self.find_block(LoopNode::preheader)
    }

    /// The block that branches back to the header, if there is only one such edge.
    #[track_caller]
    pub fn latch(self) -> Option<BlockHandle<'w>> {
        self.find_block(LoopNode::latch)
    }

    /// The blocks that branch back to the header.
    #[track_caller]
    pub fn latches(self) -> Vec<BlockHandle<'w>> {
        self.find_blocks(latches)
    }

    /// All its blocks, with those of the loops inside it.
    #[track_caller]
    pub fn blocks(self) -> Vec<BlockHandle<'w>> {
        self.find_blocks(LoopNode::blocks)
    }

    /// The blocks inside that can leave the loop.
    #[track_caller]
    pub fn exiting_blocks(self) -> Vec<BlockHandle<'w>> {
        self.find_blocks(|node| exit_edges(node).map(|(exiting, _)| exiting).collect())
    }

    /// The blocks outside that the loop can leave to.
    #[track_caller]
    pub fn exit_blocks(self) -> Vec<BlockHandle<'w>> {
        self.find_blocks(|node| exit_edges(node).map(|(_, exit)| exit).collect())
    }

    /// Whether it has a preheader, one latch, and exits that only the loop leads to.
    #[track_caller]
    pub fn is_simplified(self) -> bool {
        self.ask_flow(|_, node| Ok(node.is_simplified()))
    }

    /// Whether it has one latch, and that can leave the loop.
    #[track_caller]
    pub fn is_rotated(self) -> bool {
        self.ask_flow(|_, node| Ok(node.is_rotated()))
    }

    /// Whether its values are used outside it only by phis of its exits.
    #[track_caller]
    pub fn is_lcssa(self) -> bool {
        self.ask(|query, node| Ok(node.is_lcssa(query.session.dominators())))
    }

    #[track_caller]
    pub(super) fn ask<T>(self, question: impl FnOnce(&Query<'_, 'w>, LoopNode) -> Result<T>) -> T {
        self.edition.subject.ask(|query| question(query, query.loop_node(self)?)).or_panic()
    }

    /// For a question that reads no more of a block than its terminator.
    #[track_caller]
    pub(super) fn ask_flow<T>(
        self,
        question: impl FnOnce(&FlowQuery<'_, 'w>, LoopNode) -> Result<T>,
    ) -> T {
        self.try_ask_flow(question).or_panic()
    }

    fn try_ask_flow<T>(
        self,
        question: impl FnOnce(&FlowQuery<'_, 'w>, LoopNode) -> Result<T>,
    ) -> Result<T> {
        self.edition.subject.ask_flow(|query| question(query, query.loop_node(self)?))
    }

    #[track_caller]
    fn find_block(self, find: fn(LoopNode) -> Option<Block>) -> Option<BlockHandle<'w>> {
        self.ask_flow(|query, node| Ok(find(node).map(|block| query.world.watch(*block))))
    }

    #[track_caller]
    fn find_blocks(self, find: fn(LoopNode) -> Vec<Block>) -> Vec<BlockHandle<'w>> {
        self.ask_flow(|query, node| Ok(query.block_handles(find(node))))
    }
}

pub(super) fn latches(node: LoopNode) -> Vec<Block> {
    node.header().predecessors().filter(|block| node.contains(*block)).collect()
}

/// Each edge from a block inside the loop to one outside.
pub(super) fn exit_edges(node: LoopNode) -> impl Iterator<Item = (Block, Block)> {
    let edges = |from: Block| from.successors().map(move |to| (from, to));
    node.blocks().into_iter().flat_map(edges).filter(move |(_, to)| !node.contains(*to))
}

impl PartialEq for Loop<'_> {
    #[track_caller]
    fn eq(&self, other: &Self) -> bool {
        self.ask_flow(|query, node| Ok(node == query.loop_node(*other)?))
    }
}

impl Eq for Loop<'_> {}

/// The word `loop` and the header, as in `loop %body`.
impl fmt::Debug for Loop<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let text = self.try_ask_flow(|_, _| Ok(format!("loop {}", self.header.reference())));
        debug_text(text, formatter)
    }
}
