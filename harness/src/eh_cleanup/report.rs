use std::fmt;

use crate::balance::NonLocalJump;

/// What [`EhCleanup`](super::EhCleanup) did with the functions that have a body.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct EhReport {
    /// How many were made to call the hooks.
    pub instrumented: usize,
    /// The names of the others in the module's order, each with the reason.
    pub left_alone: Vec<(String, LeftAlone)>,
    /// The calls of `setjmp`, `longjmp` and their like, which leave functions without the exit hook.
    pub jumps: Vec<NonLocalJump>,
}

/// Why [`EhCleanup`](super::EhCleanup) did not change a function.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum LeftAlone {
    /// It is `naked`, and has no frame from which to call.
    Naked,
    /// It has the attribute `disable_sanitizer_instrumentation`.
    DeclinesSanitizers,
    /// It resolves an `ifunc`, so it runs before the hooks are linked.
    Resolver,
    /// It is one of the hooks.
    Hook,
    /// A hook reaches it by direct calls, so the two would call each other without end.
    CalledByHook,
    /// It is a coroutine that has yet to be split into the functions that are entered and left.
    UnsplitCoroutine,
    /// It calls the entry hook.
    AlreadyInstrumented,
}

impl fmt::Display for LeftAlone {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(match self {
            LeftAlone::Naked => "it is naked",
            LeftAlone::DeclinesSanitizers => "it has `disable_sanitizer_instrumentation`",
            LeftAlone::Resolver => "it resolves an ifunc",
            LeftAlone::Hook => "it is a hook",
            LeftAlone::CalledByHook => "a hook calls it",
            LeftAlone::UnsplitCoroutine => "it is a coroutine that is not yet split",
            LeftAlone::AlreadyInstrumented => "it is already instrumented",
        })
    }
}

/// A line of counts, and a line for each function that was left alone or that jumps.
impl fmt::Display for EhReport {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        let (done, left) = (self.instrumented, self.left_alone.len());
        write!(formatter, "instrumented {done} of {} functions", done + left)?;
        self.left_alone
            .iter()
            .try_for_each(|(name, reason)| write!(formatter, "\nleft `@{name}` alone: {reason}"))?;
        self.jumps.iter().try_for_each(|jump| write!(formatter, "\n{jump}"))
    }
}
