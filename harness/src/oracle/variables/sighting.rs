//! The values that source variables take in a traced run.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::expression::{Bits, evaluate};
use crate::interpret::{Event, FunctionId, Program, Slot, Value};
use crate::llvm::audit::Binding;
use crate::llvm::{Func, Mod, Val};

/// A source variable, by a number that is the same in both modules.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variable(usize);

#[derive(Clone, Copy)]
pub struct Sighting {
    pub variable: Variable,
    pub binding: Binding,
    /// Absent if it has none, or none that is followed.
    pub value: Option<Bits>,
}

/// The bindings of both modules, read as each function first runs.
pub struct Tables {
    globals: [Vec<Val>; 2],
    /// For each block of a function.
    rules: FxHashMap<Func, Rc<[Vec<Rule>]>>,
    variables: FxHashMap<(String, String, u32), Variable>,
}

/// A binding, in the interpreter's terms.
struct Rule {
    variable: Variable,
    binding: Binding,
    /// The instruction that it stands before.
    position: Slot,
    operands: Option<Vec<Operand>>,
    expression: Vec<u64>,
}

enum Operand {
    Slot(Slot),
    Constant(Bits),
}

struct Frame {
    rules: Rc<[Vec<Rule>]>,
    first_site: u32,
    values: Vec<Option<Bits>>,
    block: Option<u32>,
    /// The first instruction that is not known to have run.
    next: Slot,
}

impl Tables {
    pub fn new(modules: [Mod; 2]) -> Tables {
        let (rules, variables) = Default::default();
        Tables { globals: modules.map(Mod::globals), rules, variables }
    }

    /// `side` is 0 for the earlier module, and 1 for the later.
    ///
    /// A value stays as it is until its block runs again, so a block's bindings are read as it is
    /// left. Of one that may have been left early, the earlier module's all count, and the later
    /// one's only as far as it is known to have got.
    pub fn sightings(&mut self, side: usize, program: &Program, events: &[Event]) -> Vec<Sighting> {
        let (mut frames, mut seen) = (Vec::<Frame>::new(), Vec::new());
        let leave = |frame: Frame, seen: &mut Vec<Sighting>| {
            frame.read_block(if side == 0 { Slot::MAX } else { frame.next }, seen);
        };
        for event in events {
            match (event, frames.last_mut()) {
                (Event::Enter(function), _) => frames.push(self.frame(side, program, *function)),
                (Event::Leave(_), Some(_)) => {
                    frames.pop().into_iter().for_each(|it| leave(it, &mut seen))
                }
                (Event::Block(function, block), Some(frame)) => {
                    frame.read_block(Slot::MAX, &mut seen);
                    frame.block = Some(*block);
                    frame.next = program.functions[*function].blocks[*block as usize].after_phis;
                }
                (Event::Value(site, value), Some(frame)) => {
                    let slot = site.0.wrapping_sub(frame.first_site);
                    if let Some(register) = frame.values.get_mut(slot as usize) {
                        *register = bits_of(value);
                        frame.next = frame.next.max(slot + 1);
                    }
                }
                _ => {}
            }
        }
        frames.into_iter().for_each(|frame| leave(frame, &mut seen));
        seen
    }

    fn frame(&mut self, side: usize, program: &Program, id: FunctionId) -> Frame {
        let lowered = &program.functions[id];
        let function = self.globals[side][lowered.symbol.position].as_func().expect("it has run");
        if !self.rules.contains_key(&function) {
            let rules = self.read_rules(function);
            self.rules.insert(function, rules);
        }
        let (rules, values) = (self.rules[&function].clone(), vec![None; lowered.first_constant()]);
        Frame { rules, first_site: lowered.first_site, values, block: None, next: 0 }
    }

    fn read_rules(&mut self, function: Func) -> Rc<[Vec<Rule>]> {
        let registers = function.instructions().map(|it| *it).chain(function.arguments());
        let slots: FxHashMap<Val, Slot> = registers.zip(0..).collect();
        let operand = |value: Val| match (slots.get(&value), value.as_signed()) {
            (Some(slot), _) => Some(Operand::Slot(*slot)),
            (_, Some(number)) => Some(Operand::Constant(Bits {
                bits: number as u128,
                width: value.ty().bit_width(),
            })),
            _ => None,
        };
        let mut rule = |position: Slot, binding: Binding| {
            let (name, next) =
                ((binding.subprogram(), binding.name(), binding.line()), self.variables.len());
            let has_value = binding.is_plain_value() && !binding.is_killed();
            Rule {
                variable: *self.variables.entry(name).or_insert(Variable(next)),
                binding,
                position,
                operands: has_value
                    .then(|| binding.operands().into_iter().map(operand).collect())
                    .flatten(),
                expression: binding.expression(),
            }
        };
        let rules = function.blocks().map(|block| {
            let bindings = block.instructions().flat_map(|instruction| {
                let position = slots[&*instruction];
                instruction.bindings_before().into_iter().map(move |binding| (position, binding))
            });
            bindings.map(|(position, binding)| rule(position, binding)).collect()
        });
        rules.collect()
    }
}

impl Frame {
    fn read_block(&self, last: Slot, seen: &mut Vec<Sighting>) {
        let Some(block) = self.block else { return };
        let value_of = |operand: &Operand| match operand {
            Operand::Slot(slot) => self.values[*slot as usize],
            Operand::Constant(bits) => Some(*bits),
        };
        for rule in self.rules[block as usize].iter().take_while(|rule| rule.position <= last) {
            let operands: Option<Vec<Bits>> =
                rule.operands.as_ref().and_then(|operands| operands.iter().map(value_of).collect());
            let value = operands.and_then(|operands| evaluate(&rule.expression, &operands));
            seen.push(Sighting { variable: rule.variable, binding: rule.binding, value });
        }
    }
}

fn bits_of(value: &Value) -> Option<Bits> {
    match value {
        Value::Int(int) => Some(Bits { bits: int.low128(), width: int.width().min(128) }),
        _ => None,
    }
}
