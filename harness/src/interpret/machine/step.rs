//! The meaning of each instruction.

use super::Machine;
use crate::interpret::{
    AccessKind, Cause, Edge, Event, Function, FunctionId, Host, Instruction, Operation, Origin,
    Pointer, Program, Reply, Step, Stop, Until, Value,
};

impl Machine {
    pub(super) fn run(
        &mut self,
        host: &mut dyn Host,
        program: &Program,
        function: FunctionId,
        arguments: &[Value],
    ) -> Step<Reply> {
        let prepared = self.prepared.clone();
        self.enter_from_outside(program, function, arguments)?;
        loop {
            if self.events.is_empty() {
                self.run_fast(program, &prepared);
            } else {
                self.deliver_events(host)?;
                continue;
            }
            let ended = self.step(host, program);
            if !self.events.is_empty() {
                self.deliver_events(host)?;
            }
            if let Some(reply) = ended? {
                return Ok(reply);
            }
        }
    }

    pub(super) fn deliver_events(&mut self, host: &mut dyn Host) -> Step {
        let mut events = std::mem::take(&mut self.events);
        let delivered = events.drain(..).try_for_each(|event| host.observe(self, event));
        self.events = events;
        delivered
    }

    /// Runs one instruction. Gives a reply if that ended the outermost frame.
    fn step(&mut self, host: &mut dyn Host, program: &Program) -> Step<Option<Reply>> {
        let frame = self.frame();
        let (function, position, base) =
            (&program.functions[frame.function], frame.position, frame.base);
        let instruction = &function.instructions[position as usize];
        let Instruction { operation, flags, operands: slots, edges, .. } = instruction;
        match operation {
            Operation::Call(site) => {
                return self.call_site(host, program, function, instruction, site);
            }
            Operation::Return => return self.return_from(program, function, instruction),
            Operation::CatchSwitch
            | Operation::CatchPad
            | Operation::CleanupPad
            | Operation::CatchReturn
            | Operation::CleanupReturn => {
                return self.step_funclet(host, program, function, instruction);
            }
            _ => {}
        }
        let type_of = |index: usize| &*function.types[slots[index] as usize];
        let value_of = |index| self.get_as(base + slots[index] as usize, type_of(index));
        let (few, many): ([Value; 3], Vec<Value>);
        let operands = if slots.len() <= 3 {
            few = std::array::from_fn(|index| {
                if index < slots.len() { value_of(index) } else { Value::Void }
            });
            &few[..slots.len()]
        } else {
            many = (0..slots.len()).map(value_of).collect();
            &many
        };
        let (ty, flags) = (&*function.types[position as usize], *flags);
        let value = match operation {
            Operation::Alloca { size, alignment, starts_dead } => {
                let Value::Int(count) = &operands[0] else {
                    return Err(Stop::refused("an `alloca` whose size is poison or undef"));
                };
                let pointer =
                    self.allocate_on_stack(size.saturating_mul(count.saturated()), *alignment)?;
                if *starts_dead {
                    self.memory.set_alive(pointer.provenance, false);
                }
                pointer.into()
            }
            Operation::Load(how) => {
                let pointer = self.dereference(&operands[0], type_of(0), how.alignment)?;
                let value = self.load_as(pointer, ty, flags, *how)?;
                // A load of an aggregate does not read its padding.
                if instruction.metadata.as_ref().is_some_and(|set| set.invariant)
                    && (ty.part_count().is_none() || ty.is_vector())
                {
                    self.memory.start_invariant(pointer, ty.size, Until::Death);
                }
                value
            }
            Operation::Store(how) => {
                let pointer = self.dereference(&operands[1], type_of(1), how.alignment)?;
                self.store_as(pointer, type_of(0), &operands[0], flags, *how)?;
                Value::Void
            }
            Operation::Update(how, name) => {
                let pointer = self.dereference(&operands[0], type_of(0), how.alignment)?;
                let old = self.load_as(pointer, ty, flags, *how)?;
                let new = self.updated(name, ty, &old, &operands[1])?;
                self.store_as(pointer, ty, &new, flags, *how)?;
                old
            }
            Operation::CompareExchange(how) => {
                let pointer = self.dereference(&operands[0], type_of(0), how.alignment)?;
                self.compare_exchange(pointer, type_of(1), &operands[1..], flags, *how)?
            }
            Operation::Fence(how) => {
                self.note_access(AccessKind::Fence, Pointer::NULL, 0, &Value::Void, flags, *how);
                Value::Void
            }
            Operation::VaArg => {
                let list = self.dereference(&operands[0], type_of(0), 1)?;
                self.next_variadic(list, ty)?
            }
            Operation::Branch | Operation::Switch(_) | Operation::IndirectBranch => {
                let edge = self.chosen_edge(instruction, operands.first())?;
                return self.take(function, &edges[edge]).map(|()| None);
            }
            Operation::Unreachable => return Err(Stop::undefined("`unreachable` was reached")),
            Operation::LandingPad { .. } => self.landing_pad(function, instruction, ty)?,
            Operation::Resume => return self.resume(program, &operands[0]),
            Operation::Refuse(name) => return Err(Stop::refused(name)),
            _ => self.compute(operation, flags, ty, operands)?,
        };
        let value = match &instruction.metadata {
            Some(promises) => self.hold_to(&[promises], ty, value)?,
            None => value,
        };
        self.define(function, value);
        self.frame().position += 1;
        Ok(None)
    }

