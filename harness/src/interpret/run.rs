use std::fmt;

use rustc_hash::FxHashMap;

use super::datum::stands_for;
use super::library::Output;
use super::recording::{Recording, Watched};
use super::{Datum, Explainer, Kind, Layout, Origin, Touch, Type, Value};
use crate::error::Blame;
use crate::exec::Exception;
use crate::world::{AsValue, label};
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
}

pub(super) enum Ending {
    Returned(Type, Value),
    Threw(Exception),
}

impl<'w> Run<'w> {
    pub(super) fn new(
        world: &'w IrWorld,
        explainer: Explainer,
        ending: Ending,
        recording: Recording,
    ) -> Run<'w> {
        let (text, result) = match &ending {
            Ending::Returned(ty, _) if ty.kind == Kind::Void => (ty.to_string(), None),
            Ending::Returned(ty, value) => {
                (format!("{ty} {}", explainer.value(value, ty)), Some(value))
            }
            Ending::Threw(exception) => (format!("throws {exception}"), None),
        };
        let mut origins = FxHashMap::default();
        for value in recording.watched.values().flat_map(|it| &it.values).chain(result) {
            if let &Value::Poison(origin) = value {
                origins.entry(origin).or_insert_with(|| explainer.origin(origin));
            }
        }
        let output = explainer.machine.library.output.clone();
        Run { world, ending, recording, text, origins, output }
    }

    /// What the function returned. Poison and `undef` are errors.
    #[track_caller]
    pub fn result<T: Datum>(&self) -> Result<T> {
        match &self.ending {
            Ending::Returned(ty, value) => self.convert("the result", ty, value).at_caller(),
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

    /// Each value that a watched instruction or parameter had, in order.
    #[track_caller]
    pub fn values<T: Datum>(&self, value: impl AsValue) -> Result<Vec<T>> {
        let watched = self.watched(&value).at_caller()?;
        let name = label(watched.value);
        watched
            .values
            .iter()
            .map(|value| self.convert(&name, &watched.ty, value))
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

    fn convert<T: Datum>(&self, name: &str, ty: &Layout, value: &Value) -> Result<T> {
        match value {
            Value::Pointer(pointer) if T::ty().kind == Kind::Int(64) => {
                Ok(T::from_bits(&super::Int::new(64, pointer.address.into())))
            }
            Value::Poison(origin) => {
                Err(Error::fault(format!("{name} is poison, from {}", self.origins[origin])))
            }
            Value::Undef(_) => Err(Error::fault(format!("{name} is undef, or has bits that are"))),
            Value::Int(bits) if stands_for(&T::ty(), ty) => Ok(T::from_bits(bits)),
            _ => {
                bail!("{name} has the type `{ty}`, but is read as `{}`", std::any::type_name::<T>())
            }
        }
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
