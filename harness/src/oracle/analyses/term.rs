//! An expression of ScalarEvolution as plain data, and its value at a moment of a run.

use inkwell::types::BasicTypeEnum;

use super::claim::Numbering;
use crate::Result;
use crate::analysis::{Expr, ExprKind};
use crate::interpret::{Int, Machine, Slot};

/// An expression is evaluated as a tree, which may be far larger than what LLVM stores.
const MAX_NODES: usize = 512;

pub struct Term {
    pub width: u32,
    node: Node,
    operands: Vec<Term>,
}

enum Node {
    Constant(Int),
    Register(Slot),
    Global(String),
    /// With the header of its loop.
    Recurrence(u32),
    Operator(ExprKind),
    /// It has no value that a run shows.
    Opaque,
}

/// What a term is evaluated in.
pub struct Moment<'a> {
    pub machine: &'a Machine,
    /// The last value of each instruction and parameter, if that is well defined.
    pub registers: &'a [Option<Int>],
    /// For each block that heads a loop, how often that has gone back since it was entered.
    pub iterations: &'a [u64],
}

pub fn is_small(expr: Expr) -> bool {
    let mut waiting = vec![expr];
    for _ in 0..MAX_NODES {
        let Some(next) = waiting.pop() else { return true };
        waiting.extend(next.operands());
    }
    false
}

impl Term {
    pub fn of(expr: Expr, numbering: &Numbering) -> Result<Term> {
        if is_small(expr) {
            Term::lower(expr, numbering)
        } else {
            Ok(Term::leaf(expr, numbering, Node::Opaque))
        }
    }

    fn leaf(expr: Expr, numbering: &Numbering, node: Node) -> Term {
        let width = match expr.ty() {
            BasicTypeEnum::IntType(ty) => ty.get_bit_width(),
            ty => {
                let text = ty.print_to_string().to_string();
                let space = text.trim_matches(|letter: char| !letter.is_ascii_digit()).parse();
                numbering.world.ir().index_width(space.unwrap_or(0))
            }
        };
        Term { width, node, operands: Vec::new() }
    }

    fn lower(expr: Expr, numbering: &Numbering) -> Result<Term> {
        let mut term = Term::leaf(expr, numbering, Node::Opaque);
        term.node = match (expr.kind(), expr.as_unknown(), expr.as_add_rec()) {
            (ExprKind::Constant, ..) => {
                let narrow = expr.as_unsigned().map(|number| Int::new(term.width, number.into()));
                let number = narrow.or_else(|| Int::parse(term.width, &expr.to_string()));
                number.map_or(Node::Opaque, Node::Constant)
            }
            (_, Some(unknown), _) => match unknown.live() {
                value if value.is_global() && !value.name().is_empty() => {
                    Node::Global(value.name())
                }
                value if value == value.ty().zero() => Node::Constant(Int::zero(term.width)),
                value if value.is_constant() => Node::Opaque,
                _ => Node::Register(numbering.number(&unknown)?),
            },
            (.., Some(recurrence)) => {
                Node::Recurrence(numbering.number(&recurrence.in_loop().header())?)
            }
            (kind, ..) => Node::Operator(kind),
        };
        term.operands = expr
            .operands()
            .into_iter()
            .map(|it| Term::lower(it, numbering))
            .collect::<Result<_>>()?;
        Ok(term)
    }

    /// `None` if it depends on poison, on `undef` or on a division by zero.
    pub fn value(&self, moment: &Moment) -> Option<Int> {
        let (machine, width) = (moment.machine, self.width);
        let mut operands = self.operands.iter().map(|operand| operand.value(moment));
        let kind = match &self.node {
            Node::Constant(number) => return Some(number.clone()),
            Node::Register(slot) => return moment.registers[*slot as usize].clone(),
            Node::Global(name) => {
                let variable =
                    machine.program.variable_named(name).map(|it| machine.variable_address(it));
                let function =
                    || machine.program.function_named(name).map(|it| machine.function_address(it));
                return Some(Int::new(width, variable.or_else(function)?.address.into()));
            }
            Node::Recurrence(header) => {
                // Each operand counts as often as a binomial coefficient of the iteration says.
                let iteration = u128::from(moment.iterations[*header as usize]);
                let (mut sum, mut coefficient) = (Int::zero(width), 1u128);
                for (operand, index) in operands.zip(0..) {
                    sum = sum.add(&operand?.mul(&Int::new(width, coefficient)));
                    coefficient =
                        coefficient.checked_mul(iteration.saturating_sub(index))? / (index + 1);
                }
                return Some(sum);
            }
            Node::Operator(ExprKind::VScale) => {
                return Some(Int::new(width, machine.program.vscale?.into()));
            }
            Node::Operator(kind) => *kind,
            Node::Opaque => return None,
        };
        let mut result = operands.next()??;
        while !(kind == ExprKind::SequentialUMin && result.is_zero())
            && let Some(next) = operands.next()
        {
            let next = next?;
            let is_signed = matches!(kind, ExprKind::SMax | ExprKind::SMin);
            let is_maximum = matches!(kind, ExprKind::SMax | ExprKind::UMax);
            result = match kind {
                ExprKind::Add => result.add(&next),
                ExprKind::Mul => result.mul(&next),
                ExprKind::UDiv if next.is_zero() => return None,
                ExprKind::UDiv => result.udiv(&next),
                _ if result.compare(&next, is_signed).is_gt() == is_maximum => result,
                _ => next,
            };
        }
        Some(result.extend(width, kind == ExprKind::SignExtend))
    }
}