    /// Gives the running instruction its value.
    pub(super) fn define(&mut self, function: &Function, mut value: Value) {
        if self.choices.is_widening && self.choices.is_unwidened && value != Value::Void {
            let origin = Origin { site: self.site(), cause: Cause::AnyChoice };
            value = Value::poison(&function.types[self.frame().position as usize], origin);
            self.choices.is_unwidened = false;
        }
        let frame = self.frame();
        let (register, site) =
            (frame.base + frame.position as usize, function.site(frame.position));
        if frame.is_traced {
            self.events.push(Event::Value(site, value.clone()));
        }
        self.set(register, value);
    }

    fn chosen_edge(&mut self, instruction: &Instruction, condition: Option<&Value>) -> Step<usize> {
        match (&instruction.operation, condition) {
            (_, None) => Ok(0),
            (Operation::Switch(cases), Some(Value::Int(int))) => {
                let edge = cases.iter().position(|case| case == int).map_or(0, |case| case + 1);
                if self.observing.comparisons {
                    cases.iter().for_each(|case| self.note_comparison(int, case));
                }
                Ok(edge)
            }
            (_, Some(Value::Int(bit))) => Ok(usize::from(bit.is_zero())),
            (_, Some(Value::Pointer(target))) => {
                let function = self.frame().function;
                let block =
                    target.address.wrapping_sub(self.function_address(function).address + 1);
                (instruction.edges.iter().position(|edge| u64::from(edge.block) == block))
                    .ok_or_else(|| Stop::undefined("`indirectbr` to a block that it does not list"))
            }
            (_, Some(value @ Value::Poison(_))) => {
                Err(Stop::undefined("branch on poison").because_of(value))
            }
            _ => Err(Stop::undefined("branch on undef")),
        }
    }

    /// Goes along an edge, and gives the phis at its end their values.
    pub(super) fn take(&mut self, function: &Function, edge: &Edge) -> Step {
        let block = &function.blocks[edge.block as usize];
        self.spend((block.end - block.start).into())?;
        self.coverage[function.first_block + edge.block as usize] = true;
        let frame = self.frame();
        let (base, id) = (frame.base, frame.function);
        if frame.is_traced {
            self.events.push(Event::Block(id, edge.block));
        }
        let values: Vec<Value> =
            edge.moves.iter().map(|&(_, from)| self.get(base + from as usize)).collect();
        let mut moves = edge.moves.iter().zip(values);
        for phi in block.start..block.after_phis {
            let instruction = &function.instructions[phi as usize];
            self.frame().position = phi;
            if let Operation::Refuse(name) = &instruction.operation {
                return Err(Stop::refused(name));
            }
            let (_, value) = moves.next().expect("each phi has a value for each edge");
            let value =
                self.with_fast_math(instruction.flags, &function.types[phi as usize], value)?;
            self.define(function, value);
        }
        self.frame().position = block.after_phis;
        Ok(())
    }
}
