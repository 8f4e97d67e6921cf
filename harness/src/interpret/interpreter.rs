use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::arguments;
use super::run::{Ending, Run, Watched};
use super::{
    Event, Explainer, Host, Limits, Machine, Observing, Program, Reply, Site, Step, Stop, Value,
};
use crate::error::Blame;
use crate::exec::{Arguments, Kind, Passed};
use crate::llvm::{Func, Val};
use crate::world::{AsFunction, AsValue, label};
use crate::{Error, IrWorld, Result};

/// Sets up a run of a function. Made by [`IrWorld::interpret`].
#[must_use = "nothing runs until `call`"]
pub struct Interpreter<'w> {
    world: &'w IrWorld,
    function: Result<Func>,
    watched: Vec<Result<Val>>,
    limits: Limits,
}

impl IrWorld {
    /// Starts to set up a run of a function on the interpreter, which knows poison and undefined
    /// behaviour.
    pub fn interpret(&self, function: impl AsFunction) -> Interpreter<'_> {
        let function = self.definition_of(&function);
        Interpreter { world: self, function, watched: Vec::new(), limits: Limits::default() }
    }
}

impl<'w> Interpreter<'w> {
    /// Records each value of an instruction or a parameter, for [`Run::values`].
    pub fn watch(mut self, value: impl AsValue) -> Self {
        self.watched.push(value.value_in(self.world));
        self
    }

    /// Verifies the module, and runs the function.
    #[track_caller]
    pub fn call(self, arguments: impl Arguments) -> Result<Run<'w>> {
        let (kinds, passed) = arguments.pass_all();
        self.run(&kinds, &passed).at_caller()
    }

    fn run(self, kinds: &[Kind], passed: &[Passed]) -> Result<Run<'w>> {
        let (world, function) = (self.world, self.function?);
        let watched = self.watched.into_iter().collect::<Result<Vec<_>>>()?;
        world.verify()?;
        let mut roots = vec![*function];
        for value in &watched {
            match value.function().filter(|_| value.as_block().is_none()) {
                Some(owner) if roots.contains(&owner) => {}
                Some(owner) => roots.push(*owner),
                None => bail!(
                    "{} cannot be watched: it is not an instruction or a parameter",
                    label(*value)
                ),
            }
        }
        let program = Rc::new(Program::lower(world.ir(), &roots, None));
        let mut recorder = Recorder::default();
        let mut observing = Observing::default();
        for value in watched {
            let owner = value.function().expect("that was checked");
            let id = roots.iter().position(|root| *root == *owner).expect("it is a root");
            let mut slots = owner.instructions().map(|inst| *inst).chain(owner.arguments());
            let slot = slots.position(|other| other == value).expect("it is in its function");
            let ty = program.functions[id].types[slot].clone();
            observing.traced.push(id);
            recorder.0.insert(
                program.functions[id].site(slot as u32),
                Watched { value, ty, values: Vec::new() },
            );
        }
        let mut machine = Machine::new(program.clone(), observing, None).map_err(|stop| {
            Error::new(format!("the interpreter has no model of {}", stop.0.detail))
        })?;
        machine.limits = self.limits;
        let fail =
            |machine: &Machine, stop: Stop| Explainer { machine, module: world.ir() }.error(&stop);
        let signature = &program.functions[0].signature;
        if !arguments::fit(kinds, &signature.parameters) {
            let given: Vec<String> = kinds.iter().map(Kind::to_string).collect();
            bail!(
                "{} has the type `{}`, but is called with ({})",
                label(*function),
                function.signature(),
                given.join(", ")
            );
        }
        let values = arguments::pass(&mut machine, passed, &signature.parameters)
            .map_err(|stop| fail(&machine, stop))?;
        let reply = machine.call(&mut recorder, 0, &values).map_err(|stop| fail(&machine, stop))?;
        let explainer = Explainer { machine: &machine, module: world.ir() };
        if let Err((position, origin)) = arguments::take_back(&machine, passed, &values) {
            bail!(
                "the memory of argument {position} holds poison, from {}",
                explainer.origin(origin)
            );
        }
        let ending = match reply {
            Reply::Return(value) => Ending { ty: signature.result.clone(), value },
            Reply::Throw(_) => bail!("{} threw an exception", label(*function)),
        };
        Ok(Run::new(world, explainer, ending, recorder.0.into_values().collect()))
    }
}

#[derive(Default)]
struct Recorder(FxHashMap<Site, Watched>);

impl Host for Recorder {
    fn observe(&mut self, _: &Machine, event: Event) -> Step {
        if let Event::Value(site, value) = event
            && let Some(watched) = self.0.get_mut(&site)
        {
            watched.values.push(value);
        }
        Ok(())
    }
}
