use std::cell::Cell;
use std::fmt;
use std::rc::Rc;

use super::statement::CELLS;
use crate::error::Blame;
use crate::exec::Exception;
use crate::world::bare;
use crate::{Error, Result};

/// All that a shape did, on each of several inputs.
///
/// After two traces compare unequal, the `Debug` form of each is its side of the first
/// difference. That is what `assert_eq!` prints.
///
/// ```
/// # use ir_harness::prelude::*;
/// # let world = &IrWorld::new();
/// let shape = shapes().with_exceptions().sample(1);
/// let f = shape.build(world);
/// let before = shape.execute(world, f)?;
/// world.run(EhCleanup::new("enter", "leave"))?;
/// let after = shape.execute(world, f)?;
/// after.check_balance("enter", "leave")?;
/// assert_eq!(after.without(["enter", "leave"]), before);
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone)]
pub struct Trace {
    pub(super) executions: Vec<Execution>,
    /// How many of them are shown. The others, on extreme arguments, are only compared.
    listed: usize,
    first_difference: Cell<Option<(usize, usize)>>,
}

/// What a shape did on one input.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Execution {
    /// What steered it.
    pub input: Input,
    /// Its calls of external functions, in order.
    pub events: Vec<Event>,
    /// The memory at the end.
    pub memory: [i32; CELLS],
    /// Its result, or the exception that left it.
    pub end: Result<i32, Exception>,
    /// How many handlers it began and never ended. Each leaks its exception.
    pub open_handlers: usize,
}

/// The arguments of one execution, and which calls throw in it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Input {
    /// The argument `%x`.
    pub x: i32,
    /// The argument `%y`.
    pub y: i32,
    /// Each is a position among the calls that may throw, from zero, and what that call throws.
    pub throws: Vec<(usize, Exception)>,
}

/// One call of an external function.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Event {
    /// The function's name.
    pub callee: Rc<str>,
    /// Its integer arguments. Addresses differ from run to run, and are left out.
    pub arguments: Vec<i64>,
    /// The memory at a call of one of the shape's own functions, which might read it.
    pub(super) memory: Option<[i32; CELLS]>,
}

thread_local! {
    static FAILING_INPUT: Cell<Option<Input>> = const { Cell::new(None) };
}

/// The input of this thread's last failure. `assert_eq!` has no other way to pass it on.
pub(crate) fn take_failing_input() -> Option<Input> {
    FAILING_INPUT.take()
}

impl Input {
    pub(super) fn blame(&self, error: Error) -> Error {
        FAILING_INPUT.set(Some(self.clone()));
        error.map_message(|message| format!("with {self}: {message}"))
    }
}

impl Trace {
    pub(super) fn new(executions: Vec<Execution>, listed: usize) -> Trace {
        Trace { executions, listed, first_difference: Cell::new(None) }
    }

    /// One for each input with small arguments. Those with extreme ones are only compared.
    pub fn executions(&self) -> &[Execution] {
        &self.executions[..self.listed]
    }

    /// Whether any execution calls this external function.
    pub fn calls(&self, callee: &str) -> bool {
        let mut events = self.executions.iter().flat_map(|execution| &execution.events);
        events.any(|event| *event.callee == *bare(callee))
    }

    /// The trace less the calls of some functions, such as the hooks that a pass added.
    #[must_use]
    pub fn without<Name: AsRef<str>>(&self, callees: impl IntoIterator<Item = Name>) -> Trace {
        let mut executions = self.executions.clone();
        for callee in callees {
            executions
                .iter_mut()
                .for_each(|it| it.events.retain(|event| *event.callee != *bare(callee.as_ref())));
        }
        Trace::new(executions, self.listed)
    }

    /// Checks that in each execution the calls of two hooks pair up like brackets.
    ///
    /// It fails if neither is ever called.
    #[track_caller]
    pub fn check_balance(&self, entry: &str, exit: &str) -> Result {
        let (entry, exit) = (bare(entry), bare(exit));
        if entry == exit || !self.calls(entry) && !self.calls(exit) {
            let problem = format!(
                "there is nothing to check: `@{entry}` and `@{exit}` must be two hooks, of which the shape calls one"
            );
            return Err(Error::new(problem)).at_caller();
        }
        let check = |execution: &Execution| {
            let mut open = 0_usize;
            for (index, event) in execution.events.iter().enumerate() {
                open += usize::from(*event.callee == *entry);
                let Some(left) = open.checked_sub(usize::from(*event.callee == *exit)) else {
                    bail!(
                        "`@{exit}` is called with no `@{entry}` open\n{}",
                        execution.up_to(index)
                    );
                };
                open = left;
            }
            if open > 0 {
                bail!(
                    "`@{entry}` is called {open} more times than `@{exit}`\n{}",
                    execution.up_to(execution.events.len())
                );
            }
            Ok(())
        };
        self.executions
            .iter()
            .try_for_each(|it| check(it).map_err(|error| it.input.blame(error)))
            .at_caller()
    }
}

impl Execution {
    /// The last few steps up to one. The step after the last event is the end.
    fn up_to(&self, step: usize) -> String {
        const STEPS_BEFORE: usize = 6;
        let first = step.saturating_sub(STEPS_BEFORE);
        let line = |index: usize| {
            let (what, memory) = match (self.events.get(index), &self.end) {
                (Some(event), _) => (event.to_string(), event.memory),
                (None, Ok(result)) => (format!("return {result}"), Some(self.memory)),
                (None, Err(exception)) => (format!("unwind with {exception}"), Some(self.memory)),
            };
            match memory.filter(|_| index == step) {
                Some(memory) => format!("  step {index}: {what}, with memory {memory:?}"),
                None => format!("  step {index}: {what}"),
            }
        };
        let leaves_handlers = step == self.events.len() && self.open_handlers > 0;
        let open = leaves_handlers.then(|| {
            format!("  handlers that lack their `__cxa_end_catch`: {}", self.open_handlers)
        });
        (first..=step).map(line).chain(open).collect::<Vec<_>>().join("\n")
    }
}

impl PartialEq for Trace {
    fn eq(&self, other: &Trace) -> bool {
        // The inputs follow from what came before, so a different length shows earlier too.
        let mut pairs = self.executions.iter().zip(&other.executions).enumerate();
        let difference =
            pairs.find(|(_, (left, right))| left != right).map(|(index, (left, right))| {
                FAILING_INPUT.set(Some(left.input.clone()));
                (
                    index,
                    left.events
                        .iter()
                        .zip(&right.events)
                        .take_while(|(left, right)| left == right)
                        .count(),
                )
            });
        self.first_difference.set(difference);
        other.first_difference.set(difference);
        difference.is_none() && self.executions.len() == other.executions.len()
    }
}

impl fmt::Debug for Trace {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        if let Some((index, step)) = self.first_difference.get() {
            let execution = &self.executions[index];
            return write!(
                formatter,
                "with {}, differs at step {step}\n{}",
                execution.input,
                execution.up_to(step)
            );
        }
        let shown = |it: &Execution| {
            writeln!(formatter, "with {}\n{}", it.input, it.up_to(it.events.len()))
        };
        self.executions().iter().try_for_each(shown)
    }
}

impl fmt::Display for Input {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "x = {}, y = {}", self.x, self.y)?;
        self.throws.iter().try_for_each(|(call, exception)| {
            write!(formatter, ", call {} throwing {exception}", call + 1)
        })
    }
}

impl fmt::Display for Event {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let arguments: Vec<String> = self.arguments.iter().map(i64::to_string).collect();
        write!(formatter, "@{}({})", self.callee, arguments.join(", "))
    }
}
