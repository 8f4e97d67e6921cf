use std::fmt;

use crate::llvm::{Func, Mod};

/// What [`Balance::check_module`](super::Balance::check_module) proved, and what it could not see.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct BalanceReport {
    /// How many functions call a hook. All of them passed.
    pub checked: usize,
    /// The calls of `setjmp`, `longjmp` and their like, which the proof does not cover.
    pub jumps: Vec<NonLocalJump>,
}

/// A call of `setjmp`, `longjmp` or their like. A jump leaves functions without unwinding them.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct NonLocalJump {
    /// The name of the function that makes the call.
    pub function: String,
    /// The name of what it calls.
    pub callee: String,
}

impl NonLocalJump {
    pub(crate) fn all_in(module: Mod, declarations: &[Func]) -> Vec<NonLocalJump> {
        let pairs = module.non_local_jumps(declarations).into_iter();
        pairs.map(|(from, to)| NonLocalJump { function: from.name(), callee: to.name() }).collect()
    }
}

impl fmt::Display for NonLocalJump {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let NonLocalJump { function, callee } = self;
        write!(formatter, "`@{function}` calls `@{callee}`: a jump skips the exit hook")
    }
}

/// A line with the count, and a line for each jump.
impl fmt::Display for BalanceReport {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        write!(formatter, "the hooks pair up in {0} of {0} functions", self.checked)?;
        self.jumps.iter().try_for_each(|jump| write!(formatter, "\n{jump}"))
    }
}
