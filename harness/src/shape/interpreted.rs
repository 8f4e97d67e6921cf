//! A shape on the interpreter, which also shows poison and undefined behaviour.

use std::rc::Rc;

use super::execute::{Engine, Recorder, is_recorded};
use super::statement::CELLS;
use super::{Execution, Input};
use crate::interpret::{
    Byte, Call, Event, Explainer, Host, Kind, Layout, Machine, ObjectKind, Observing, Pointer,
    Program, Reason, Reply, Step, Stop, Value,
};
use crate::llvm::{Func, Mod};
use crate::{ErrorKind, IrWorld, Result};

pub(super) struct Interpreted {
    machine: Machine,
    module: Mod,
    outside: Outside,
}

struct Outside {
    recorder: Recorder,
    memory: Pointer,
    /// The blocks that the shape's own function went through, if it is traced.
    path: Vec<usize>,
}

impl Interpreted {
    pub fn new(
        world: &IrWorld,
        function: Func,
        steps: u64,
        is_traced: bool,
    ) -> Result<Interpreted> {
        world.verify()?;
        let (module, int) = (world.ir(), Layout::int(32));
        let roots: Vec<_> =
            [*function].into_iter().chain(module.global(Machine::CONSTRUCTORS)).collect();
        let program = Rc::new(Program::lower(module, &roots, None));
        let signature = &program.functions[0].signature;
        let is_int = |ty: &Layout| ty.kind == int.kind;
        if !matches!(&signature.parameters[..], [x, y, memory] if is_int(x) && is_int(y) && memory.is_pointer())
            || !is_int(&signature.result)
        {
            bail!(
                "`@{}` has the type `{}`, but is called as `i32 (i32, i32, ptr)`",
                function.name(),
                function.signature()
            );
        }
        let observing = Observing {
            traced: is_traced.then_some(0).into_iter().collect(),
            ..Observing::default()
        };
        let mut machine = Machine::new(program, observing, None).map_err(Stop::into_refusal)?;
        let memory = machine
            .memory
            .allocate(ObjectKind::Given(2), CELLS as u64 * int.size, 16)
            .map_err(Stop::into_refusal)?;
        let first: Vec<Byte> = (0..CELLS as u64)
            .flat_map(|cell| machine.memory.encode(&Value::int(32, cell), &int))
            .collect();
        machine.memory.poke(memory, &first);
        let mut outside = Outside { recorder: Recorder::default(), memory, path: Vec::new() };
        machine
            .construct(&mut outside)
            .map_err(|stop| Explainer { machine: &machine, module }.error(&stop))?;
        machine.memory.checkpoint();
        machine.limits.steps = steps;
        Ok(Interpreted { machine, module, outside })
    }

    pub fn into_path(self) -> Vec<usize> {
        self.outside.path
    }

    fn execute(&mut self, input: &Input) -> Step<Execution> {
        let (machine, outside) = (&mut self.machine, &mut self.outside);
        machine.reset();
        outside.recorder.start(input);
        let arguments =
            [Value::int(32, input.x as u64), Value::int(32, input.y as u64), outside.memory.into()];
        let end = match machine.call(outside, 0, &arguments)? {
            Reply::Return(value) => Ok(number(&value, "the result")? as i32),
            Reply::Throw(handle) => Err(machine.exception(handle)?),
        };
        let open_handlers = machine.library.exceptions.caught.len();
        Ok(outside.recorder.finish(input.clone(), outside.cells(machine)?, end, open_handlers))
    }
}

impl Engine for Interpreted {
    fn run(&mut self, input: Input) -> Result<Execution> {
        self.execute(&input).map_err(|stop| {
            let error = Explainer { machine: &self.machine, module: self.module }.error(&stop);
            // The limits are far above what the shape as it was built needs.
            input.blame(if matches!(stop.reason(), Reason::Limit(_)) {
                error.with_kind(ErrorKind::Fault)
            } else {
                error
            })
        })
    }
}

impl Outside {
    fn cells(&self, machine: &Machine) -> Step<[i32; CELLS]> {
        let mut cells = [0; CELLS];
        let object =
            machine.memory.object(self.memory.provenance).expect("it is older than the run");
        let mut index = 0;
        while index < CELLS
            && !machine.program.is_big_endian
            && let Some(pair) = object.plain_bits(object.base + 4 * index as u64, 8)
        {
            (cells[index], cells[index + 1]) = (pair as i32, (pair >> 32) as i32);
            index += 2;
        }
        while index < CELLS {
            let bytes: Vec<Byte> = object.bytes().skip(4 * index).take(4).collect();
            cells[index] =
                number(&machine.memory.decode(&bytes, &Layout::int(32)), "a cell of `%memory`")?
                    as i32;
            index += 1;
        }
        Ok(cells)
    }
}

impl Host for Outside {
    fn call(&mut self, machine: &mut Machine, call: &Call) -> Step<Option<Reply>> {
        let name = &call.callee.symbol.name;
        if !is_recorded(name) {
            return Ok(None);
        }
        let is_own = Recorder::sees_memory(name);
        let mut arguments = Vec::new();
        for (index, argument) in call.arguments.iter().enumerate() {
            match call.argument_type(index).kind {
                Kind::Int(..=64) => arguments.push(number(argument, "an argument")?),
                Kind::Pointer { .. } | Kind::Float(_) => {}
                _ => {
                    return Err(Stop::refused(
                        "recording an argument that is not an integer, a float or a pointer",
                    ));
                }
            }
        }
        let cells = if is_own { Some(self.cells(machine)?) } else { None };
        call.reply(machine, self.recorder.answer(name, arguments, cells)).map(Some)
    }

    fn observe(&mut self, _: &Machine, event: Event) -> Step {
        if let Event::Block(_, block) = event {
            self.path.push(block as usize);
        }
        Ok(())
    }
}

/// A shape as it was built has no poison and no `undef`.
fn number(value: &Value, what: &str) -> Step<i64> {
    let problem = match value {
        Value::Int(int) => return Ok(int.low_signed()),
        Value::Poison(_) => "poison",
        _ => "undef",
    };
    Err(Stop::new(Reason::Halted)
        .with_detail(format_args!("{what} is {problem}"))
        .because_of(value))
}
