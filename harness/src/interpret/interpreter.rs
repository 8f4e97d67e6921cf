use std::cell::RefCell;
use std::ffi::OsStr;

use std::rc::Rc;

use super::recording::Recording;
use super::run::{Ending, Run};
use super::{
    Call, Choice, Domain, Event, Explainer, Host, Int, Layout, Limit, Limits, Machine, Program,
    Reason, Reply, Step, Stop, arguments, library,
};
use crate::error::Blame;
use crate::exec::{Arguments, Closure, External, Kind, Passed};
use crate::llvm::{Func, Val};
use crate::random::Random;
use crate::world::{AsFunction, AsValue, bare, label, unknown_name};
use crate::{Error, IrWorld, Result};

/// Sets up a run of a function. Made by [`IrWorld::interpret`].
#[must_use = "nothing runs until `call`"]
pub struct Interpreter<'a> {
    world: &'a IrWorld,
    function: Result<Func>,
    watched: Vec<Result<Val>>,
    externals: Vec<External<'a>>,
    limits: Limits,
    seed: Option<u64>,
    vscale: Option<u32>,
    inherits_output: bool,
}

/// What the function is called with.
#[derive(Clone, Copy)]
enum Start<'s> {
    Arguments(&'s [Kind], &'s [Passed<'s>]),
    CommandLine(&'s [Vec<u8>]),
}

impl IrWorld {
    /// Starts to set up a run of a function on the interpreter, which knows poison and undefined
    /// behaviour.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// world.parse("define i8 @next(i8 %x) { %y = add nsw i8 %x, 1 \n ret i8 %y }")?;
    /// assert_eq!(world.interpret("next").call((1i8,))?.result::<i8>()?, 2);
    /// assert_eq!(world.interpret("next").call((127i8,))?.to_string(), "i8 poison");
    /// # Ok::<(), Error>(())
    /// ```
    pub fn interpret(&self, function: impl AsFunction) -> Interpreter<'_> {
        let (function, (watched, externals, limits, seed, vscale, inherits_output)) =
            (self.definition_of(&function), Default::default());
        Interpreter {
            world: self,
            function,
            watched,
            externals,
            limits,
            seed,
            vscale,
            inherits_output,
        }
    }
}

impl<'a> Interpreter<'a> {
    /// Records each value of an instruction or a parameter, and the memory that it accesses.
    pub fn watch(mut self, value: impl AsValue) -> Self {
        self.watched.push(value.value_in(self.world));
        self
    }

    /// Gives a closure for a declared function. It throws by returning `Err(Exception)`.
    ///
    /// A pointer that it gets is an address in the interpreter's memory, which Rust cannot read.
    pub fn define<Parameters, Body: Closure<Parameters> + 'a>(
        mut self,
        name: &str,
        mut body: Body,
    ) -> Self {
        let body = RefCell::new(Box::new(move |arguments: &[_]| body.call(arguments)) as Box<_>);
        self.externals.push(External {
            name: bare(name).to_owned(),
            signature: Body::signature(),
            body,
        });
        self
    }

    /// Makes each free choice at random, such as the value of a `freeze` or an object's address.
    ///
    /// The same seed gives the same run. With no seed, free bits are zero.
    pub fn seed(mut self, seed: u64) -> Self {
        self.seed = Some(seed);
        self
    }

    /// The factor in the length of scalable vectors. The default is 2, if `vscale_range` allows.
    #[track_caller]
    pub fn vscale(mut self, vscale: u32) -> Self {
        assert!(vscale.is_power_of_two(), "vscale is a power of two, and {vscale} is not");
        self.vscale = Some(vscale);
        self
    }

    /// How many instructions may run. The default is 100 million.
    pub fn step_limit(mut self, steps: u64) -> Self {
        self.limits.steps = steps;
        self
    }

    /// How many bytes the run may allocate at one time. The default is 256 MiB.
    pub fn memory_limit(mut self, bytes: u64) -> Self {
        self.limits.memory = bytes;
        self
    }

    /// How deeply calls may nest. The default is 100,000.
    pub fn depth_limit(mut self, calls: usize) -> Self {
        self.limits.depth = calls;
        self
    }

    /// Sends what the run prints to this process's own streams, rather than to [`Run::stdout`] and
    /// [`Run::stderr`].
    pub fn inherit_output(mut self) -> Self {
        self.inherits_output = true;
        self
    }

    /// Verifies the module, runs its constructors, and runs the function.
    ///
    /// The run works on a copy of what a reference points to, and copies it back into a `&mut`.
    /// Undefined behaviour is an error, as is an exception that leaves the function.
    #[track_caller]
    pub fn call(self, arguments: impl Arguments) -> Result<Run<'a>> {
        let run = self.try_call(arguments)?;
        match run.exception() {
            Some(exception) => Err(Error::fault(format!(
                "the function threw {exception}\nuse `try_call` if it should"
            )))
            .at_caller(),
            None => Ok(run),
        }
    }

    /// Like [`call`](Interpreter::call), and an exception is for [`Run::exception`] to give.
    #[track_caller]
    pub fn try_call(self, arguments: impl Arguments) -> Result<Run<'a>> {
        let (kinds, passed) = arguments.pass_all();
        self.run(Start::Arguments(&kinds, &passed)).at_caller()
    }

    /// Runs the function as a program's `main`, and then what `exit` runs. The command line starts
    /// with the program's name. The result is the exit status, as an `i32`.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// world.parse(
    ///     "declare i32 @puts(ptr)
    ///      define i32 @main(i32 %count, ptr %words) {
    ///        %name = load ptr, ptr %words
    ///        call i32 @puts(ptr %name)
    ///        ret i32 %count
    ///      }",
    /// )?;
    /// let run = world.interpret("main").call_as_main(["greet", "you"])?;
    /// assert_eq!((run.result::<i32>()?, run.stdout()), (2, &b"greet\n"[..]));
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn call_as_main(
        self,
        command_line: impl IntoIterator<Item: AsRef<OsStr>>,
    ) -> Result<Run<'a>> {
        let words = command_line.into_iter().map(|word| word.as_ref().as_encoded_bytes().to_vec());
        self.run(Start::CommandLine(&words.collect::<Vec<_>>())).at_caller()
    }

    fn run(self, start: Start) -> Result<Run<'a>> {
        let (world, function, module) = (self.world, self.function?, self.world.ir());
        let watched = self.watched.into_iter().collect::<Result<Vec<_>>>()?;
        world.verify()?;
        self.externals.iter().try_for_each(|external| check_declared(world, &external.name))?;
        let mut roots = vec![*function];
        Recording::add_owners(&watched, &mut roots)?;
        roots.extend(module.global(Machine::CONSTRUCTORS));
        roots.extend(module.global(Machine::DESTRUCTORS));
        let program = Rc::new(Program::lower(module, &roots, self.vscale));
        let signature = &program.functions[0].signature;
        let (fits, passed) = match start {
            Start::Arguments(kinds, passed) => {
                (arguments::fit(kinds, &signature.parameters), passed)
            }
            Start::CommandLine(_) => (library::suits_main(signature), &[][..]),
        };
        if !fits {
            let given = match start {
                Start::Arguments(kinds, _) => {
                    kinds.iter().map(Kind::to_string).collect::<Vec<_>>().join(", ")
                }
                Start::CommandLine(_) => "i32, ptr, ptr".to_owned(),
            };
            bail!(
                "{} has the type `{}`, but is called with ({given})",
                label(*function),
                function.signature()
            );
        }
        let (recording, observing) = Recording::new(&program, &roots, &watched);
        let mut machine =
            Machine::new(program.clone(), observing, None).map_err(Stop::into_refusal)?;
        machine.limits = self.limits;
        machine.library.output.is_inherited = self.inherits_output;
        if let Some(seed) = self.seed {
            let mut random = Random(seed);
            machine.memory.placement = random.next() | 1;
            machine.choices.steering =
                Some(Box::new(move |_, choice| random_answer(&mut random, choice)));
        }
        let mut host = Outside { externals: &self.externals, recording };
        let mut execute = || {
            if let Start::CommandLine(words) = start {
                let status = machine.run_main(&mut host, 0, words)?;
                return Ok((Ending::Returned(Layout::int(32), status), Vec::new()));
            }
            machine.construct(&mut host)?;
            let values = arguments::pass(&mut machine, passed, &signature.parameters)?;
            let ending = match machine.call(&mut host, 0, &values)? {
                Reply::Return(value) => Ending::Returned(signature.result.clone(), value),
                Reply::Throw(handle) => Ending::Threw(machine.exception(handle)?),
            };
            Step::Ok((ending, values))
        };
        let ended = execute();
        let explainer = Explainer { machine: &machine, module };
        let (ending, values) = ended.map_err(|stop| with_advice(explainer.error(&stop), &stop))?;
        if let (Err((position, origin)), Ending::Returned(..)) =
            (arguments::take_back(&machine, passed, &values), &ending)
        {
            let origin = explainer.origin(origin);
            return Err(Error::fault(format!(
                "the memory of argument {position} holds poison, from {origin}"
            )));
        }
        Ok(Run::new(world, explainer, ending, host.recording))
    }
}

