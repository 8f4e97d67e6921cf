use std::fmt::Display;

use super::{Origin, Site, Value};

/// The result of anything that may end a run.
pub type Step<T = ()> = Result<T, Stop>;

/// Why a run neither returned nor threw. [`Explainer::stop`](super::Explainer::stop) puts it in words.
#[derive(Debug)]
pub struct Stop(pub Box<Report>);

#[derive(Debug)]
pub struct Report {
    pub reason: Reason,
    /// The particulars, such as the sizes of an access and of its object. It may be empty.
    pub detail: String,
    /// The poison that made the behaviour undefined.
    pub poison: Option<Origin>,
    /// The instruction that stopped, and then each call that led to it.
    pub stack: Vec<Site>,
    /// The operands of that instruction.
    pub operands: Vec<Value>,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Reason {
    /// With the rule that was broken, such as "division by zero".
    Undefined(&'static str),
    /// The detail names what has no model.
    Refused,
    Limit(Limit),
    /// The program called `exit`.
    Exit(i32),
    /// The program ended abnormally, and the detail says how: `abort`, a trap, `std::terminate`.
    Abort,
    /// The [`Host`](super::Host) ended the run, as for a callee that never returns.
    Halted,
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Limit {
    Steps,
    Memory,
    Depth,
}

/// How much a run may use.
#[derive(Clone, Copy, Debug)]
pub struct Limits {
    /// Instructions.
    pub steps: u64,
    /// Bytes of live objects, and of registers.
    pub memory: u64,
    /// Nested calls.
    pub depth: usize,
}

impl Default for Limits {
    fn default() -> Limits {
        Limits { steps: 100_000_000, memory: 256 << 20, depth: 100_000 }
    }
}

impl Stop {
    #[cold]
    pub fn new(reason: Reason) -> Stop {
        let (detail, stack, operands) = Default::default();
        Stop(Box::new(Report { reason, detail, poison: None, stack, operands }))
    }

    pub fn undefined(rule: &'static str) -> Stop {
        Stop::new(Reason::Undefined(rule))
    }

    /// `what` completes "the interpreter has no model of".
    pub fn refused(what: impl Display) -> Stop {
        Stop::new(Reason::Refused).with_detail(what)
    }

    pub fn limit(limit: Limit, amount: impl Display) -> Stop {
        Stop::new(Reason::Limit(limit)).with_detail(amount)
    }

    pub fn with_detail(mut self, detail: impl Display) -> Stop {
        self.0.detail = detail.to_string();
        self
    }

    /// Blames the poison in a value, if it has any.
    pub fn because_of(mut self, value: &Value) -> Stop {
        if let Some(Value::Poison(origin)) = value.ill_defined_part() {
            self.0.poison = Some(*origin);
        }
        self
    }

    /// For a stop of [`Machine::new`](super::Machine::new), which has no instruction to show.
    pub fn into_refusal(self) -> crate::Error {
        crate::Error::undecided(format!("the interpreter has no model of {}", self.0.detail))
    }

    pub fn reason(&self) -> Reason {
        self.0.reason
    }
}
