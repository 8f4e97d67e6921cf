//! What a comparison found.

use std::fmt;

use crate::error::Blame;
use crate::{Error, Result};

/// A verdict on each function that differs. Made by [`Refinement`](super::Refinement).
#[derive(Clone, Debug, Default)]
pub struct Comparison {
    /// In the order of the earlier module, by their names without `@`.
    pub functions: Vec<(String, Verdict)>,
}

/// Whether the later function does only what the earlier one could do.
#[derive(Clone, Debug)]
pub enum Verdict {
    /// It did, on each input that was tried.
    Refines(Evidence),
    /// It does not. With an input, and what each function does on it.
    Fails(String),
    /// With the reason why neither could be shown.
    Undecided(String),
}

/// What a verdict of [`Verdict::Refines`] rests on.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Evidence {
    /// How many inputs the functions were compared on.
    pub inputs: usize,
    /// Whether those were all that there are.
    pub is_exhaustive: bool,
    /// How many more showed nothing, for a limit or for lack of a model.
    pub set_aside: usize,
    /// The blocks that no input reached, such as `%then before`.
    pub blocks_not_run: Vec<String>,
    /// The function is internal, and ran only as its callers call it.
    pub is_through_callers: bool,
}

impl Comparison {
    /// How many functions refine their earlier selves.
    pub fn passed(&self) -> usize {
        self.count(|verdict| matches!(verdict, Verdict::Refines(_)))
    }

    /// How many do not.
    pub fn failed(&self) -> usize {
        self.count(|verdict| matches!(verdict, Verdict::Fails(_)))
    }

    /// For how many neither could be shown.
    pub fn undecided(&self) -> usize {
        self.count(|verdict| matches!(verdict, Verdict::Undecided(_)))
    }

    fn count(&self, is_counted: fn(&Verdict) -> bool) -> usize {
        self.functions.iter().filter(|(_, verdict)| is_counted(verdict)).count()
    }

    /// Fails if any function does, or if some differ and none was decided.
    #[track_caller]
    pub fn check(self) -> Result<Comparison> {
        let failure =
            self.functions.iter().find(|(_, verdict)| matches!(verdict, Verdict::Fails(_)));
        match failure {
            Some((name, verdict)) => Err(Error::fault(format!("`@{name}` {verdict}"))),
            None if self.passed() == 0 && self.undecided() > 0 => {
                Err(Error::undecided(self.to_string()))
            }
            None => Ok(self),
        }
        .at_caller()
    }
}

impl fmt::Display for Comparison {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for (name, verdict) in &self.functions {
            writeln!(formatter, "`@{name}` {verdict}")?;
        }
        write!(
            formatter,
            "{} passed, {} failed, {} undecided",
            self.passed(),
            self.failed(),
            self.undecided()
        )
    }
}

/// It follows the function's name.
impl fmt::Display for Verdict {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Verdict::Refines(evidence) => write!(formatter, "refines: {evidence}"),
            Verdict::Fails(counterexample) => {
                write!(formatter, "does something that it could not do before\n{counterexample}")
            }
            Verdict::Undecided(reason) => write!(formatter, "is undecided: {reason}"),
        }
    }
}

impl fmt::Display for Evidence {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let whose = if self.is_through_callers { " of its callers" } else { "" };
        match (self.inputs, self.is_exhaustive) {
            (0, _) => write!(formatter, "it always had undefined behaviour")?,
            (1, true) => write!(formatter, "tested on the only input{whose}")?,
            (inputs, true) => write!(formatter, "tested on all {inputs} inputs{whose}")?,
            (1, false) => write!(formatter, "tested on 1 input{whose}, which is not a proof")?,
            (inputs, false) => {
                write!(formatter, "tested on {inputs} inputs{whose}, which is not a proof")?
            }
        }
        if self.set_aside > 0 {
            write!(formatter, "; {} more showed nothing", self.set_aside)?;
        }
        if !self.blocks_not_run.is_empty() {
            write!(formatter, "; never ran: {}", self.blocks_not_run.join(", "))?;
        }
        Ok(())
    }
}
