use std::fmt;

use rustc_hash::FxHashMap;

use super::datum::stands_for;
use super::{Datum, Explainer, Layout, Origin, Type, Value};
use crate::error::Blame;
use crate::llvm::Val;
use crate::world::{AsValue, label};
use crate::{IrWorld, Result};

/// What a function did on the interpreter.
pub struct Run<'w> {
    world: &'w IrWorld,
    ending: Ending,
    watched: Vec<Watched>,
    /// Where each poison came from, put in words while the IR was as it ran.
    origins: FxHashMap<Origin, String>,
}

pub(super) struct Ending {
    pub ty: Type,
    pub value: Value,
}

pub(super) struct Watched {
    pub value: Val,
    pub ty: Type,
    pub values: Vec<Value>,
}

impl<'w> Run<'w> {
    pub(super) fn new(
        world: &'w IrWorld,
        explainer: Explainer,
        ending: Ending,
        watched: Vec<Watched>,
    ) -> Run<'w> {
        let mut origins = FxHashMap::default();
        for value in watched.iter().flat_map(|it| &it.values).chain([&ending.value]) {
            if let Some(&Value::Poison(origin)) = value.ill_defined_part() {
                origins.entry(origin).or_insert_with(|| explainer.origin(origin));
            }
        }
        Run { world, ending, watched, origins }
    }

    /// What the function returned. Poison and `undef` are errors.
    #[track_caller]
    pub fn result<T: Datum>(&self) -> Result<T> {
        self.convert("the result", &self.ending.ty, &self.ending.value).at_caller()
    }

    /// Each value that a watched instruction or parameter had, in order.
    #[track_caller]
    pub fn values<T: Datum>(&self, value: impl AsValue) -> Result<Vec<T>> {
        let values = value.value_in(self.world).and_then(|value| {
            let Some(watched) = self.watched.iter().find(|watched| watched.value == value) else {
                bail!("{} was not watched\nadd `.watch(...)` before `call`", label(value));
            };
            let name = label(value);
            watched.values.iter().map(|value| self.convert(&name, &watched.ty, value)).collect()
        });
        values.at_caller()
    }

    fn convert<T: Datum>(&self, name: &str, ty: &Layout, value: &Value) -> Result<T> {
        match value {
            _ if !stands_for(&T::ty(), ty) => {
                bail!("{name} has the type `{ty}`, but is read as `{}`", std::any::type_name::<T>())
            }
            Value::Int(bits) => Ok(T::from_bits(bits)),
            Value::Poison(origin) => bail!("{name} is poison, from {}", self.origins[origin]),
            _ => bail!("{name} is undef, or has bits that are"),
        }
    }
}

impl fmt::Debug for Run<'_> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "a run that returned {:?}", self.ending.value)
    }
}
