//! Arithmetic on floats and vectors of them.

use super::Mutator;
use super::chain::Link;
use super::constant::Role;
use super::mutator::Table;
use crate::llvm::Opcode::{self, *};
use crate::llvm::Val;

pub(super) const FLOAT_OPERATORS: &Table<Opcode> =
    &[(10, LLVMFAdd), (9, LLVMFSub), (10, LLVMFMul), (7, LLVMFDiv), (1, LLVMFRem)];

pub(super) const FLOAT_PAIRS: [&str; 5] =
    ["llvm.minnum", "llvm.maxnum", "llvm.minimum", "llvm.maximum", "llvm.copysign"];

const ROUNDINGS: [&str; 5] = ["llvm.floor", "llvm.ceil", "llvm.trunc", "llvm.round", "llvm.rint"];

const LINKS: &Table<Link> = &[
    (10, |this, value| this.compute(value.new_fneg())),
    (6, |this, value| this.of_own_type("llvm.fabs", &[value])),
    (6, |this, value| this.of_two(value, &FLOAT_PAIRS)),
    (2, |this, value| this.of_own_type("llvm.sqrt", &[value])),
    (2, |this, value| {
        let name = this.pick(&ROUNDINGS);
        this.of_own_type(name, &[value])
    }),
    (2, |this, value| {
        let name = this.pick(&["llvm.fma", "llvm.fmuladd"]);
        let operands = [value, this.partner(value, Role::Any), this.partner(value, Role::Any)];
        this.of_own_type(name, &operands)
    }),
    (3, Mutator::mathematics),
    // Leaves the answer for later code.
    (1, |this, value| {
        let classes = this.random.below(1 << 10) & this.random.below(1 << 10);
        let classes = this.ctx.int_type(32).const_integer(classes as i128);
        this.of_own_type("llvm.is.fpclass", &[value, classes]);
        value
    }),
];

impl Mutator {
    pub(super) fn float_arithmetic(&mut self, value: Val) -> Val {
        if self.percent(32) {
            return self.styled(LINKS)(self, value);
        }
        let opcode = self.styled(FLOAT_OPERATORS);
        self.with_partner(value, opcode)
    }
}
