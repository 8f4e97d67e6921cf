use super::Prepared;
use crate::interpret::machine::frame::Word;
use crate::interpret::{Flags, Function, FunctionId, Machine, Operation, Slot};

impl Machine {
    #[inline]
    pub(super) fn call_fast(
        &mut self,
        caller: &Function,
        position: usize,
        id: FunctionId,
        callee: &Function,
        prepared: &Prepared,
    ) -> bool {
        let instruction = &caller.instructions[position];
        let Operation::Call(site) = &instruction.operation else { return false };
        let (from, steps) = (self.frame().base, self.steps + callee.blocks[0].end as u64);
        let recurses = callee.attributes.function.norecurse && self.running[id] > 0;
        if prepared.is_traced || recurses || steps > self.limits.steps {
            return false;
        }
        let Ok(base) = self.reserve_registers(callee, &prepared.constants) else { return false };
        let mut index = 0;
        while index < callee.attributes.parameters.len() {
            let word = self.registers[from + instruction.operands[index] as usize];
            if !site.attributes.parameters[index].surely_admits(word, &self.memory)
                || !callee.attributes.parameters[index].surely_admits(word, &self.memory)
            {
                return false;
            }
            self.registers[base + callee.first_parameter() + index] = word;
            index += 1;
        }
        (self.steps, self.coverage[callee.first_block]) = (steps, true);
        let mut frame = self.frame_at(id, base, base + callee.types.len(), false);
        self.guard(&mut frame, callee, &site.attributes);
        self.running[id] += 1;
        self.frames.push(frame);
        true
    }

    #[inline]
    pub(super) fn return_fast(
        &mut self,
        functions: &[Function],
        callee: &Function,
        slot: Option<Slot>,
    ) -> bool {
        let [.., below, frame] = &self.frames[..] else { return false };
        let instruction = &functions[below.function].instructions[below.position as usize];
        let Operation::Call(site) = &instruction.operation else { return false };
        let word = match slot {
            Some(slot) => self.registers[frame.base + slot as usize],
            None => Word::ZERO,
        };
        let is_plain = !frame.is_outermost
            && !below.is_traced
            && instruction.edges.is_empty()
            && instruction.metadata.is_none()
            && !instruction.flags.has(Flags::FAST_MATH)
            && !site.attributes.function.noreturn
            && site.attributes.result.dereferenceable == 0
            && site.attributes.result.surely_admits(word, &self.memory)
            && callee.attributes.result.surely_admits(word, &self.memory);
        if is_plain {
            self.registers[below.base + below.position as usize] = word;
            self.pop_frame(true);
            self.frame().position += 1;
        }
        is_plain
    }
}
