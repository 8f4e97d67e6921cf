//! The state of a run, and the steps that change it.
//!
//! `step` gives each instruction its meaning. `fast` takes a short cut where all operands are well
//! defined and nothing unusual happens, and leaves every other case to `step`.

mod access;
mod call;
mod constants;
mod fast;
mod frame;
mod funclet;
mod msvc;
mod promises;
mod step;
mod unwind;
mod unwinder;
mod variadic;

use std::cell::OnceCell;
use std::rc::Rc;

use self::fast::Prepared;
use self::frame::{Frame, Word};
use self::funclet::Funclet;

pub use self::unwind::Thrown;
pub use self::unwinder::find_unwinder;
use super::{
    Choice, ChoiceKind, Choices, Domain, Event, Function, FunctionId, Host, Int, Kind, Layout,
    Limit, Limits, Memory, Observing, Pointer, Program, Reply, Site, Step, Stop, Value, library,
};

/// How deeply library functions and hosts may call back, since that uses the native stack.
const MAX_CALLBACK_DEPTH: usize = 24;

pub struct Machine {
    pub program: Rc<Program>,
    pub memory: Memory,
    pub choices: Choices,
    pub limits: Limits,
    /// Whether each block of the program ever ran, from [`Function::first_block`]. A reset keeps it.
    pub coverage: Box<[bool]>,
    pub library: library::State,
    /// The exceptions that are in flight or being handled.
    pub thrown: Vec<Thrown>,
    observing: Observing,
    events: Vec<Event>,
    function_addresses: Vec<Pointer>,
    variable_addresses: Vec<Pointer>,
    prepared: Rc<[OnceCell<Prepared>]>,
    /// The function whose constants are being computed, which has no frame yet.
    preparing: Option<FunctionId>,
    frames: Vec<Frame>,
    /// The slots of all frames. One that no word can hold is in `boxed`, at the same position.
    registers: Box<[Word]>,
    boxed: Vec<Value>,
    boxed_constants: Vec<Value>,
    stack_objects: Vec<Pointer>,
    funclets: Vec<Funclet>,
    /// How many frames each function has.
    running: Box<[u32]>,
    steps: u64,
    callback_depth: usize,
}

impl Machine {
    /// Gives each global its address and its first value.
    ///
    /// A global that `like` has too gets the same address, so that pointers can be compared.
    pub fn new(
        program: Rc<Program>,
        observing: Observing,
        like: Option<&Machine>,
    ) -> Step<Machine> {
        let mut machine = Machine {
            memory: Memory::new(program.address_width, program.is_big_endian),
            choices: Choices::default(),
            limits: Limits::default(),
            coverage: vec![false; program.block_count].into(),
            library: library::State::default(),
            thrown: Vec::new(),
            observing,
            events: Vec::new(),
            function_addresses: Vec::new(),
            variable_addresses: Vec::new(),
            prepared: program.functions.iter().map(|_| OnceCell::new()).collect(),
            preparing: None,
            frames: Vec::new(),
            registers: Box::default(),
            boxed: Vec::new(),
            boxed_constants: Vec::new(),
            stack_objects: Vec::new(),
            funclets: Vec::new(),
            running: vec![0; program.functions.len()].into(),
            steps: 0,
            callback_depth: 0,
            program,
        };
        machine.place_globals(like)?;
        machine.memory.checkpoint();
        machine.reset();
        Ok(machine)
    }

    /// Goes back to the state before the first run, in time linear in what the runs changed.
    pub fn reset(&mut self) {
        self.memory.reset();
        self.memory.limit = self.limits.memory;
        self.choices.restart();
        self.library = library::State::default();
        self.thrown.clear();
        self.events.clear();
        for frame in self.frames.drain(..) {
            self.running[frame.function] = 0;
        }
        self.funclets.clear();
        self.stack_objects.clear();
        self.steps = 0;
    }

