//! The promises that take further runs of the pass.
//!
//! One run serves them all while the pass keeps them: it is audited, has its values at other
//! addresses, and has debug information if the first had none. Only if its code differs from the
//! first run's do more runs find out why. Those are compared with each other and not with the
//! first, whose module may differ from its text in the order of uses, which a pass may go by.

mod determinism;
mod invariance;
mod metadata;
mod wrong_value;

use super::Promise;
use super::blame::Guilty;
use super::examination::{Examination, Fault};
use super::replay::{Replay, Replayed};
use super::subject::code;
use crate::{Error, Result};

/// How many runs must agree before a difference is put down to something other than chance.
const RUNS_TO_CONFIRM: u64 = 8;
/// For a pass of the user's, beside the audited run.
const DEFAULT_RERUNS: u32 = 2;

impl Examination<'_> {
    /// `interpretable` are the functions that were changed, and have been judged.
    pub(super) fn rerun(&mut self, interpretable: Vec<String>) -> Result<(), Fault> {
        let (promises, has_debug_info) = (self.options.promises, self.subject.has_debug_info);
        let needs_some = promises.has(Promise::Locations) || promises.has(Promise::VariableValues);
        let traced = if self.checks_variables() { interpretable } else { Vec::new() };
        let audited = Replay {
            seed: 1,
            toggles_debug_info: promises.has(Promise::DebugInvariance)
                || needs_some && !has_debug_info,
            is_audited: true,
            traced: if has_debug_info { Vec::new() } else { traced.clone() },
            ..Replay::default()
        };
        let (mut first, repeats) = self.run_with_repeats(&audited);
        if let Ok(Replayed { log, .. }) = &mut first {
            self.take_notes(log);
            if let Some(breach) = log.breach.take() {
                return Err(self.explain_breach(breach));
            }
        }

        let stripped = (audited.toggles_debug_info && has_debug_info)
            .then(|| self.without_debug_info(&self.output, false))
            .flatten();
        let is_invariant = has_text(&first, stripped.as_ref().unwrap_or(&self.output));
        if !is_invariant || !repeats.iter().all(|reply| has_text(reply, &self.output)) {
            let plain = self.check_determinism()?;
            if let Some(plain) = plain.filter(|_| !is_invariant) {
                self.check_invariance(&plain, &audited, first.as_ref().err())?;
            }
        }

        let wrong_value = match has_debug_info && !traced.is_empty() {
            true => self.wrong_value_in_own_debug_info(&traced),
            false => first.ok().and_then(|it| it.wrong_value),
        };
        wrong_value.map_or(Ok(()), |wrong| self.blame_wrong_value(wrong))
    }

    fn run_with_repeats(&mut self, audited: &Replay) -> (Result<Replayed>, Vec<Result<Replayed>>) {
        let usual = if self.log.is_users(None) { DEFAULT_RERUNS } else { 0 };
        let is_changed = self.output != self.subject.input;
        let is_wanted = self.options.promises.has(Promise::Determinism)
            && (is_changed || self.doubts_idleness());
        let count = if is_wanted { self.options.reruns.unwrap_or(usual) } else { 0 };
        let repeat = |run: u32, needs_copy| Replay {
            seed: 2 + u64::from(run),
            needs_copy,
            ..Replay::default()
        };
        let replays = [audited.clone()].into_iter().chain((0..count).map(|run| repeat(run, true)));
        let mut repeats = self.replayer.run_all(&Vec::from_iter(replays));
        let mut first = repeats.remove(0);

        let ignores_copy = |reply: &Result<Replayed>| {
            reply.is_err() || is_changed && has_text(reply, &self.subject.input)
        };
        if self.subject.may_hold_ir && !repeats.is_empty() && repeats.iter().all(ignores_copy) {
            self.note(determinism::NOT_MOVED);
            repeats = (0..count).map(|run| self.replayer.run(repeat(run, false))).collect();
            // A run on a copy may have taken the process with it.
            first = first.or_else(|_| self.replayer.run(audited.clone()));
        }
        (first, repeats)
    }

    fn guilty_pass(&self, is_wrong_after: impl FnMut(u32) -> bool) -> Option<String> {
        let guilty = Guilty::search(&self.replayer, &self.log, is_wrong_after);
        guilty.map_or_else(|| self.log.only_changer(), |guilty| guilty.pass)
    }

    fn failed_again(&self, error: &Error, when: &str, promise: Promise) -> Fault {
        let message = format!("{error}\n{when}\n{}", promise.advice());
        Fault { function: None, error: self.with_reproducer(message) }
    }
}

fn has_text(reply: &Result<Replayed>, text: &str) -> bool {
    reply.as_ref().is_ok_and(|replayed| code(&replayed.text) == code(text))
}

fn first_different_function(one: &str, other: &str) -> Option<String> {
    let same = one.lines().zip(other.lines()).take_while(|(ours, theirs)| ours == theirs);
    let lines = one.lines().take(same.count() + 1);
    lines.filter_map(crate::ir_text::defined_function).last().map(str::to_owned)
}
