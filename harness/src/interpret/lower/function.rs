use std::mem::take;

use rustc_hash::FxHashMap;

use super::types::check_modelled;
use super::{Lowering, Unmodelled};
use crate::interpret::{
    Block, Body, Constant, Edge, Flags, Function, Instruction, Operation, Personality, Slot, Type,
    find_unwinder, intrinsic, library,
};
use crate::llvm::{Func, Inst, Opcode, Val, eh};

/// The registers and blocks of the function that is being lowered.
#[derive(Default)]
struct Locals {
    slots: FxHashMap<Val, Slot>,
    block_numbers: FxHashMap<Val, u32>,
    types: Vec<Type>,
    constants: Vec<Constant>,
    /// The moves along the edges from one block to another.
    moves: FxHashMap<(u32, u32), Vec<(Slot, Slot)>>,
}

impl Lowering {
    pub(super) fn function(
        &mut self,
        function: Func,
        first_site: u32,
        first_block: usize,
    ) -> Function {
        let (mut locals, mut blocks, mut all) = (Locals::default(), Vec::new(), Vec::new());
        let count = function.instruction_count() as usize;
        // Most instructions bring no constant of their own.
        locals.slots.reserve(count + count / 2);
        for (block, number) in function.blocks().zip(0..) {
            let start = all.len() as Slot;
            let mut after_phis = start;
            for instruction in block.instructions() {
                after_phis += Slot::from(instruction.opcode() == Opcode::LLVMPHI);
                self.add_slot(&mut locals, *instruction);
                all.push((instruction, number));
            }
            locals.block_numbers.insert(*block, number);
            blocks.push(Block { start, after_phis, end: all.len() as Slot });
        }
        for argument in function.arguments() {
            self.add_slot(&mut locals, argument);
        }
        let mut instructions: Vec<Instruction> = Vec::with_capacity(count);
        for &(inst, block) in &all {
            instructions.push(self.instruction(
                &mut locals,
                inst,
                instructions.len() as Slot,
                block,
            ));
        }
        for (block, from) in blocks.iter().zip(0..) {
            let last = block.end as usize - 1;
            instructions[last].edges = locals.edges(all[last].0, from);
        }
        let (symbol, signature) = (self.symbol(*function), self.signature(function.signature()));
        Function {
            attributes: self.call_attributes(*function, signature.parameters.len() as u32),
            convention: function.convention(),
            body: self.body(function, &symbol.name),
            personality: personality(function),
            has_addressed_blocks: function.blocks().any(|block| block.is_addressed()),
            instructions: instructions.into(),
            blocks: blocks.into(),
            constants: take(&mut locals.constants).into(),
            types: locals.types.into(),
            symbol,
            signature,
            first_site,
            first_block,
        }
    }

    fn body(&mut self, function: Func, name: &str) -> Body {
        match function.intrinsic_stem() {
            Some(stem) => {
                if stem == "llvm.vscale" {
                    self.vscale();
                }
                Body::Intrinsic(stem.as_str().into(), intrinsic::find(&stem))
            }

            None if function.is_declaration() => {
                Body::Declared(find_unwinder(name).or_else(|| library::find(name)))
            }
            None => Body::Defined,
        }
    }

    fn add_slot(&mut self, locals: &mut Locals, value: Val) -> Slot {
        let slot = locals.types.len() as Slot;
        locals.slots.insert(value, slot);
        locals.types.push(self.ty(value.ty()));
        slot
    }

    fn slot(&mut self, locals: &mut Locals, value: Val) -> Result<Slot, Unmodelled> {
        if let Some(&slot) = locals.slots.get(&value) {
            return check_modelled(&locals.types[slot as usize]).map(|()| slot);
        }
        check_modelled(&self.ty(value.ty()))?;
        locals.constants.push(self.constant(value)?);
        Ok(self.add_slot(locals, value))
    }

    fn instruction(
        &mut self,
        locals: &mut Locals,
        inst: Inst,
        own: Slot,
        block: u32,
    ) -> Instruction {
        let (operation, operands) = self
            .operation_and_operands(locals, inst, own, block)
            .unwrap_or_else(|name| (Operation::Refuse(name.into()), Box::default()));
        let (flags, metadata) = (Flags(inst.operator_flags()), self.metadata(inst));
        Instruction { operation, flags, operands, edges: Box::default(), metadata }
    }

    fn operation_and_operands(
        &mut self,
        locals: &mut Locals,
        inst: Inst,
        own: Slot,
        block: u32,
    ) -> Result<(Operation, Box<[Slot]>), Unmodelled> {
        check_modelled(&locals.types[own as usize])?;
        let mut values = inst.all_operands();
        if inst.is_terminator() {
            values.retain(|value| value.as_block().is_none());
        }
        let mut slots = Vec::with_capacity(values.len());
        for &value in &values {
            slots.push(self.slot(locals, value)?);
        }
        if inst.opcode() != Opcode::LLVMPHI {
            return Ok((self.operation(inst, &values, &slots)?, slots.into()));
        }
        for (source, edge) in slots.into_iter().zip(0..) {
            let from = locals.block_numbers[&*inst.incoming_block(edge)];
            let moves = locals.moves.entry((from, block)).or_default();
            // A block that branches here twice is listed twice, with one value.
            if moves.last().is_none_or(|&(phi, _)| phi != own) {
                moves.push((own, source));
            }
        }
        Ok((Operation::Phi, Box::default()))
    }
}

impl Locals {
    fn edges(&self, terminator: Inst, from: u32) -> Box<[Edge]> {
        let edge = |index| {
            let block = self.block_numbers[&*terminator.successor(index)];
            Edge {
                block,
                moves: self.moves.get(&(from, block)).cloned().unwrap_or_default().into(),
            }
        };
        (0..terminator.successor_count()).map(edge).collect()
    }
}

fn personality(function: Func) -> Personality {
    match function.personality_used().map(eh::Personality::of) {
        None | Some(eh::Personality::Other | eh::Personality::Cxx) => Personality::Cxx,
        Some(eh::Personality::GnuC) => Personality::C,
        Some(eh::Personality::Rust) => Personality::Rust,
        Some(eh::Personality::MsvcCxx) => Personality::MsvcCxx,
        Some(_) => Personality::Unmodelled,
    }
}