    /// Runs a function to its end, on a value of the right type for each parameter. A variadic one
    /// may get more, each an `i64`.
    ///
    /// A library function or a host may use it to call back. After a [`Stop`] the memory can still
    /// be read, and the machine needs a reset before it runs again.
    pub fn call(
        &mut self,
        host: &mut dyn Host,
        function: FunctionId,
        arguments: &[Value],
    ) -> Step<Reply> {
        let program = self.program.clone();
        let callee = &program.functions[function];
        let (fixed, is_variadic) =
            (callee.signature.parameters.len(), callee.signature.is_variadic);
        if !callee.is_defined()
            || arguments.len() < fixed
            || arguments.len() > fixed && !is_variadic
        {
            return Err(Stop::refused(format_args!(
                "a call of `@{}` from outside the module",
                callee.symbol.name
            )));
        }
        if self.callback_depth == MAX_CALLBACK_DEPTH {
            return Err(Stop::limit(Limit::Depth, MAX_CALLBACK_DEPTH));
        }
        self.memory.limit = self.limits.memory;
        self.callback_depth += 1;
        let ended = self.run(host, &program, function, arguments);
        self.callback_depth -= 1;
        ended.map_err(|stop| self.with_stack(stop))
    }

    /// How many instructions have run since the reset, counted a block at a time.
    pub fn steps(&self) -> u64 {
        self.steps
    }

    /// Counts work that is not an instruction, such as that of a long `memcpy`.
    pub fn spend(&mut self, steps: u64) -> Step {
        self.steps = self.steps.saturating_add(steps);
        if self.steps > self.limits.steps {
            return Err(Stop::limit(Limit::Steps, self.limits.steps));
        }
        Ok(())
    }

    /// The instruction that is running.
    pub fn site(&self) -> Site {
        match self.frames.last() {
            Some(frame) => self.program.functions[frame.function].site(frame.position),
            None => Site::OUTSIDE,
        }
    }

    /// The function that is running.
    pub fn function(&self) -> Option<&Function> {
        self.frames.last().map(|frame| &self.program.functions[frame.function])
    }

    /// The instruction that is running, and then each call that led to it.
    pub fn stack(&self) -> impl Iterator<Item = Site> {
        let frames = self.frames.iter().rev();
        frames.map(|frame| self.program.functions[frame.function].site(frame.position))
    }

    pub fn choose(&mut self, kind: ChoiceKind, domain: Domain) -> Int {
        let site = self.site();
        self.choices.answer(Choice { kind, domain, site })
    }

    /// The first is the default. If they are all equal, nothing is asked.
    pub fn choose_among(
        &mut self,
        kind: ChoiceKind,
        options: impl IntoIterator<Item = Int>,
    ) -> Int {
        let mut distinct = Vec::new();
        for option in options {
            if !distinct.contains(&option) {
                distinct.push(option);
            }
        }
        if distinct.len() == 1 {
            distinct.remove(0)
        } else {
            self.choose(kind, Domain::OneOf(distinct))
        }
    }

    /// Records that the run took one of several ways, where the others cannot be listed.
    pub fn note(&mut self, kind: ChoiceKind) {
        if self.choices.is_recording {
            let site = self.site();
            self.choices.note(kind, site);
        }
    }

    /// Turns the comparisons' events on or off, which is cheap.
    pub fn observe_comparisons(&mut self, is_on: bool) {
        self.observing.comparisons = is_on;
    }

    pub(super) fn note_comparison(&mut self, left: &Int, right: &Int) {
        if self.observing.comparisons {
            let (site, left, right) = (self.site(), left.clone(), right.clone());
            self.events.push(Event::Comparison { site, left, right });
        }
    }

    /// Whether an object may be at address zero, for a pointer type in the running function.
    pub fn null_is_valid(&self, pointer: &Layout) -> bool {
        let function = self.preparing.map(|id| &self.program.functions[id]).or(self.function());
        !matches!(pointer.kind, Kind::Pointer { space: 0, .. })
            || function.is_some_and(|function| function.attributes.function.null_is_valid)
    }

    fn with_stack(&self, mut stop: Stop) -> Stop {
        if stop.0.stack.is_empty() {
            stop.0.stack = self.stack().collect();
            if let (Some(frame), Some(function)) = (self.frames.last(), self.function()) {
                let operands = function.instructions[frame.position as usize].operands.iter();
                stop.0.operands =
                    operands.map(|&slot| self.get(frame.base + slot as usize)).collect();
            }
        }
        stop
    }
}
