//! A claim in the facade's terms, and the rule that it becomes in the interpreter's.

use std::fmt;
use std::ops::RangeInclusive;

use rustc_hash::FxHashMap;

use super::term::Term;
use crate::analysis::{Expr, Loop};
use crate::interpret::Slot;
use crate::llvm::{Func, Ty, Val};
use crate::world::{AsValue, BlockHandle, ValueHandle, label};
use crate::{IrWorld, Result};

pub enum Claim<'w> {
    Equals(ValueHandle<'w>, Expr<'w>),
    SignedRange(ValueHandle<'w>, RangeInclusive<i128>),
    UnsignedRange(ValueHandle<'w>, RangeInclusive<u128>),
    Count(Loop<'w>, Count<BlockHandle<'w>>, Expr<'w>),
    TripMultiple(Loop<'w>, u32),
    NoAlias(ValueHandle<'w>, ValueHandle<'w>),
}

#[derive(Clone, Copy)]
pub enum Count<Block> {
    Trips,
    /// With the block that the loop leaves from, if it holds only for that.
    Backedges(Option<Block>),
    MostBackedges,
}

pub enum Rule {
    Value(Slot, ValueRule),
    /// With the loop's header, and the blocks that it may leave from.
    Loop(u32, Vec<u32>, LoopRule),
    Apart(Slot, Slot),
}

pub enum ValueRule {
    Equals(Term),
    SignedRange(RangeInclusive<i128>),
    UnsignedRange(RangeInclusive<u128>),
}

pub enum LoopRule {
    Count(Count<u32>, Term),
    Multiple(u32),
}

/// The numbers that the interpreter gives to a function's values and blocks.
pub struct Numbering<'w> {
    pub world: &'w IrWorld,
    function: Func,
    numbers: FxHashMap<Val, u32>,
}

/// The bits of an integer or of a pointer's offset, as ScalarEvolution has them.
pub fn width_of(world: &IrWorld, ty: Ty) -> u32 {
    if ty.is_ptr() { world.ir().index_width(ty.address_space()) } else { ty.bit_width() }
}

impl<'w> Numbering<'w> {
    pub fn of(world: &'w IrWorld, function: Func) -> Numbering<'w> {
        let values = function.instructions().map(|it| *it).chain(function.arguments()).zip(0..);
        let numbers = values.chain(function.blocks().map(|it| *it).zip(0..)).collect();
        Numbering { world, function, numbers }
    }

    pub fn number(&self, value: &dyn AsValue) -> Result<u32> {
        let value = value.value_in(self.world)?;
        match self.numbers.get(&value) {
            Some(&number) => Ok(number),
            None => bail!(
                "{} is not an instruction or a parameter of {}",
                label(value),
                label(*self.function)
            ),
        }
    }

    fn scalar(&self, value: ValueHandle) -> Result<Slot> {
        let (slot, value) = (self.number(&value)?, value.live());
        if !value.ty().is_int() && !value.ty().is_ptr() {
            bail!("{} is neither an integer nor a pointer", label(value));
        }
        Ok(slot)
    }

    fn access(&self, value: ValueHandle) -> Result<Slot> {
        let (slot, value) = (self.number(&value)?, value.live());
        if value.as_inst().and_then(|it| it.accessed_extent()).is_none() {
            bail!("{} is not a load, a store or an atomic access", label(value));
        }
        Ok(slot)
    }

    fn of_loop(&self, natural_loop: Loop, rule: LoopRule) -> Result<Rule> {
        let blocks = natural_loop
            .exiting_blocks()
            .iter()
            .map(|block| self.number(block))
            .collect::<Result<_>>()?;
        Ok(Rule::Loop(self.number(&natural_loop.header())?, blocks, rule))
    }
}

impl Claim<'_> {
    pub fn rule(&self, numbering: &Numbering) -> Result<Rule> {
        Ok(match self {
            &Claim::Equals(value, expr) => {
                let (slot, term) = (numbering.scalar(value)?, Term::of(expr, numbering)?);
                if term.width != width_of(numbering.world, value.live().ty()) {
                    bail!("{} and `{expr}` have different widths", label(value.live()));
                }
                Rule::Value(slot, ValueRule::Equals(term))
            }
            Claim::SignedRange(value, range) => {
                Rule::Value(numbering.scalar(*value)?, ValueRule::SignedRange(range.clone()))
            }
            Claim::UnsignedRange(value, range) => {
                Rule::Value(numbering.scalar(*value)?, ValueRule::UnsignedRange(range.clone()))
            }
            &Claim::Count(natural_loop, count, expr) => {
                let count = match count {
                    Count::Trips => Count::Trips,
                    Count::Backedges(from) => {
                        Count::Backedges(from.map(|it| numbering.number(&it)).transpose()?)
                    }
                    Count::MostBackedges => Count::MostBackedges,
                };
                numbering
                    .of_loop(natural_loop, LoopRule::Count(count, Term::of(expr, numbering)?))?
            }
            &Claim::TripMultiple(natural_loop, multiple) => {
                numbering.of_loop(natural_loop, LoopRule::Multiple(multiple))?
            }
            &Claim::NoAlias(first, second) => {
                Rule::Apart(numbering.access(first)?, numbering.access(second)?)
            }
        })
    }
}

/// Completes "the claim that".
impl fmt::Display for Claim<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let name = |value: &ValueHandle| label(value.live());
        let header = |natural_loop: &Loop| label(natural_loop.header().live());
        match self {
            Claim::Equals(value, expr) => write!(out, "{} is `{expr}`", name(value)),
            Claim::SignedRange(value, range) => write!(out, "{} is in {range:?}", name(value)),
            Claim::UnsignedRange(value, range) => {
                write!(out, "{} is in {range:?}, as unsigned", name(value))
            }
            Claim::Count(natural_loop, count, expr) => {
                let what = match count {
                    Count::Trips => "runs".to_owned(),
                    Count::Backedges(None) => "goes back".to_owned(),
                    Count::Backedges(Some(from)) => {
                        format!("leaves from {} after going back", label(from.live()))
                    }
                    Count::MostBackedges => "goes back at most".to_owned(),
                };
                write!(out, "the loop of {} {what} `{expr}` times", header(natural_loop))
            }
            Claim::TripMultiple(natural_loop, multiple) => {
                write!(
                    out,
                    "the loop of {} runs a multiple of {multiple} times",
                    header(natural_loop)
                )
            }
            Claim::NoAlias(first, second) => {
                write!(out, "{} and {} do not alias", name(first), name(second))
            }
        }
    }
}
