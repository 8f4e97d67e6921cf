use super::{Expr, Loop};
use crate::llvm::analysis::CountKind;
use crate::world::{AsValue, label};

/// Each count is unsigned, holds given that the loop is entered, and is `None` if LLVM cannot
/// compute it.
impl<'w> Loop<'w> {
    /// How often the header runs: the backedge-taken count plus one, in that count's own type.
    ///
    /// So it wraps to 0 for a loop that runs through every value of the type.
    #[track_caller]
    pub fn trip_count(self) -> Option<Expr<'w>> {
        self.ask(|query, node| {
            let evolution = query.evolution();
            let backedges = evolution.backedge_count(node, CountKind::Exact);
            Ok(backedges.map(|backedges| query.expr(evolution.trip_count(node, backedges))))
        })
    }

    /// A number that divides the trip count, and 1 if no other is known.
    #[track_caller]
    pub fn trip_multiple(self) -> u32 {
        self.ask(|query, node| Ok(query.evolution().trip_multiple(node)))
    }

    /// How often the loop goes back to its header.
    #[track_caller]
    pub fn backedge_taken_count(self) -> Option<Expr<'w>> {
        self.count(CountKind::Exact)
    }

    /// An expression that the backedge-taken count does not exceed.
    #[track_caller]
    pub fn max_backedge_taken_count(self) -> Option<Expr<'w>> {
        self.count(CountKind::SymbolicMaximum)
    }

    /// A constant that the backedge-taken count does not exceed.
    #[track_caller]
    pub fn constant_max_backedge_taken_count(self) -> Option<Expr<'w>> {
        self.count(CountKind::ConstantMaximum)
    }

    /// How often the loop goes back before it leaves from this block, if it leaves from no other.
    #[track_caller]
    pub fn exit_count(self, exiting: impl AsValue) -> Option<Expr<'w>> {
        self.count_at(&exiting, CountKind::Exact)
    }

    /// An expression that the block's [`exit_count`](Loop::exit_count) does not exceed.
    #[track_caller]
    pub fn max_exit_count(self, exiting: impl AsValue) -> Option<Expr<'w>> {
        self.count_at(&exiting, CountKind::SymbolicMaximum)
    }

    #[track_caller]
    fn count(self, kind: CountKind) -> Option<Expr<'w>> {
        self.ask(|query, node| {
            Ok(query.evolution().backedge_count(node, kind).map(|count| query.expr(count)))
        })
    }

    #[track_caller]
    fn count_at(self, exiting: &impl AsValue, kind: CountKind) -> Option<Expr<'w>> {
        self.ask(|query, node| {
            let block = query.block(exiting)?;
            if !node.contains(block) || block.successors().all(|next| node.contains(next)) {
                bail!(
                    "the loop of {} does not leave from {}\npass one of its `exiting_blocks()`",
                    label(*node.header()),
                    label(*block)
                );
            }
            Ok(query.evolution().exit_count(node, block, kind).map(|count| query.expr(count)))
        })
    }
}
