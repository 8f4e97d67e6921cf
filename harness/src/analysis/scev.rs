use std::fmt;

use inkwell::types::IntType;

use super::Expr;
use super::expr::check_printable;
use super::names::printed_whole;
use super::query::Query;
use super::subject::Subject;
use crate::error::Blame;
use crate::llvm::{Ty, Val};
use crate::world::{AsFunction, AsValue, ValueHandle, label};
use crate::{IrWorld, Result};

/// The ScalarEvolution of a function. It stays good across edits and passes.
///
/// Its `Display` form is its [`report`](Scev::report).
#[derive(Clone, Copy)]
pub struct Scev<'w> {
    pub(super) subject: Subject<'w>,
}

impl IrWorld {
    /// The ScalarEvolution of a function, or of a proxy sequence.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// let f = ir!(world, fn f(a: *i32, n: i64) { for i in 0..n { let p = &a[2 * i]; } });
    /// let address = world.scev(f).of(f.p).as_add_rec().unwrap();
    /// assert_eq!(address.start(), world.scev(f).of(f.a));
    /// assert_eq!(address.step().as_constant(), Some(8));
    /// ```
    #[track_caller]
    pub fn scev(&self, function: impl AsFunction) -> Scev<'_> {
        Scev { subject: Subject::new(self, &function).or_panic() }
    }
}

impl<'w> Scev<'w> {
    /// The expression of an integer or a pointer: an argument, an instruction or a constant.
    #[track_caller]
    pub fn of(self, value: impl AsValue) -> Expr<'w> {
        self.expr_of(&value).or_panic()
    }

    /// Like [`of`](Scev::of), with an error where that panics.
    #[track_caller]
    pub fn try_of(self, value: impl AsValue) -> Result<Expr<'w>> {
        self.expr_of(&value).at_caller()
    }

    /// Each argument and instruction that is an integer or a pointer, in order, with its expression.
    #[track_caller]
    pub fn all(self) -> Vec<(ValueHandle<'w>, Expr<'w>)> {
        let all = self.subject.ask(|query| {
            let pair = |value| (query.world.watch(value), query.expr(query.node_of(value)));
            Ok(query.analysable_values().map(pair).collect())
        });
        all.or_panic()
    }

    /// A constant, which must fit the type as a signed or an unsigned number.
    #[track_caller]
    pub fn constant(self, ty: IntType<'w>, number: i64) -> Expr<'w> {
        let constant = self.subject.ask(|query| {
            let ty = Ty::of(&ty);
            if ty.context() != query.world.ctx() {
                bail!("the type `{ty}` belongs to another world");
            }
            Ok(query.expr(query.constant(ty, number)?))
        });
        constant.or_panic()
    }

    /// What `opt -passes='print<scalar-evolution>'` prints for the function, whatever was asked
    /// before. It is an error if the expressions are too large to print.
    #[track_caller]
    pub fn report(self) -> Result<String> {
        let report = self.subject.ask(|query| {
            let session = query.session;
            query.check_report_size()?;
            let body = printed_whole(session.function, || session.fresh_evolution().report());
            let name = session.function.name();
            Ok(format!(
                "Printing analysis 'Scalar Evolution Analysis' for function '{name}':\n{body}"
            ))
        });
        report.at_caller()
    }

    fn expr_of(self, value: &dyn AsValue) -> Result<Expr<'w>> {
        self.subject.ask(|query| {
            let value = query.value(value)?;
            if !is_analysable(&value) {
                bail!(
                    "{} has no expression: its type is `{}`, and ScalarEvolution knows only integers and pointers",
                    label(value),
                    value.ty()
                );
            }
            Ok(query.expr(query.node_of(value)))
        })
    }
}

impl Query<'_, '_> {
    fn analysable_values(&self) -> impl Iterator<Item = Val> {
        self.session.function.locals().filter(is_analysable)
    }

    /// A chain of instructions prints each of its prefixes, so the sum is limited as well.
    fn check_report_size(&self) -> Result {
        const MOST_NODES: u64 = 20_000_000;
        let (evolution, mut total) = (self.session.fresh_evolution(), 0);
        for value in self.analysable_values() {
            let node = evolution.of(value);
            check_printable(node, || format!("the expression of {}", label(value)))?;
            total += u64::from(node.size());
            if total > MOST_NODES {
                bail!(
                    "the report on {} is too large to print: it has over {MOST_NODES} operators and operands\n\
                     ask for single values with `of`",
                    label(*self.session.function)
                );
            }
        }
        Ok(())
    }
}

fn is_analysable(value: &Val) -> bool {
    let ty = value.ty();
    ty.is_int() || ty.is_ptr()
}

impl fmt::Display for Scev<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.report().or_panic())
    }
}
