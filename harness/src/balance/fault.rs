use rustc_hash::FxHashMap;

use super::walk::Hooks;
use crate::Error;
use crate::error::FailingPath;
use crate::error::remedy;
use crate::llvm::eh::CallSite;
use crate::llvm::{Block, Inst, Opcode};
use crate::world::label;

/// A path on which the hooks do not pair up.
pub struct Fault {
    pub cause: Cause,
    /// Where it shows, in the last block of the path.
    pub at: Inst,
    pub path: Vec<Block>,
}

#[derive(Clone, Copy)]
pub enum Cause {
    /// The function is left with entries open.
    Unanswered {
        open_entries: usize,
        exit: Exit,
    },
    /// The function is left before either hook is called.
    Unhooked {
        exit: Exit,
    },
    /// No path reaches a hook.
    NeverEntered,
    SecondEntry,
    WorkBeforeEntry,
    WorkAfterExit,
    /// The exit hook is called with no entry open.
    Unmatched,
    /// A hook's `funclet` bundle does not name the funclet that it is in.
    WrongBundle,
    /// Code that never leaves the function calls a hook with ever different counts.
    Drift,
}

/// A way to leave a function.
#[derive(Clone, Copy)]
pub enum Exit {
    Return,
    Resume,
    Call,
    CallInHandler,
    FaultInCall,
    SkippedPad,
    SkippedCatchAll,
    SkippedFilter,
    CleanupReturn,
    NoHandler,
}

impl Exit {
    fn why(self) -> &'static str {
        match self {
            Exit::Return => "it returns here",
            Exit::Resume => "the exception goes on to the caller here",
            Exit::Call => {
                "this call may throw, and is no `invoke`, so the exception goes to the caller"
            }
            Exit::CallInHandler => {
                "this call may throw, and is no `invoke`, so the exception does not take the edge of its `catchswitch`"
            }
            Exit::SkippedPad => {
                "this pad has no `cleanup` flag, so an exception that matches no clause skips it"
            }
            Exit::FaultInCall => {
                "under SEH this call may fault in spite of `nounwind`, and it is no `invoke`"
            }
            Exit::SkippedCatchAll => {
                "under this personality, a foreign exception or forced unwinding skips this catch-all"
            }
            Exit::SkippedFilter => {
                "under this personality, forced unwinding, as by `pthread_exit`, skips this filter"
            }
            Exit::CleanupReturn => "this cleanup unwinds to the caller",
            Exit::NoHandler => "an exception that no handler here takes goes on to the caller",
        }
    }
}

impl Fault {
    pub fn report(&self, hooks: &Hooks) -> Error {
        let function = self.at.function().expect("the instruction is in a function");
        let (entry, exit) = (hooks.entry_name, hooks.exit_name);
        let (what, why) = match self.cause {
            Cause::Unanswered { open_entries: 1, exit: how } => {
                (format!("can be left without a call of `@{exit}` to answer `@{entry}`"), how.why())
            }
            Cause::Unanswered { open_entries, exit: how } => (
                format!(
                    "can be left with {open_entries} more calls of `@{entry}` than of `@{exit}`"
                ),
                how.why(),
            ),
            Cause::Unhooked { exit: how } => {
                (format!("can be left without a call of `@{entry}` or `@{exit}`"), how.why())
            }
            Cause::NeverEntered => {
                (format!("never calls `@{entry}`"), "no path from here reaches a hook")
            }
            Cause::SecondEntry => (format!("can call `@{entry}` twice"), "this is the second call"),
            Cause::WorkBeforeEntry => {
                (format!("does work before it calls `@{entry}`"), "this must follow the entry hook")
            }
            Cause::WorkAfterExit => {
                (format!("does work after it calls `@{exit}`"), "this must precede the exit hook")
            }
            Cause::Unmatched => (
                format!("can call `@{exit}` more often than `@{entry}`"),
                "no entry is open at this call",
            ),
            Cause::WrongBundle => (
                "calls a hook that code generation will turn into `unreachable`".to_owned(),
                "this call needs a `funclet` bundle that names the innermost pad around it, and no other",
            ),
            Cause::Drift => (
                format!("calls `@{entry}` and `@{exit}` out of step, in code that it never leaves"),
                "the number of open entries at this call differs from one arrival to the next",
            ),
        };
        let place = self.at.source_line().map_or(String::new(), |line| format!(" ({line})"));
        let text = self.at.to_string();
        let instruction = text.lines().map(str::trim).collect::<Vec<_>>().join(" ");
        let advice = match self.cause {
            Cause::SecondEntry => remedy(
                "\nif the pairs of inlined callees may nest, use `Balance::allow_nesting`",
                "\nif the pairs of inlined callees may nest, use `--nested`",
            ),
            _ => "",
        };
        let message = format!(
            "{} {what}\non this path:\n{}\n{why}{place}:\n  {instruction}{advice}",
            label(*function),
            self.describe_path(hooks),
        );
        let positions: FxHashMap<Block, usize> = function.blocks().zip(0..).collect();
        let blocks = self.path.iter().map(|block| positions[block]).collect();
        Error::fault(message).with_detail(FailingPath { function: function.name(), blocks })
    }

    /// A line for each block. Naming one can take time linear in the function, so lines are limited.
    fn describe_path(&self, hooks: &Hooks) -> String {
        const AT_EACH_END: usize = 25;
        let count = self.path.len();
        let hidden = AT_EACH_END..count.saturating_sub(AT_EACH_END).max(AT_EACH_END);
        let shown = (0..count).filter(|position| !hidden.contains(position));
        let rows: Vec<(String, String)> = shown
            .map(|at| (self.path[at].reference(), self.events(at, hooks).join(", ")))
            .collect();
        let width = rows.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        let line = |(name, events): &(_, _)| format!("  {name:width$}  {events}").trim_end().into();
        let mut lines: Vec<String> = rows.iter().map(line).collect();
        if !hidden.is_empty() {
            lines.insert(hidden.start, format!("  ... {} more blocks", hidden.len()));
        }
        lines.join("\n")
    }

    /// What happens in one block of the path.
    fn events(&self, position: usize, hooks: &Hooks) -> Vec<String> {
        let (block, next) = (self.path[position], self.path.get(position + 1));
        let leaves = matches!(self.cause, Cause::Unanswered { .. } | Cause::Unhooked { .. });
        if next.is_none() && leaves && self.at.opcode() == Opcode::LLVMLandingPad {
            return vec!["is skipped".to_owned()];
        }
        let mut events = Vec::new();
        for inst in block.instructions() {
            let callee = inst.is_call_site().then(|| CallSite::of(inst).target());
            let is_fault = next.is_none() && inst == self.at;
            let unwinds = inst.opcode() == Opcode::LLVMInvoke && next == Some(&inst.successor(1));
            match callee {
                Some(hook) if hooks.include(hook) => events.push(format!("calls {}", label(hook))),
                Some(callee) if unwinds || is_fault && leaves => {
                    events.push(match callee.as_func() {
                        Some(_) => format!("{} throws", label(callee)),
                        None => "a call throws".to_owned(),
                    })
                }
                _ => {}
            }
            if is_fault {
                break;
            }
        }
        events
    }
}
