//! Building expressions.

use std::cmp::Ordering;
use std::ops::{Add, Mul, Neg, Sub};

use super::query::Query;
use super::{AddRec, Expr, ExprKind};
use crate::llvm::Ty;
use crate::llvm::analysis::Node;
use crate::{Error, Result};

/// An operand: an expression, or a number that takes its type from the other operand.
pub trait IntoExpr<'w> {
    #[doc(hidden)]
    fn expr_or_number(&self) -> Result<Expr<'w>, i64>;
}

impl<'w> IntoExpr<'w> for Expr<'w> {
    fn expr_or_number(&self) -> Result<Expr<'w>, i64> {
        Ok(*self)
    }
}

impl<'w> IntoExpr<'w> for AddRec<'w> {
    fn expr_or_number(&self) -> Result<Expr<'w>, i64> {
        Ok(self.0)
    }
}

impl<'w> IntoExpr<'w> for i64 {
    fn expr_or_number(&self) -> Result<Expr<'w>, i64> {
        Err(*self)
    }
}

macro_rules! operators {
    ($($operator:ident, $method:ident, $build:ident;)*) => {$(
        impl<'w, Right: IntoExpr<'w>> $operator<Right> for Expr<'w> {
            type Output = Expr<'w>;

            #[track_caller]
            fn $method(self, right: Right) -> Expr<'w> {
                self.derive(|query, left| query.$build(left, query.operand(&right, left)?))
            }
        }

        impl<'w, Right: IntoExpr<'w>> $operator<Right> for AddRec<'w> {
            type Output = Expr<'w>;

            #[track_caller]
            fn $method(self, right: Right) -> Expr<'w> {
                self.0.$method(right)
            }
        }

        impl<'w> $operator<Expr<'w>> for i64 {
            type Output = Expr<'w>;

            #[track_caller]
            fn $method(self, right: Expr<'w>) -> Expr<'w> {
                right.derive(|query, right| query.$build(query.operand(&self, right)?, right))
            }
        }
    )*};
}

operators! {
    Add, add, sum;
    Sub, sub, difference;
    Mul, mul, product;
}

impl<'w> Neg for Expr<'w> {
    type Output = Expr<'w>;

    #[track_caller]
    fn neg(self) -> Expr<'w> {
        self * -1
    }
}

