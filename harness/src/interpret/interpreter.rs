use std::ffi::OsStr;
use std::rc::Rc;

use super::recording::Recording;
use super::run::{Ending, Run};
use super::{
    Byte, Call, Choice, Constant, Domain, Event, Explainer, Host, Int, Layout, Limit, Limits,
    Machine, Program, Reason, Reply, Signature, Step, Stop, arguments, library,
};
use crate::error::{Blame, remedy};
use crate::exec::{
    Arguments, Closure, Data, External, Kind, Passed, Supplied, all_stand_for, listed,
};
use crate::llvm::{Func, Val};
use crate::random::Random;
use crate::world::{AsFunction, AsValue, bare, label};
use crate::{Error, IrWorld, Result};

/// Sets up a run of a function. Made by [`IrWorld::interpret`].
#[must_use = "nothing runs until `call`"]
pub struct Interpreter<'a> {
    world: &'a IrWorld,
    function: Result<Func>,
    watched: Vec<Result<Val>>,
    externals: Vec<External<'a>>,
    variables: Vec<Supplied>,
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
        let (function, (watched, externals, variables, limits, seed, vscale, inherits_output)) =
            (self.definition_of(&function), Default::default());
        Interpreter {
            world: self,
            function,
            watched,
            externals,
            variables,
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

    /// Gives a [closure](Closure) for a declared function. It throws by returning `Err(Exception)`.
    ///
    /// A raw pointer that it gets is an address in the interpreter's memory, which only a
    /// [`Caller`](crate::exec::Caller) can read.
    pub fn define<Parameters>(mut self, name: &str, body: impl Closure<Parameters> + 'a) -> Self {
        self.externals.retain(|known| known.name != bare(name));
        self.externals.push(External::new(name, body));
        self
    }

    /// Gives a global variable its first value, of which the run gets a copy. The variable is
    /// declared, or has an initialiser that this replaces.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// world.parse("@n = external global i32 \n define void @f() { atomicrmw add ptr @n, i32 1 monotonic \n ret void }")?;
    /// let run = world.interpret("f").define_variable("n", &41).call(())?;
    /// assert_eq!(run.variable::<i32>("n")?, 42);
    /// # Ok::<(), Error>(())
    /// ```
    pub fn define_variable(mut self, name: &str, value: &(impl Data + ?Sized)) -> Self {
        self.variables.retain(|known| known.name != bare(name));
        self.variables.push(Supplied::new(name, value));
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
        self.externals.iter().try_for_each(|external| external.resolve(module).map(drop))?;
        let supplied =
            self.variables.iter().map(|it| it.resolve(module)).collect::<Result<Vec<_>>>()?;
        let mut roots = vec![*function];
        Recording::add_owners(&watched, &mut roots)?;
        roots.extend(module.global(Machine::CONSTRUCTORS));
        roots.extend(module.global(Machine::DESTRUCTORS));
        roots.extend(supplied.iter().map(|(variable, _)| *variable));
        let mut program = Program::lower(module, &roots, self.vscale);
        let supplied = Vec::from_iter(supplied.into_iter().map(|(variable, bytes)| {
            (make_room(&mut program, &variable.name(), bytes.len()), bytes)
        }));
        let program = Rc::new(program);
        let signature = &program.functions[0].signature;
        let passed = start.checked(world, function, signature)?;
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
        for (index, bytes) in supplied {
            let bytes: Vec<Byte> = bytes.into_iter().map(Byte::new).collect();
            machine.memory.poke(machine.variable_address(index), &bytes);
        }
        let mut host = Outside { world, externals: &self.externals, recording };
        let mut execute = || {
            if let Start::CommandLine(words) = start {
                let status = machine.run_main(&mut host, 0, words)?;
                return Ok((Ending::Returned(Layout::int(32), status), Vec::new()));
            }
            machine.construct(&mut host)?;
            let (values, given) = arguments::pass(&mut machine, passed, &signature.parameters)?;
            let ending = match machine.call(&mut host, 0, &values)? {
                Reply::Return(value) => Ending::Returned(signature.result.clone(), value),
                Reply::Throw(handle) => Ending::Threw(machine.exception(handle)?),
            };
            Step::Ok((ending, given))
        };
        let ended = execute();
        let explainer = Explainer { machine: &machine, module };
        let (ending, given) = ended.map_err(|stop| with_advice(explainer.error(&stop), &stop))?;
        if let (Err((position, origin)), Ending::Returned(..)) =
            (arguments::take_back(&machine, &given), &ending)
        {
            let origin = explainer.origin(origin);
            return Err(Error::fault(format!(
                "the memory of argument {position} holds poison, from {origin}"
            )));
        }
        Ok(Run::new(world, machine, ending, host.recording))
    }
}

impl<'s> Start<'s> {
    /// The scalars of the arguments, if they suit the function.
    fn checked(
        self,
        world: &IrWorld,
        function: Func,
        signature: &Signature,
    ) -> Result<&'s [Passed<'s>]> {
        let given = match self {
            Start::CommandLine(_) if library::suits_main(signature) => return Ok(&[]),
            Start::CommandLine(_) => "i32, ptr, ptr".to_owned(),
            Start::Arguments(kinds, passed) => {
                let parameters = signature.parameters.iter().map(|ty| arguments::kind_of(ty));
                if all_stand_for(kinds, &Vec::from_iter(parameters)) {
                    return passed
                        .iter()
                        .try_for_each(|it| it.check_layout(world))
                        .map(|()| passed);
                }
                listed(kinds)
            }
        };
        bail!(
            "{} has the type `{}`, but is called with ({given})",
            label(*function),
            function.signature()
        );
    }
}

/// Makes a variable a definition of at least that size, and gives its position.
fn make_room(program: &mut Program, name: &str, size: usize) -> usize {
    let index = program.variable_named(name).expect("it is a root");
    let variable = &mut program.variables[index];
    Rc::make_mut(&mut variable.ty).stride = variable.ty.stride.max(size as u64);
    variable.initializer = Some(Constant::Zero);
    index
}

fn with_advice(error: Error, stop: &Stop) -> Error {
    const LINK: &str = "add its definition with `llvm-link`";
    let raise = |condition, in_rust, in_program| {
        format!("if {condition}, raise `{}`", remedy(in_rust, in_program))
    };
    let advice = match stop.reason() {
        Reason::Limit(Limit::Steps) => {
            raise("the loop is not endless", "step_limit", "--step-limit")
        }
        Reason::Limit(Limit::Memory) => {
            raise("it needs that much", "memory_limit", "--memory-limit")
        }
        Reason::Limit(Limit::Depth) => {
            raise("the recursion is not endless", "depth_limit", "--depth-limit")
        }
        Reason::Refused if stop.0.detail.ends_with("only declares") => {
            remedy("give it a closure with `define`", LINK).to_owned()
        }
        Reason::Refused if stop.0.detail.ends_with("is only declared") => {
            remedy("give it a value with `define_variable`", LINK).to_owned()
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
    world: &'a IrWorld,
    externals: &'a [External<'b>],
    recording: Recording,
}

impl Host for Outside<'_, '_> {
    fn call(&mut self, machine: &mut Machine, call: &Call) -> Step<Option<Reply>> {
        let external = self.externals.iter().find(|external| external.name == call.name());
        external.map(|external| external.interpret(self.world, machine, call)).transpose()
    }

    fn observe(&mut self, machine: &Machine, event: Event) -> Step {
        self.recording.add(event, machine.limits.memory)
    }
}
