use std::any::type_name;
use std::cell::RefCell;
use std::fmt;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::arguments::{for_each_scalar, kind_of};
use super::inspect::Inspected;
use super::library::Output;
use super::recording::{Recording, Watched};
use super::{Explainer, Kind, Machine, Observing, Origin, Program, Stop, Touch, Type, Value};
use crate::error::Blame;
use crate::exec::{self, Datum, Exception, Memory, Received};
use crate::world::{AsValue, bare, label};
use crate::{Error, IrWorld, Result};

/// What a function did on the interpreter.
///
/// It displays as the result with its type, such as `<2 x i8> <1, poison>`, or as what was thrown.
pub struct Run<'w> {
    world: &'w IrWorld,
    ending: Ending,
    recording: Recording,
    /// The ending, and where each poison came from, put in words while the IR was as it ran.
    text: String,
    origins: FxHashMap<Origin, String>,
    output: Output,
    memory: Inspected<'w, Machine>,
    edits: u64,
}

pub(super) enum Ending {
    Returned(Type, Value),
    Threw(Exception),
}

impl<'w> Run<'w> {
    pub(super) fn new(
        world: &'w IrWorld,
        mut machine: Machine,
        ending: Ending,
        recording: Recording,
    ) -> Run<'w> {
        let explainer = Explainer { machine: &machine, module: world.ir() };
        let (text, result) = match &ending {
            Ending::Returned(ty, _) if ty.kind == Kind::Void => (ty.to_string(), None),
            Ending::Returned(ty, value) => {
                (format!("{ty} {}", explainer.value(value, ty)), Some(value))
            }
            Ending::Threw(exception) => (format!("throws {exception}"), None),
        };
        let mut origins = FxHashMap::default();
        for value in recording.watched.values().flat_map(|it| &it.values).chain(result) {
            if let Some(&Value::Poison(origin)) = value.ill_defined_part() {
                origins.entry(origin).or_insert_with(|| explainer.origin(origin));
            }
        }
        let output = std::mem::take(&mut machine.library.output);
        // Reading a string counts steps.
        machine.limits.steps = u64::MAX;
        let (memory, edits) =
            (Inspected { world, machine: RefCell::new(machine) }, world.own_edits());
        Run { world, ending, recording, text, origins, output, memory, edits }
    }

    /// What the function returned. Poison and `undef` are errors.
    #[track_caller]
    pub fn result<T: Datum>(&self) -> Result<T> {
        match &self.ending {
            Ending::Returned(ty, value) => {
                self.convert("the result", &kind_of(ty), value).at_caller()
            }
            Ending::Threw(exception) => {
                Err(Error::fault(format!("there is no result: the function threw {exception}")))
                    .at_caller()
            }
        }
    }

    /// The exception that left the function, after [`try_call`](super::Interpreter::try_call).
    pub fn exception(&self) -> Option<&Exception> {
        if let Ending::Threw(exception) = &self.ending { Some(exception) } else { None }
    }

    /// What the run wrote to standard output.
    pub fn stdout(&self) -> &[u8] {
        &self.output.stdout
    }

    /// What the run wrote to standard error.
    pub fn stderr(&self) -> &[u8] {
        &self.output.stderr
    }

    /// [`stdout`](Run::stdout) as text.
    pub fn printed(&self) -> String {
        String::from_utf8_lossy(self.stdout()).into_owned()
    }

    /// The memory that the run left, with the global variables that it can reach.
    pub fn memory(&self) -> Memory<'_> {
        Memory(&self.memory)
    }

    /// The last value of a global variable, whose type must be the one that `T` spells.
    #[track_caller]
    pub fn variable<T: Datum>(&self, name: &str) -> Result<T> {
        match self.unreached(bare(name)).at_caller()? {
            Some(untouched) => Memory(&untouched).variable(name),
            None => self.memory().variable(name),
        }
    }

    /// A run has only the variables that it can reach. Any other still has its first value.
    fn unreached(&self, name: &str) -> Result<Option<Inspected<'w, Machine>>> {
        if self.memory.machine.borrow().program.variable_named(name).is_some() {
            return Ok(None);
        }
        if self.world.own_edits() != self.edits {
            bail!(
                "the run did not use `@{name}`, and the module has changed since\nread it earlier"
            );
        }
        let module = self.world.verify().map(|()| self.world.ir())?;
        let program = Program::lower(module, module.global(name).as_slice(), None);
        let machine = Machine::new(Rc::new(program), Observing::default(), None);
        Ok(Some(Inspected {
            world: self.world,
            machine: machine.map_err(Stop::into_refusal)?.into(),
        }))
    }

    /// Each value that a watched instruction or parameter had, in order.
    #[track_caller]
    pub fn values<T: Datum>(&self, value: impl AsValue) -> Result<Vec<T>> {
        let watched = self.watched(&value).at_caller()?;
        let (name, kind) = (label(watched.value), kind_of(&watched.ty));
        watched
            .values
            .iter()
            .map(|value| self.convert(&name, &kind, value))
            .collect::<Result<_>>()
            .at_caller()
    }

    /// Each read and write of a watched instruction, in order.
    #[track_caller]
    pub fn accesses(&self, instruction: impl AsValue) -> Result<Vec<Touch>> {
        let watched = self.watched(&instruction).at_caller()?;
        use crate::llvm::Opcode::*;
        let may_access = watched.value.as_inst().is_some_and(|inst| {
            let is_intrinsic =
                inst.callee().is_some_and(|callee| callee.name().starts_with("llvm."));
            is_intrinsic
                || matches!(inst.opcode(), LLVMLoad | LLVMStore | LLVMAtomicRMW | LLVMAtomicCmpXchg)
        });
        if !may_access {
            let problem = format!(
                "{} is not a load, a store, an atomic operation or a call of an intrinsic",
                label(watched.value)
            );
            return Err(Error::new(problem)).at_caller();
        }
        Ok(watched.touches.clone())
    }

    /// The address of each of those.
    #[track_caller]
    pub fn addresses(&self, instruction: impl AsValue) -> Result<Vec<u64>> {
        Ok(self.accesses(instruction)?.iter().map(|touch| touch.address).collect())
    }

    fn watched(&self, value: &dyn AsValue) -> Result<&Watched> {
        let value = value.value_in(self.world)?;
        match self.recording.watched.values().find(|watched| watched.value == value) {
            Some(watched) => Ok(watched),
            None => bail!("{} was not watched\nadd `.watch(...)` before `call`", label(value)),
        }
    }

    fn convert<T: Datum>(&self, name: &str, kind: &exec::Kind, value: &Value) -> Result<T> {
        match value.ill_defined_part() {
            Some(Value::Poison(origin)) => {
                return Err(Error::fault(format!(
                    "{name} is poison, from {}",
                    self.origins[origin]
                )));
            }
            Some(_) => return Err(Error::fault(format!("{name} is undef, or has bits that are"))),
            None => {}
        }
        let is_address = *kind == exec::Kind::Pointer && T::kind() == exec::Kind::Int(64);
        if !is_address && !T::kind().stands_for(kind) {
            bail!("{name} has the type `{kind}`, but is read as `{}`", type_name::<T>());
        }
        let mut words = Vec::new();
        for_each_scalar(value, &mut |scalar| -> Result {
            match scalar {
                Value::Pointer(pointer) => words.push(pointer.address.into()),
                Value::Int(int) => words.push(int.low128()),
                _ => unreachable!("the scalar is well defined"),
            }
            Ok(())
        })?;
        Received::read(kind, &words, self.memory())
            .map_err(|error| error.map_message(|it| format!("cannot read {name}: {it}")))
    }
}

impl fmt::Display for Run<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}

impl fmt::Debug for Run<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&self.text)
    }
}
