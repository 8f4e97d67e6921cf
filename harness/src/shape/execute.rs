use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::build::{MAY_THROW, NOTE, TAIL_CALLEES};
use super::memory::{Memory, Placement};
use super::statement::{Body, CELLS, Statement};
use super::{Event, Execution, Input, Shape, Trace};
use crate::emit::declare;
use crate::error::Blame;
use crate::exec::{Exception, External, Jit, Kind, Scalar, Setup, Signature};
use crate::llvm::exec::Word;
use crate::llvm::{Func, Opcode, Position};
use crate::world::AsFunction;
use crate::{Error, IrWorld, Result};

/// Between them, each of the low bits of each argument is set and clear. `y` is never negative.
const ARGUMENTS: [(i32, i32); 4] = [(3, 14), (-4, 1), (5, 7), (10, 8)];
/// No shape has a handler for the last, except one that catches all.
const EXCEPTIONS: [Exception; 4] =
    [Exception::I32(41), Exception::F64(2.5), Exception::I8(9), Exception::I64(-1)];
/// What a filter's violation calls. As a C++ `unexpected` handler may, it throws something else.
const UNEXPECTED: &str = "__cxa_call_unexpected";
/// What really runs: the C++ runtime that shapes use, and what passes turn loads and stores into.
const RUNTIME: [&str; 15] = [
    "__cxa_allocate_exception",
    "__cxa_begin_catch",
    "__cxa_end_catch",
    "__cxa_free_exception",
    "__cxa_rethrow",
    "__cxa_throw",
    "__gcc_personality_v0",
    "__gxx_personality_v0",
    "_Unwind_Resume",
    "_ZSt9terminatev",
    "bcmp",
    "memcmp",
    "memcpy",
    "memmove",
    "memset",
];

/// The outside world, as a running shape sees it.
struct Recorder {
    memory: RefCell<Memory>,
    events: RefCell<Vec<Event>>,
    throws: RefCell<Vec<(usize, Exception)>>,
    chances_to_throw: Cell<usize>,
}

impl Shape {
    /// Runs a copy of the function that [`build`](Shape::build) made, as passes have left it.
    ///
    /// It runs on four pairs of arguments, and again with different calls throwing different
    /// types. An external function that a pass added is recorded, and returns zero. A store
    /// outside the shape's memory is an error.
    #[track_caller]
    pub fn execute(&self, world: &IrWorld, function: impl AsFunction) -> Result<Trace> {
        let recorder = Recorder::new().at_caller()?;
        let trace =
            self.compile(world, &function, &recorder).and_then(|jit| recorder.run_all(&jit));
        trace.map(Trace::new).at_caller()
    }

    /// The positions of the blocks that the shape goes through on an input.
    pub(crate) fn path(&self, input: &Input) -> Result<Vec<usize>> {
        const HOOK: &str = "shape.block";
        let (world, recorder) = (IrWorld::new(), Recorder::new()?);
        let function = self.build(&world);
        let int = world.ctx().int_type(32);
        let hook = declare(
            world.ir(),
            HOOK,
            world.ctx().void_type().returned_by(&[int], false),
            &["nounwind"],
        );
        for (block, position) in function.function_in(&world)?.blocks().zip(0..) {
            let before = block
                .instructions()
                .find(|inst| !matches!(inst.opcode(), Opcode::LLVMPHI | Opcode::LLVMLandingPad));
            world.editing(|| {
                hook.call_at(Position { block, before }, &[int.const_int(position, false)])
            });
        }
        let execution = recorder.run(
            &self.compile(&world, &function, &recorder)?,
            input.clone(),
            Placement::Middle,
        )?;
        let visits = execution.events.iter().filter(|event| *event.callee == *HOOK);
        Ok(visits.map(|event| event.arguments[0] as usize).collect())
    }

    fn compile<'a>(
        &self,
        world: &'a IrWorld,
        function: &dyn AsFunction,
        recorder: &'a Recorder,
    ) -> Result<Jit<'a>> {
        if self.uses_funclets {
            bail!(
                "a shape with funclets cannot run, because they need Windows's unwinder\nuse `with_exceptions()` to execute"
            );
        }
        let only = Some(world.definition_of(function)?);
        let recorded = world.ir().functions().filter(|function| is_recorded(*function));
        let externals = recorded.map(|it| recorder.stand_for(it)).collect::<Result<_>>()?;
        // A pass may turn one step into several.
        let step_limit = 1000 + 20 * most_statements_run(&self.body);
        Setup { externals, variables: Vec::new(), step_limit, only }.compile(world)
    }
}

fn most_statements_run(body: &Body) -> u64 {
    const MOST_ROUNDS: u64 = 4;
    let inside =
        |statement: &Statement| statement.bodies.iter().map(most_statements_run).sum::<u64>();
    body.iter().map(|statement| if statement.kind.is_loop() { MOST_ROUNDS } else { 1 } * (1 + inside(statement))).sum()
}

