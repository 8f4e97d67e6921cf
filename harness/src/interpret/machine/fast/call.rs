//! The short cuts from one frame to another.

use std::cell::OnceCell;

use super::Prepared;
use super::plan::fits_exactly;
use super::shortcut::Shortcut;
use crate::interpret::machine::frame::{BOXED, Word};
use crate::interpret::{Flags, Function, FunctionId, Machine, Operation, Program, Slot};

#[derive(Clone, Copy)]
struct Code<'a> {
    functions: &'a [Function],
    prepared: &'a [OnceCell<Prepared>],
}

impl Machine {
    /// Runs up to the first instruction that needs `step`.
    pub(in crate::interpret::machine) fn run_fast(
        &mut self,
        program: &Program,
        prepared: &[OnceCell<Prepared>],
    ) {
        let code = Code { functions: &program.functions, prepared };
        let mut running = Some(self.frame().function);
        while let Some(id) = running
            && let Some(own) = prepared[id].get()
        {
            let function = &code.functions[id];
            let position = self.run_within_frame(function, &own.shortcuts);
            running = match own.shortcuts[position] {
                Shortcut::Call(callee, is_checked) => {
                    self.call_fast(code, function, position, callee, is_checked)
                }
                Shortcut::IndirectCall(slot) => {
                    self.call_indirectly(code, function, position, slot)
                }
                Shortcut::Return(slot, is_checked) => {
                    self.return_fast(code, function, slot, is_checked)
                }
                _ => None,
            };
        }
    }

    fn call_indirectly(
        &mut self,
        code: Code,
        caller: &Function,
        position: usize,
        slot: Slot,
    ) -> Option<FunctionId> {
        let Operation::Call(site) = &caller.instructions[position].operation else { return None };
        let register = self.frame().base + slot as usize;
        let word = Some(self.registers[register]).filter(|word| word.tag < BOXED)?;
        let id = self
            .function_at(word.pointer())
            .filter(|&id| fits_exactly(site, &code.functions[id]))?;
        self.call_fast(code, caller, position, id, true)
    }

    /// Gives the function that is then running. A callee that `step` never entered is left to it.
    #[inline(always)]
    fn call_fast(
        &mut self,
        code: Code,
        caller: &Function,
        position: usize,
        id: FunctionId,
        is_checked: bool,
    ) -> Option<FunctionId> {
        let (instruction, callee) = (&caller.instructions[position], &code.functions[id]);
        let (Operation::Call(site), Some(prepared)) =
            (&instruction.operation, code.prepared[id].get())
        else {
            return None;
        };
        let (from, steps) = (self.frame().base, self.steps + callee.blocks[0].end as u64);
        let recurses = self.running[id] > 0 && callee.attributes.function.norecurse;
        if prepared.is_traced || recurses || steps > self.limits.steps {
            return None;
        }
        let Ok(base) = self.reserve_registers(callee, &prepared.constants) else { return None };
        let mut index = 0;
        while index < callee.attributes.parameters.len() {
            let word = self.registers[from + instruction.operands[index] as usize];
            let is_admitted = || {
                site.attributes.parameters[index].surely_admits(word, &self.memory)
                    && callee.attributes.parameters[index].surely_admits(word, &self.memory)
            };
            if word.tag >= BOXED || is_checked && !is_admitted() {
                return None;
            }
            self.registers[base + callee.first_parameter() + index] = word;
            index += 1;
        }
        (self.steps, self.coverage[callee.first_block]) = (steps, true);
        self.running[id] += 1;
        let mut frame = self.frame_at(id, base, base + callee.types.len(), false);
        if callee.attributes.constrain_memory
            || site.attributes.constrain_memory
            || instruction.flags.0 & Flags::TAIL.0 != 0
        {
            self.guard(&mut frame, callee, &site.attributes, instruction.flags);
        }
        self.frames.push(frame);
        Some(id)
    }

    /// Gives the function that is then running.
    #[inline(always)]
    fn return_fast(
        &mut self,
        code: Code,
        callee: &Function,
        slot: Option<Slot>,
        is_checked: bool,
    ) -> Option<FunctionId> {
        let [.., below, frame] = &*self.frames else { return None };
        let (id, position) = (below.function, below.position as usize);
        let landing = code.prepared[id].get()?.landings[position].as_ref()?;
        let word = match slot {
            Some(slot) => self.registers[frame.base + slot as usize],
            None => Word::ZERO,
        };
        let is_admitted = || {
            let call = &code.functions[id].instructions[position].operation;
            matches!(call, Operation::Call(site) if site.attributes.result.surely_admits(word, &self.memory))
                && callee.attributes.result.surely_admits(word, &self.memory)
        };
        if frame.is_outermost
            || word.tag >= BOXED
            || (is_checked || landing.is_checked) && !is_admitted()
        {
            return None;
        }
        self.registers[below.base + position] = word;
        let mut next = position as Slot + 1;
        if let Some(jump) = &landing.jump {
            (next, self.coverage[jump.block]) = (jump.target, true);
            self.steps += jump.steps as u64;
        }
        self.pop_frame(true);
        self.frame().position = next;
        Some(id)
    }
}
