//! What an analysis says of a function, held against runs of that function.
//!
//! Only runs with no undefined behaviour count, and a claim says nothing of poison or `undef`.

mod answers;
mod claim;
mod referee;
mod term;

use std::ops::{ControlFlow, RangeInclusive};

use rustc_hash::FxHashSet;

use self::claim::{Claim, Count, Numbering};
use self::referee::Referee;
use super::Refinement;
use crate::analysis::{Expr, Loop};
use crate::error::Blame;
use crate::world::{AsFunction, AsValue, FunctionHandle, ValueHandle, label};
use crate::{Error, IrWorld, Result};

/// What your own analysis says of a function. Made by [`IrWorld::claims`].
#[must_use = "nothing runs until `check`"]
pub struct Claims<'w> {
    world: &'w IrWorld,
    function: Result<FunctionHandle<'w>>,
    claims: Vec<Result<Claim<'w>>>,
}

impl IrWorld {
    /// Holds LLVM's expressions, ranges, loop counts and "no alias" answers against runs of a
    /// function, on inputs of its own making.
    ///
    /// It fails as undecided if no run put any answer to the test.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// let f = ir!(world, fn fill(a: *i32, n: i64) { for i in 0..n { a[2 * i] = 0; } });
    /// world.check_analyses(f)?;
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn check_analyses(&self, function: impl AsFunction) -> Result {
        let function: FunctionHandle = self.watch(*self.definition_of(&function).at_caller()?);
        self.verify()?;
        let claims = self.bulk_query(function, || answers::of_llvm(self, function));
        hold(self, function, &claims, false).at_caller()
    }

    /// Starts a list of claims about a function, to be held against its runs.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// let f = ir!(world, fn f(x: i8) -> i8 { let low = x & 7; low });
    /// world.claims(f).unsigned_range(f.low, 0..=7).check()?;
    /// assert!(world.claims(f).unsigned_range(f.low, 0..=6).check().is_err());
    /// # Ok::<(), Error>(())
    /// ```
    pub fn claims(&self, function: impl AsFunction) -> Claims<'_> {
        let function = self.definition_of(&function).map(|function| self.watch(*function));
        Claims { world: self, function, claims: Vec::new() }
    }
}

impl<'w> Claims<'w> {
    /// Each time that an integer or a pointer is computed, it is the value of the expression.
    pub fn equals(self, value: impl AsValue, expr: Expr<'w>) -> Self {
        self.about(&value, |value| Ok(Claim::Equals(value, expr)))
    }

    /// Read as signed, the value is in the range.
    pub fn signed_range(self, value: impl AsValue, range: RangeInclusive<i128>) -> Self {
        self.about(&value, |value| Ok(Claim::SignedRange(value, range)))
    }

    /// Read as unsigned, the value is in the range.
    pub fn unsigned_range(self, value: impl AsValue, range: RangeInclusive<u128>) -> Self {
        self.about(&value, |value| Ok(Claim::UnsignedRange(value, range)))
    }

    /// Each time that the loop is entered, its header runs this often, in the count's own type.
    pub fn trip_count(mut self, natural_loop: Loop<'w>, count: Expr<'w>) -> Self {
        self.claims.push(Ok(Claim::Count(natural_loop, Count::Trips, count)));
        self
    }

    /// Each time that the loop is entered, it goes back to its header at most this often.
    pub fn max_backedge_taken_count(mut self, natural_loop: Loop<'w>, count: Expr<'w>) -> Self {
        self.claims.push(Ok(Claim::Count(natural_loop, Count::MostBackedges, count)));
        self
    }

    /// Two loads or stores touch no byte in common, within one iteration of any loop around both.
    pub fn no_alias(self, first: impl AsValue, second: impl AsValue) -> Self {
        let second = second.value_in(self.world).map(|second| self.world.watch(second));
        self.about(&first, |first| Ok(Claim::NoAlias(first, second?)))
    }

    /// Runs the function on inputs of its own making. A claim that a run contradicts is a fault,
    /// and one that no run puts to the test leaves the check undecided.
    #[track_caller]
    pub fn check(self) -> Result {
        let function = self.function.at_caller()?;
        let claims = self.claims.into_iter().collect::<Result<Vec<_>>>().at_caller()?;
        self.world.verify()?;
        hold(self.world, function, &claims, true).at_caller()
    }

    fn about(
        mut self,
        value: &dyn AsValue,
        claim: impl FnOnce(ValueHandle<'w>) -> Result<Claim<'w>>,
    ) -> Self {
        self.claims.push(value.value_in(self.world).and_then(|it| claim(self.world.watch(it))));
        self
    }
}

fn hold(world: &IrWorld, handle: FunctionHandle, claims: &[Claim], needs_each: bool) -> Result {
    let function = world.definition_of(&handle)?;
    let name = label(*function);
    if claims.is_empty() {
        return Err(Error::undecided(format!(
            "there is no claim about {name} that a run could test"
        )));
    }
    let mut referee = world.bulk_query(handle, || {
        let numbering = Numbering::of(world, function);
        let rules = claims.iter().map(|claim| claim.rule(&numbering)).collect::<Result<_>>()?;
        let mut loops = FxHashSet::default();
        for natural_loop in world.loops(handle).all() {
            for block in natural_loop.blocks() {
                loops
                    .insert((numbering.number(&natural_loop.header())?, numbering.number(&block)?));
            }
        }
        Result::<_>::Ok(Referee::new(rules, loops))
    })?;
    let mut fault = None;
    let sampled =
        Refinement::new().function_by_function().sample(world.ir(), function, &mut |id, run| {
            let Err((index, seen)) = referee.follow(run.machines[0], id, run.events[0]) else {
                return ControlFlow::Continue(());
            };
            fault = Some(format!(
                "a run of {name} contradicts the claim that {}\n{}\n  {seen}",
                claims[index], run.input
            ));
            ControlFlow::Break(())
        });
    if let Some(fault) = fault {
        return Err(Error::fault(fault));
    }
    let untested = referee.tested.iter().position(|is_tested| !is_tested);
    let problem = match (sampled, untested) {
        (Err(reason), _) => format!("no claim about {name} could be tested: {reason}"),
        (_, Some(index)) if needs_each || !referee.tested.contains(&true) => format!(
            "no run of {name} tested the claim that {}\n\
             its instructions did not run, a value was poison, or its expression is too large",
            claims[index]
        ),
        _ => return Ok(()),
    };
    Err(Error::undecided(problem))
}
