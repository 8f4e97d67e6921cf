//! Values and memory. No operation here can make poison or leave the memory.

use super::Builder;
use crate::emit::{Emitter, Flags, Predicate};
use crate::llvm::{Opcode, Val};
use crate::shape::statement::{CELLS, VARIABLES};

impl Builder {
    pub(super) fn constant(&self, number: u8) -> Val {
        self.int.const_int(number.into(), false)
    }

    pub(super) fn operand(&self, code: &mut Emitter, operand: u8) -> Val {
        match operand {
            0..4 => code.get(self.variables[usize::from(operand)]),
            4 | 5 => self.arguments[usize::from(operand - 4)],
            6.. => self.constant(operand - 6),
        }
    }

    /// The operand's lowest bits.
    pub(super) fn masked(&self, code: &mut Emitter, operand: u8, mask: u8) -> Val {
        if operand >= 6 {
            return self.constant((operand - 6) & mask);
        }
        let value = self.operand(code, operand);
        *code.push(value.new_binary(Opcode::LLVMAnd, self.constant(mask)))
    }

    pub(super) fn condition(&self, code: &mut Emitter, [test, left, right]: [u8; 3]) -> Val {
        // Never a constant on the left, so that few branches are decided before they run.
        let left = left % 6;
        let (left, predicate, right) = match test % 4 {
            0 | 1 => (self.masked(code, left, 1 << (right % 4)), Predicate::Ne, self.constant(0)),
            2 => (self.operand(code, left), Predicate::Slt, self.operand(code, right)),
            _ => (self.operand(code, left), Predicate::Ugt, self.operand(code, right)),
        };
        *code.push(left.new_compare(predicate, right))
    }

    pub(super) fn set(&mut self, code: &mut Emitter, variable: u8, value: Val) {
        let index = usize::from(variable) % VARIABLES;
        self.is_assigned[index] = true;
        code.set(self.variables[index], value);
    }

    pub(super) fn assign(
        &mut self,
        code: &mut Emitter,
        variable: u8,
        operator: u8,
        [left, right]: [u8; 2],
    ) {
        use Opcode::*;
        let opcode =
            [LLVMAdd, LLVMSub, LLVMMul, LLVMXor, LLVMOr, LLVMLShr][usize::from(operator % 6)];
        let left = self.operand(code, left % 6);
        let right = if opcode == LLVMLShr {
            self.masked(code, right, 7)
        } else {
            self.operand(code, right)
        };
        let result = code.push(left.new_binary(opcode, right));
        self.set(code, variable, *result);
    }

    pub(super) fn load(&mut self, code: &mut Emitter, variable: u8, cell: u8, stride: u8) {
        let address = self.address(code, cell, stride);
        let loaded = code.push(self.module.new_load(self.int, address));
        self.set(code, variable, *loaded);
    }

    pub(super) fn store(&mut self, code: &mut Emitter, value: u8, cell: u8, stride: u8) {
        let (value, address) = (self.operand(code, value), self.address(code, cell, stride));
        code.push(self.module.new_store(value, address));
    }

    fn address(&self, code: &mut Emitter, cell: u8, stride: u8) -> Val {
        let index = match (self.loops.iter().rev().find_map(|(_, counter)| *counter), stride % 4) {
            // A counter is below 4, so this is at most 3 * 3 + 3.
            (Some(counter), stride @ 1..) => {
                let scaled = code.push(
                    counter
                        .new_binary(Opcode::LLVMMul, self.constant(stride))
                        .with_flags(Flags::NSW),
                );
                *code.push(
                    scaled
                        .new_binary(Opcode::LLVMAdd, self.constant(cell % 4))
                        .with_flags(Flags::NSW),
                )
            }
            _ => self.masked(code, cell, CELLS as u8 - 1),
        };
        *code.push(self.arguments[2].new_gep(self.int, &[index]).with_flags(Flags::INBOUNDS))
    }

    /// A result that depends on every variable that was assigned, so that a wrong phi shows.
    pub(super) fn digest(&self, code: &mut Emitter) -> Val {
        let mut digest = code.get(self.variables[0]);
        for index in (1..VARIABLES).filter(|index| self.is_assigned[*index]) {
            let value = code.get(self.variables[index]);
            digest = *code.push(value.new_binary(Opcode::LLVMSub, digest));
        }
        digest
    }
}