fn is_recorded(function: Func) -> bool {
    let is_real = |name: &str| name.starts_with("llvm.") || RUNTIME.contains(&name);
    function.is_declaration() && function.users().next().is_some() && !is_real(&function.name())
}

impl Recorder {
    fn new() -> Result<Recorder> {
        let (events, throws, chances_to_throw) = Default::default();
        Ok(Recorder { memory: RefCell::new(Memory::new()?), events, throws, chances_to_throw })
    }

    fn stand_for(&self, function: Func) -> Result<External<'_>> {
        let name = function.name();
        let Some(signature) = Signature::of(function) else {
            bail!(
                "the shape now uses `@{name}` of type `{}`, but only calls with integers, floats and pointers can be recorded\ngive it a body",
                function.signature()
            );
        };
        let may_throw = name == MAY_THROW || name == TAIL_CALLEES[1];
        let is_own = may_throw || name == NOTE || name == TAIL_CALLEES[0];
        let (callee, kinds) = (Rc::<str>::from(&*name), signature.parameters.clone());
        let body = move |words: &[Word]| {
            let signed = |(kind, word): (&Kind, &Word)| match kind {
                Kind::Int(bits) => Some((*word as i64) << (64 - bits) >> (64 - bits)),
                _ => None,
            };
            let (arguments, memory) = (
                kinds.iter().zip(words).filter_map(signed).collect(),
                is_own.then(|| self.memory.borrow_mut().cells()),
            );
            self.events.borrow_mut().push(Event { callee: callee.clone(), arguments, memory });
            if *callee == *UNEXPECTED {
                return Err(EXCEPTIONS[0].clone());
            }
            if may_throw {
                self.throw_if_due()?;
            }
            Ok(if is_own { words[0].wrapping_mul(5).wrapping_add(3) } else { 0 })
        };
        Ok(External { name, signature, body: RefCell::new(Box::new(body)) })
    }

    fn throw_if_due(&self) -> Result<(), Exception> {
        let chance = self.chances_to_throw.replace(self.chances_to_throw.get() + 1);
        let throws = self.throws.borrow();
        throws
            .iter()
            .find(|(call, _)| *call == chance)
            .map_or(Ok(()), |(_, exception)| Err(exception.clone()))
    }

    fn run_all(&self, jit: &Jit) -> Result<Vec<Execution>> {
        let mut executions = Vec::new();
        for (round, (x, y)) in ARGUMENTS.into_iter().enumerate() {
            let input = Input { x, y, throws: Vec::new() };
            executions.push(self.run(jit, input.clone(), Placement::Middle)?);
            let chances = self.chances_to_throw.get();
            for turn in (0..EXCEPTIONS.len()).filter(|_| chances > 0) {
                // Sixteen places, spread over the calls.
                let call = (turn * ARGUMENTS.len() + round) * chances
                    / (ARGUMENTS.len() * EXCEPTIONS.len());
                let exception =
                    |offset: usize| EXCEPTIONS[(round + turn + offset) % EXCEPTIONS.len()].clone();
                let mut throws = vec![(call, exception(0))];
                // The next call is likely to be in the handler.
                throws.extend((round % 2 == 1).then(|| (call + 1, exception(round))));
                executions.push(self.run(jit, Input { x, y, throws }, Placement::Middle)?);
            }
            // A store of what was there leaves no mark. Beside the edge of the page, it faults.
            for (placement, side) in [(Placement::Start, "before"), (Placement::End, "after")] {
                self.run(jit, input.clone(), placement).map_err(|error| {
                    error.map_message(|it| {
                        format!("{it}\nit reads or writes {side} the {CELLS} cells of `%memory`")
                    })
                })?;
            }
        }
        Ok(executions)
    }

    fn run(&self, jit: &Jit, input: Input, placement: Placement) -> Result<Execution> {
        let address = self.memory.borrow_mut().reset(placement);
        self.throws.replace(input.throws.clone());
        self.chances_to_throw.set(0);
        let signature = Signature {
            result: Kind::Int(32),
            parameters: vec![Kind::Int(32), Kind::Int(32), Kind::Pointer],
        };
        let words = [input.x.into_word(), input.y.into_word(), address];
        let end = jit.call_export(0, &signature, &words).map_err(|error| input.blame(error))?;
        let mut memory = self.memory.borrow_mut();
        if let Some(index) = memory.stray_store() {
            return Err(input.blame(Error::fault(format!(
                "the shape stores to cell {index}, outside the {CELLS} cells of `%memory`"
            ))));
        }
        Ok(Execution {
            input,
            events: self.events.take(),
            memory: memory.cells(),
            end: end.map(|word| word as i32),
            open_handlers: jit.open_handlers.get(),
        })
    }
}