fn check_declared(world: &IrWorld, name: &str) -> Result {
    let is_declared = |function: &Func| function.is_declaration();
    if world.ir().function(name).filter(is_declared).is_none() {
        let names = world.ir().functions().filter(is_declared).map(|function| function.name());
        return Err(unknown_name(
            &format!("the module declares no function `@{name}` for a closure to define"),
            name,
            names,
        ));
    }
    Ok(())
}

fn with_advice(error: Error, stop: &Stop) -> Error {
    let advice = match stop.reason() {
        Reason::Limit(Limit::Steps) => "if the loop is not endless, raise `step_limit`",
        Reason::Limit(Limit::Memory) => "if it needs that much, raise `memory_limit`",
        Reason::Limit(Limit::Depth) => "if the recursion is not endless, raise `depth_limit`",
        Reason::Refused if stop.0.detail.ends_with("only declares") => {
            "give it a closure with `define`"
        }
        _ => return error,
    };
    error.map_message(|message| format!("{message}\n{advice}"))
}

fn random_answer(random: &mut Random, choice: &Choice) -> Option<Int> {
    match &choice.domain {
        Domain::Bits(mask) => {
            let words: Vec<u64> = (0..mask.width().div_ceil(64)).map(|_| random.next()).collect();
            Some(Int::from_words(mask.width(), &words))
        }
        Domain::OneOf(options) => Some(options[random.below(options.len())].clone()),
        Domain::Unknown => None,
    }
}

struct Outside<'a, 'b> {
    externals: &'a [External<'b>],
    recording: Recording,
}

impl Host for Outside<'_, '_> {
    fn call(&mut self, machine: &mut Machine, call: &Call) -> Step<Option<Reply>> {
        let external = self.externals.iter().rfind(|external| external.name == call.name());
        external.map(|external| external.answer(machine, call)).transpose()
    }

    fn observe(&mut self, machine: &Machine, event: Event) -> Step {
        self.recording.add(event, machine.limits.memory)
    }
}
