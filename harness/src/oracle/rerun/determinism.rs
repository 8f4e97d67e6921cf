use super::{RUNS_TO_CONFIRM, first_different_function};
use crate::Result;
use crate::oracle::Promise;
use crate::oracle::blame::diff;
use crate::oracle::examination::{Examination, Fault};
use crate::oracle::replay::Replay;
use crate::oracle::subject::code;

pub const NOT_MOVED: &str =
    "works on the test's own module only, so it was not tried with its values at other addresses";

impl Examination<'_> {
    /// The text that the pass makes each time, if it does.
    pub(super) fn check_determinism(&mut self) -> Result<Option<String>, Fault> {
        self.check_determinism_in(match self.options.reruns {
            None if !self.log.is_users(None) => 2,
            reruns => RUNS_TO_CONFIRM.max(reruns.unwrap_or(0).into()),
        })
    }

    pub(super) fn check_determinism_in(&mut self, runs: u64) -> Result<Option<String>, Fault> {
        let mut outputs = self.two_outputs(runs, None, true);
        if self.subject.may_hold_ir
            && !matches!(&outputs, Ok([a, b]) if a != b || code(a) == code(&self.output))
        {
            self.note(NOT_MOVED);
            outputs = self.two_outputs(runs, None, false);
        }
        let [one, other] = match outputs {
            Ok(outputs) => outputs,
            Err(error) if self.subject.opt_flags.is_some() => {
                return Err(self.failed_again(
                    &error,
                    "it does so with its values at other addresses",
                    Promise::Determinism,
                ));
            }
            Err(error) => {
                let error = error.to_string();
                let reason = error.lines().next().unwrap_or_default();
                self.note(&format!(
                    "cannot be run a second time, so only its first run was checked: {reason}"
                ));
                return Ok(None);
            }
        };
        if one == other {
            return Ok(Some(one));
        }
        if !self.options.promises.has(Promise::Determinism) {
            self.note(
                "gives different outputs, so the effect of debug information on it was not checked",
            );
            return Ok(None);
        }
        let differ_after = |steps| {
            self.two_outputs(RUNS_TO_CONFIRM, Some(steps), true)
                .is_ok_and(|[one, other]| one != other)
        };
        let (pass, function) =
            (self.guilty_pass(differ_after), first_different_function(&one, &other));
        let complaint = format!(
            "gives different outputs for one input\n\
             an order may depend on addresses, as that of a set of pointers does, or on a random hash\n{}\n\n\
             two runs differ in this:\n{}",
            Promise::Determinism.advice(),
            diff(&one, &other, function.as_deref())
        );
        Err(self.fault(pass.as_deref(), &complaint, function, ""))
    }

    /// Two that differ, if any do.
    fn two_outputs(
        &self,
        runs: u64,
        stop_after: Option<u32>,
        needs_copy: bool,
    ) -> Result<[String; 2]> {
        let run =
            |seed| self.replayer.run(Replay { seed, stop_after, needs_copy, ..Replay::default() });
        let first = run(1)?.text;
        for seed in 2..=runs {
            let next = run(seed)?.text;
            if next != first {
                return Ok([first, next]);
            }
        }
        Ok([first.clone(), first])
    }
}