impl<'w> Expr<'w> {
    /// The unsigned quotient.
    #[track_caller]
    pub fn udiv(self, divisor: impl IntoExpr<'w>) -> Expr<'w> {
        self.derive(|query, node| {
            Ok(query.evolution().quotient(node, query.divisor(node, &divisor)?))
        })
    }

    /// The unsigned remainder.
    #[track_caller]
    pub fn urem(self, divisor: impl IntoExpr<'w>) -> Expr<'w> {
        self.derive(|query, node| {
            Ok(query.evolution().remainder(node, query.divisor(node, &divisor)?))
        })
    }

    /// The signed maximum.
    #[track_caller]
    pub fn smax(self, other: impl IntoExpr<'w>) -> Expr<'w> {
        self.extremum(ExprKind::SMax, &other)
    }

    /// The signed minimum.
    #[track_caller]
    pub fn smin(self, other: impl IntoExpr<'w>) -> Expr<'w> {
        self.extremum(ExprKind::SMin, &other)
    }

    /// The unsigned maximum.
    #[track_caller]
    pub fn umax(self, other: impl IntoExpr<'w>) -> Expr<'w> {
        self.extremum(ExprKind::UMax, &other)
    }

    /// The unsigned minimum.
    #[track_caller]
    pub fn umin(self, other: impl IntoExpr<'w>) -> Expr<'w> {
        self.extremum(ExprKind::UMin, &other)
    }

    /// The unsigned minimum that ignores `other` if this is zero, as a loop with two exits counts.
    #[track_caller]
    pub fn umin_seq(self, other: impl IntoExpr<'w>) -> Expr<'w> {
        self.extremum(ExprKind::SequentialUMin, &other)
    }

    /// Extended with zeros to a width that is no smaller.
    #[track_caller]
    pub fn zext(self, bits: u32) -> Expr<'w> {
        self.resized(ExprKind::ZeroExtend, bits)
    }

    /// Extended with its sign to a width that is no smaller.
    #[track_caller]
    pub fn sext(self, bits: u32) -> Expr<'w> {
        self.resized(ExprKind::SignExtend, bits)
    }

    /// Cut to a width that is no larger.
    #[track_caller]
    pub fn trunc(self, bits: u32) -> Expr<'w> {
        self.resized(ExprKind::Truncate, bits)
    }

    /// A pointer's address, as an integer of its width.
    #[track_caller]
    pub fn ptr_to_int(self) -> Expr<'w> {
        self.derive(|query, node| {
            query.check_pointer(node)?;
            let evolution = query.evolution();
            evolution.cast(ExprKind::PtrToInt, node, evolution.index_type(node.ty())).ok_or_else(
                || {
                    Error::new(format!(
                        "the data layout gives {} no plain address",
                        query.describe(node)
                    ))
                },
            )
        })
    }

    #[track_caller]
    fn extremum(self, kind: ExprKind, other: &dyn IntoExpr<'w>) -> Expr<'w> {
        self.derive(|query, node| {
            let other = query.operand(other, node)?;
            query.check_comparable(node, other)?;
            Ok(query.evolution().extremum(kind, &[node, other]))
        })
    }

    #[track_caller]
    fn resized(self, kind: ExprKind, bits: u32) -> Expr<'w> {
        const WIDEST: u32 = 1 << 23;
        let (verb, direction) = match kind {
            ExprKind::Truncate => ("truncate", Ordering::Less),
            _ => ("extend", Ordering::Greater),
        };
        self.derive(|query, node| {
            query.check_integer(verb, node)?;
            match bits.cmp(&node.ty().bit_width()) {
                Ordering::Equal => Ok(node),
                change if change == direction && (1..=WIDEST).contains(&bits) => {
                    let cast = query.evolution().cast(kind, node, query.world.ctx().int_type(bits));
                    Ok(cast.expect("only a pointer's cast can fail"))
                }
                _ => bail!("cannot {verb} {} to {bits} bits", query.describe(node)),
            }
        })
    }
}

impl Query<'_, '_> {
    /// A number gets the type that can be added to `beside`.
    pub fn operand(&self, operand: &dyn IntoExpr, beside: Node) -> Result<Node> {
        match operand.expr_or_number() {
            Ok(expr) => self.node(expr),
            Err(number) => self.constant(self.evolution().index_type(beside.ty()), number),
        }
    }

    pub fn constant(&self, ty: Ty, number: i64) -> Result<Node> {
        if !ty.holds(number.into()) {
            bail!("{number} does not fit the type `{ty}`");
        }
        Ok(self.evolution().constant(ty, number))
    }

    fn sum(&self, left: Node, right: Node) -> Result<Node> {
        self.check_addable("add", left, right)?;
        if left.ty().is_ptr() && right.ty().is_ptr() {
            return Err(self.mismatch("add", left, right, "at most one may be a pointer"));
        }
        Ok(self.evolution().sum(&[left, right], 0))
    }

    fn difference(&self, left: Node, right: Node) -> Result<Node> {
        self.check_addable("subtract", left, right)?;
        self.evolution().difference(left, right).ok_or_else(|| {
            let rule = "a pointer can be taken only from a pointer with the same base\n\
                        to subtract addresses, use `ptr_to_int`";
            self.mismatch("subtract", left, right, rule)
        })
    }

    fn product(&self, left: Node, right: Node) -> Result<Node> {
        self.check_integers("multiply", left, right)?;
        Ok(self.evolution().product(&[left, right], 0))
    }

    fn divisor(&self, dividend: Node, divisor: &dyn IntoExpr) -> Result<Node> {
        let divisor = self.operand(divisor, dividend)?;
        self.check_integers("divide", dividend, divisor)?;
        if divisor.number(false) == Some(0) {
            bail!("cannot divide {} by zero", self.describe(dividend));
        }
        Ok(divisor)
    }
}
