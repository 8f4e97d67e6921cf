//! What LLVM can prove about an expression.

use std::ops::RangeInclusive;
use std::str::FromStr;

use inkwell::IntPredicate;

use super::query::Query;
use super::{Expr, IntoExpr, Loop};
use crate::Result;
use crate::llvm::Inst;
use crate::llvm::analysis::Node;
use crate::world::AsValue;

impl<'w> Expr<'w> {
    /// Bounds on the value, read as signed.
    #[track_caller]
    pub fn signed_range(self) -> RangeInclusive<i128> {
        self.ask(|query, node| query.range(node, true))
    }

    /// Bounds on the value, read as unsigned.
    #[track_caller]
    pub fn unsigned_range(self) -> RangeInclusive<u128> {
        self.ask(|query, node| query.range(node, false))
    }

    /// Whether LLVM proves that the comparison always holds. `false` does not prove the opposite.
    #[track_caller]
    pub fn is_known(self, predicate: IntPredicate, other: impl IntoExpr<'w>) -> bool {
        self.ask(|query, node| query.is_known(predicate, node, &other, None))
    }

    /// The same at an instruction, where the branches and assumptions that lead to it count too.
    #[track_caller]
    pub fn is_known_at(
        self,
        predicate: IntPredicate,
        other: impl IntoExpr<'w>,
        instruction: impl AsValue,
    ) -> bool {
        self.ask(|query, node| {
            query.is_known(predicate, node, &other, Some(query.instruction(&instruction)?))
        })
    }

    /// Whether the value is the same in every iteration of the loop.
    #[track_caller]
    pub fn is_invariant_in(self, natural_loop: Loop<'w>) -> bool {
        self.ask(|query, node| {
            Ok(query.evolution().is_invariant(node, query.loop_node(natural_loop)?))
        })
    }

    /// Whether the value changes in the loop, and only through the loop's own recurrences.
    #[track_caller]
    pub fn is_computable_in(self, natural_loop: Loop<'w>) -> bool {
        self.ask(|query, node| {
            Ok(query.evolution().is_computable(node, query.loop_node(natural_loop)?))
        })
    }

    /// The value as seen from a loop, or with `None` from outside all loops.
    ///
    /// The recurrences of loops that have ended by then give way to their last values, where LLVM
    /// can count the iterations.
    #[track_caller]
    pub fn at_scope(self, scope: impl Into<Option<Loop<'w>>>) -> Expr<'w> {
        let scope = scope.into();
        self.derive(|query, node| {
            let scope = scope.map(|scope| query.loop_node(scope)).transpose()?;
            query.watch_tables();
            Ok(query.evolution().at_scope(node, scope).unwrap_or(node))
        })
    }

    /// Rewritten with the conditions under which a loop is entered, which may narrow its range.
    #[track_caller]
    pub fn with_guards_of(self, natural_loop: Loop<'w>) -> Expr<'w> {
        self.derive(|query, node| {
            Ok(query.evolution().with_guards(node, query.loop_node(natural_loop)?))
        })
    }

    /// The pointer that a pointer expression starts from.
    #[track_caller]
    pub fn pointer_base(self) -> Expr<'w> {
        self.derive(|query, node| {
            query.check_pointer(node)?;
            Ok(query.evolution().pointer_base(node))
        })
    }

    /// The bytes from [`pointer_base`](Expr::pointer_base) to a pointer expression.
    #[track_caller]
    pub fn pointer_offset(self) -> Expr<'w> {
        self.derive(|query, node| {
            query.check_pointer(node)?;
            Ok(query.evolution().pointer_offset(node))
        })
    }
}

impl Query<'_, '_> {
    fn range<T: FromStr>(&self, node: Node, signed: bool) -> Result<RangeInclusive<T>> {
        let evolution = self.evolution();
        let (least, greatest) = (evolution.least(node, signed), evolution.greatest(node, signed));
        match least.number(signed).zip(greatest.number(signed)) {
            Some((least, greatest)) => Ok(least..=greatest),
            None => bail!(
                "the range of {} does not fit 128 bits\ntest its bounds with `is_known`",
                self.describe(node)
            ),
        }
    }

    fn is_known(
        &self,
        predicate: IntPredicate,
        left: Node,
        right: &dyn IntoExpr,
        at: Option<Inst>,
    ) -> Result<bool> {
        let right = match right.expr_or_number() {
            Err(0) if left.ty().is_ptr() => self.node_of(left.ty().zero()),
            _ => self.operand(right, left)?,
        };
        self.check_comparable(left, right)?;
        Ok(self.evolution().is_known(predicate, left, right, at))
    }
}
