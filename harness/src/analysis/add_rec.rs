use std::fmt;
use std::ops::Deref;

use super::{Expr, IntoExpr, Loop};
use crate::Error;

/// An expression of the form `{start,+,step}<%loop>`. It dereferences to its [`Expr`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct AddRec<'w>(pub(super) Expr<'w>);

impl<'w> AddRec<'w> {
    /// The value in the first iteration.
    #[track_caller]
    pub fn start(self) -> Expr<'w> {
        self.derive(|_, node| Ok(node.operands()[0]))
    }

    /// What each iteration adds. Unless the recurrence is affine, that is a recurrence too.
    #[track_caller]
    pub fn step(self) -> Expr<'w> {
        self.derive(|query, node| Ok(query.evolution().step(node)))
    }

    /// The loop in which it advances.
    #[track_caller]
    pub fn in_loop(self) -> Loop<'w> {
        self.ask(|query, node| Ok(query.natural_loop(node.in_loop().expect("it is a recurrence"))))
    }

    /// Whether the step is the same in every iteration.
    #[track_caller]
    pub fn is_affine(self) -> bool {
        self.ask(|_, node| Ok(node.operands().len() == 2))
    }

    /// The value in an iteration, counted from 0.
    #[track_caller]
    pub fn at_iteration(self, iteration: impl IntoExpr<'w>) -> Expr<'w> {
        self.derive(|query, node| {
            let iteration = query.operand(&iteration, node)?;
            query.check_integer("count iterations with", iteration)?;
            query.check_loops_nest(node, iteration)?;
            query.evolution().at_iteration(node, iteration).ok_or_else(|| {
                Error::new(format!(
                    "LLVM cannot evaluate {}: its degree is too high",
                    query.describe(node)
                ))
            })
        })
    }
}

impl<'w> Loop<'w> {
    /// The expression `{start,+,step}` of this loop.
    ///
    /// `start` must be fixed before the loop, and so must `step`, unless it is itself a recurrence
    /// of this loop. A number as `step` takes its type from `start`.
    #[track_caller]
    pub fn recurrence(self, start: Expr<'w>, step: impl IntoExpr<'w>) -> Expr<'w> {
        start.derive(|query, start| {
            let (in_loop, step) = (query.loop_node(self)?, query.operand(&step, start)?);
            query.check_integer("step by", step)?;
            query.check_addable("make a recurrence of", start, step)?;
            let mut terms = if step.in_loop() == Some(in_loop) { step.operands() } else { vec![step] };
            terms.insert(0, start);
            let evolution = query.evolution();
            match terms.iter().find(|term| !evolution.is_available_at_entry(**term, in_loop)) {
                Some(term) => bail!(
                    "cannot make a recurrence of {}: its value is not fixed before the loop is entered",
                    query.describe(*term)
                ),
                None => Ok(evolution.recurrence(&terms, in_loop, 0)),
            }
        })
    }
}

impl<'w> Deref for AddRec<'w> {
    type Target = Expr<'w>;

    fn deref(&self) -> &Expr<'w> {
        &self.0
    }
}

impl<'w> PartialEq<Expr<'w>> for AddRec<'w> {
    #[track_caller]
    fn eq(&self, other: &Expr<'w>) -> bool {
        self.0 == *other
    }
}

impl<'w> PartialEq<AddRec<'w>> for Expr<'w> {
    #[track_caller]
    fn eq(&self, other: &AddRec<'w>) -> bool {
        *self == other.0
    }
}

impl fmt::Display for AddRec<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Display::fmt(&self.0, formatter)
    }
}

impl fmt::Debug for AddRec<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        fmt::Debug::fmt(&self.0, formatter)
    }
}
