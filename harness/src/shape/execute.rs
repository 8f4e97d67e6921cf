use std::cell::{Cell, RefCell};
use std::rc::Rc;

use super::build::{MAY_THROW, NOTE, TAIL_CALLEES};
use super::interpreted::Interpreted;
use super::memory::Memory;
use super::native::Native;
use super::statement::{Body, CELLS, Statement};
use super::{Event, Execution, Input, Shape, Trace};
use crate::error::Blame;
use crate::exec::Exception;
use crate::llvm::Func;
use crate::llvm::exec::Word;
use crate::world::AsFunction;
use crate::{ErrorKind, IrWorld, Result, tally};

/// Between them, each of the low bits of each argument is set and clear. `y` is never negative.
const ARGUMENTS: [(i32, i32); 4] = [(3, 14), (-4, 1), (5, 7), (10, 8)];
/// Those are so small that nothing overflows, and a wrong `nsw` would not show without these.
const EXTREMES: [(i32, i32); 2] = [(i32::MAX, i32::MAX), (i32::MIN, 1 << 30)];
/// No shape has a handler for the last, except one that catches all.
const EXCEPTIONS: [Exception; 4] =
    [Exception::I32(41), Exception::F64(2.5), Exception::I8(9), Exception::I64(-1)];
/// What a filter's violation calls. As a C++ `unexpected` handler may, it throws something else.
const UNEXPECTED: &str = "__cxa_call_unexpected";
/// What really runs: the C++ runtime that shapes use, and what passes turn loads and stores into.
const RUNTIME: [&str; 16] = [
    "__cxa_allocate_exception",
    "__cxa_begin_catch",
    "__cxa_end_catch",
    "__cxa_free_exception",
    "__cxa_rethrow",
    "__cxa_throw",
    "__gcc_personality_v0",
    "__gxx_personality_v0",
    "_CxxThrowException",
    "_Unwind_Resume",
    "_ZSt9terminatev",
    "bcmp",
    "memcmp",
    "memcpy",
    "memmove",
    "memset",
];

/// What runs a shape.
pub(super) trait Engine {
    fn run(&mut self, input: Input) -> Result<Execution>;
}

/// The outside world, as a running shape sees it.
#[derive(Default)]
pub(super) struct Recorder {
    events: RefCell<Vec<Event>>,
    throws: RefCell<Vec<(usize, Exception)>>,
    chances_to_throw: Cell<usize>,
}

impl Shape {
    /// Interprets the function that [`build`](Shape::build) made, as passes have left it.
    ///
    /// It runs on four pairs of small arguments, again with different calls throwing different
    /// types, and on two pairs that make arithmetic overflow. An external function that a pass
    /// added is recorded, and returns zero. Undefined behaviour is an error, as is poison in a
    /// result, an argument or the shape's memory.
    ///
    /// If a pass added something that the interpreter has no model of, the shape runs on the JIT.
    #[track_caller]
    pub fn execute(&self, world: &IrWorld, function: impl AsFunction) -> Result<Trace> {
        tally::watch_runs();
        let function = world.definition_of(&function).at_caller()?;
        match self.interpreted(world, function, false).and_then(|mut engine| run_all(&mut engine)) {
            Err(error) if error.kind() == ErrorKind::Undecided && !self.uses_funclets => {
                self.run_natively(world, function)
            }
            trace => trace,
        }
        .at_caller()
    }

    /// Like [`execute`](Shape::execute), with machine code and this machine's unwinder.
    ///
    /// It is slower and cannot see poison, but it also tests code generation.
    #[track_caller]
    pub fn execute_on_jit(&self, world: &IrWorld, function: impl AsFunction) -> Result<Trace> {
        tally::watch_runs();
        world
            .definition_of(&function)
            .and_then(|function| self.run_natively(world, function))
            .at_caller()
    }

    /// The positions of the blocks that the shape goes through on an input.
    pub(crate) fn path(&self, input: &Input) -> Result<Vec<usize>> {
        let world = IrWorld::new();
        let mut engine = self.interpreted(&world, self.build(&world).function_in(&world)?, true)?;
        engine.run(input.clone())?;
        Ok(engine.into_path())
    }

