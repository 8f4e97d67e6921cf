use std::fmt;
use std::str::FromStr;

use crate::Error;
use crate::error::remedy;

/// Something that a right pass does. [`PassCheck::without`](super::PassCheck::without) lets it off one.
///
/// It prints, and parses, as the program's `--without` spells it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Promise {
    /// Each function may only do what it could do before.
    Refinement,
    /// The analyses that it preserves equal fresh ones, and "all preserved" means no change.
    Analyses,
    /// It gives the same output each time, with values at other addresses too.
    Determinism,
    /// Debug information does not change its code.
    DebugInvariance,
    /// A new instruction has a source location.
    Locations,
    /// A source variable that still has a value has the right one.
    VariableValues,
    /// It deletes each instruction that it takes out of a function.
    NoLeaks,
}

const NAMES: [(Promise, &str); 7] = [
    (Promise::Refinement, "refinement"),
    (Promise::Analyses, "analyses"),
    (Promise::Determinism, "determinism"),
    (Promise::DebugInvariance, "debug-invariance"),
    (Promise::Locations, "locations"),
    (Promise::VariableValues, "variable-values"),
    (Promise::NoLeaks, "no-leaks"),
];

impl Promise {
    /// The last line of a message about a pass that breaks it.
    pub(super) fn advice(self) -> String {
        let flag = format!("`--without {self}`");
        let call = format!("`PassCheck::new().without(Promise::{self:?})`, or {flag}");
        format!("if that is intended, use {}", remedy(call, flag))
    }

    /// The one that a message says is broken. A miscompile, a crash or invalid IR is graver, and has none.
    pub(crate) fn broken_in(message: &str) -> Option<Promise> {
        NAMES.into_iter().map(|(promise, _)| promise).find(|it| message.contains(&it.advice()))
    }
}

impl fmt::Display for Promise {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(NAMES[*self as usize].1)
    }
}

impl FromStr for Promise {
    type Err = Error;

    fn from_str(text: &str) -> Result<Promise, Error> {
        let known = NAMES.iter().find(|(_, name)| *name == text);
        known.map(|(promise, _)| *promise).ok_or_else(|| {
            Error::new(format!("the promises are {}", NAMES.map(|(_, name)| name).join(", ")))
        })
    }
}

/// Those that a pass is held to.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Promises {
    waived: u8,
}

impl Promises {
    pub fn has(self, promise: Promise) -> bool {
        self.waived & (1 << promise as u8) == 0
    }

    pub fn has_any(self) -> bool {
        self.waived().count() < NAMES.len()
    }

    pub fn without(self, promise: Promise) -> Promises {
        Promises { waived: self.waived | 1 << promise as u8 }
    }

    pub fn waived(self) -> impl Iterator<Item = Promise> {
        NAMES.into_iter().map(|(promise, _)| promise).filter(move |promise| !self.has(*promise))
    }
}