    fn interpreted(&self, world: &IrWorld, function: Func, is_traced: bool) -> Result<Interpreted> {
        const INSTRUCTIONS_IN_AN_ITERATION: u64 = 100;
        Interpreted::new(
            world,
            function,
            INSTRUCTIONS_IN_AN_ITERATION * self.most_iterations(),
            is_traced,
        )
    }

    fn run_natively(&self, world: &IrWorld, function: Func) -> Result<Trace> {
        if self.uses_funclets {
            bail!(
                "a shape with funclets cannot run on the JIT, because they need Windows's unwinder\nuse `execute`"
            );
        }
        let (recorder, memory) = (Recorder::default(), RefCell::new(Memory::new()?));
        run_all(&mut Native::compile(world, function, self.most_iterations(), &recorder, &memory)?)
    }

    /// A pass may turn one step into several.
    fn most_iterations(&self) -> u64 {
        1000 + 20 * most_statements_run(&self.body)
    }
}

fn most_statements_run(body: &Body) -> u64 {
    const MOST_ROUNDS: u64 = 4;
    let inside =
        |statement: &Statement| statement.bodies.iter().map(most_statements_run).sum::<u64>();
    body.iter().map(|statement| if statement.kind.is_loop() { MOST_ROUNDS } else { 1 } * (1 + inside(statement))).sum()
}

pub(super) fn is_recorded(declared: &str) -> bool {
    declared.starts_with("shape.") || !declared.starts_with("llvm.") && !RUNTIME.contains(&declared)
}

fn may_throw(callee: &str) -> bool {
    callee == MAY_THROW || callee == TAIL_CALLEES[1]
}

fn run_all(engine: &mut dyn Engine) -> Result<Trace> {
    let mut executions = Vec::new();
    for (round, (x, y)) in ARGUMENTS.into_iter().enumerate() {
        let calm = engine.run(Input { x, y, throws: Vec::new() })?;
        let chances = calm.events.iter().filter(|event| may_throw(&event.callee)).count();
        executions.push(calm);
        for turn in (0..EXCEPTIONS.len()).filter(|_| chances > 0) {
            // Sixteen places, spread over the calls.
            let call =
                (turn * ARGUMENTS.len() + round) * chances / (ARGUMENTS.len() * EXCEPTIONS.len());
            let exception =
                |offset: usize| EXCEPTIONS[(round + turn + offset) % EXCEPTIONS.len()].clone();
            let mut throws = vec![(call, exception(0))];
            // The next call is likely to be in the handler.
            throws.extend((round % 2 == 1).then(|| (call + 1, exception(round))));
            executions.push(engine.run(Input { x, y, throws })?);
        }
    }
    let listed = executions.len();
    for (x, y) in EXTREMES {
        executions.push(engine.run(Input { x, y, throws: Vec::new() })?);
    }
    Ok(Trace::new(executions, listed))
}

impl Recorder {
    /// Whether the callee is one of the shape's own, which might read the memory.
    pub fn sees_memory(callee: &Rc<str>) -> bool {
        may_throw(callee) || **callee == *NOTE || **callee == *TAIL_CALLEES[0]
    }

    pub fn start(&self, input: &Input) {
        self.events.borrow_mut().clear();
        self.throws.replace(input.throws.clone());
        self.chances_to_throw.set(0);
    }

    /// Records a call, with its integer arguments and the memory if it sees that.
    pub fn answer(
        &self,
        callee: &Rc<str>,
        arguments: Vec<i64>,
        memory: Option<[i32; CELLS]>,
    ) -> Result<Word, Exception> {
        let result =
            memory.and(arguments.first()).map_or(0, |first| first.wrapping_mul(5).wrapping_add(3));
        self.events.borrow_mut().push(Event { callee: callee.clone(), arguments, memory });
        if **callee == *UNEXPECTED {
            return Err(EXCEPTIONS[0].clone());
        }
        if may_throw(callee) {
            let chance = self.chances_to_throw.replace(self.chances_to_throw.get() + 1);
            if let Some((_, exception)) =
                self.throws.borrow().iter().find(|(call, _)| *call == chance)
            {
                return Err(exception.clone());
            }
        }
        Ok(result as Word)
    }

    pub fn finish(
        &self,
        input: Input,
        memory: [i32; CELLS],
        end: Result<i32, Exception>,
        open_handlers: usize,
    ) -> Execution {
        Execution { input, events: self.events.take(), memory, end, open_handlers }
    }
}
