//! The promises that take further runs of the pass.
//!
//! One run serves them all while the pass keeps them: it is audited, has its values at other
//! addresses, and has debug information if the first had none. Only if its code differs from the
//! first run's do more runs find out why. Those are compared with each other and not with the
//! first, whose module may differ from its text in the order of uses, which a pass may go by.

use super::Promise;
use super::blame::{Guilty, diff};
use super::examination::{Examination, Fault};
use super::replay::{Replay, Replayed};
use super::subject::code;
use super::synthetic::toggle_debug_info;
use super::variables::WrongValue;
use crate::{Error, Result};

/// How many runs must agree before a difference is put down to something else than chance.
const RUNS_TO_CONFIRM: u64 = 8;

impl Examination<'_> {
    /// `traced` are the functions that were changed, and can be interpreted.
    pub(super) fn rerun(&mut self, traced: Vec<String>) -> Result<(), Fault> {
        let has = |promise| self.options.promises.has(promise);
        let toggles_debug_info = has(Promise::DebugInvariance)
            || !self.subject.has_debug_info
                && (has(Promise::Locations) || has(Promise::VariableValues));
        let traced = if has(Promise::VariableValues) { traced } else { Vec::new() };
        let [own, synthetic] =
            if self.subject.has_debug_info { [traced, Vec::new()] } else { [Vec::new(), traced] };
        let audited = Replay {
            seed: 1,
            toggles_debug_info,
            is_audited: true,
            traced: synthetic,
            ..Replay::default()
        };
        let usual = if self.log.has_users_pass { 2 } else { 0 };
        let repeats =
            if has(Promise::Determinism) { self.options.reruns.unwrap_or(usual) } else { 0 };
        let plain = (0..repeats.into()).map(|run: u64| Replay {
            seed: 2 + run,
            needs_copy: true,
            ..Replay::default()
        });
        let mut replies =
            self.replayer.run_all(&Vec::from_iter([audited.clone()].into_iter().chain(plain)));
        let mut first = replies.remove(0);

        if let Ok(Replayed { log, .. }) = &mut first {
            self.take_notes(log);
            if let Some(breach) = log.breach.take() {
                return Err(self.explain_breach(breach));
            }
        }
        let stripped = (toggles_debug_info && self.subject.has_debug_info)
            .then(|| self.without_debug_info(&self.output, false))
            .flatten();
        let matches = |reply: &Result<Replayed>, text: &str| {
            reply.as_ref().is_ok_and(|it| code(&it.text) == code(text))
        };
        let is_invariant = matches(&first, stripped.as_ref().unwrap_or(&self.output));
        if !is_invariant || !replies.iter().all(|reply| matches(reply, &self.output)) {
            let Some(plain) = self.check_determinism()? else { return Ok(()) };
            if !is_invariant {
                self.check_invariance(&plain, &audited, first.as_ref().err())?;
            }
        }

        let wrong_value = match own.is_empty() {
            true => first.ok().and_then(|it| it.wrong_value),
            false => self.wrong_value_in_own_debug_info(&own),
        };
        wrong_value.map_or(Ok(()), |wrong| self.blame_wrong_value(wrong))
    }

    /// The text that the pass makes each time, if it does.
    fn check_determinism(&mut self) -> Result<Option<String>, Fault> {
        let runs = match self.options.reruns {
            None if !self.log.has_users_pass => 2,
            reruns => RUNS_TO_CONFIRM.max(reruns.unwrap_or(0).into()),
        };
        let mut outputs = self.two_outputs(runs, None, true);
        if self.subject.may_hold_ir
            && !matches!(&outputs, Ok([a, b]) if a != b || code(a) == code(&self.output))
        {
            self.note("works on the test's own module only, so it was not tried with its values at other addresses");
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

    fn guilty_pass(&self, is_wrong_after: impl FnMut(u32) -> bool) -> Option<String> {
        let guilty = Guilty::search(&self.replayer, &self.log, is_wrong_after);
        guilty.map_or_else(|| self.log.only_changer(), |guilty| guilty.pass)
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

    fn check_invariance(
        &mut self,
        plain: &str,
        audited: &Replay,
        audited_failure: Option<&Error>,
    ) -> Result<(), Fault> {
        let toggled =
            Replay { toggles_debug_info: audited.toggles_debug_info, ..Replay::default() };
        let [toggled_has, plain_has] =
            if self.subject.has_debug_info { ["without", "with"] } else { ["with", "without"] };
        let text = match (self.replayer.run(toggled.clone()), audited_failure) {
            (Err(_), _) if !self.toggled_input_verifies() => {
                self.note(&format!(
                    "was not run {toggled_has} debug information, as its input does not verify then"
                ));
                return Ok(());
            }
            (Err(error), _) => {
                let when = format!("it does so only {toggled_has} debug information");
                return Err(self.failed_again(&error, &when, Promise::DebugInvariance));
            }
            (Ok(_), Some(error)) if self.replayer.run(audited.clone()).is_err() => {
                let when = "it does so only where the usual analyses are cached as it starts";
                return Err(self.failed_again(error, when, Promise::Analyses));
            }
            (Ok(replayed), _) => replayed.text,
        };
        if !self.options.promises.has(Promise::DebugInvariance) {
            return Ok(());
        }
        let Some([one, other]) = self.different_code(plain, &text) else { return Ok(()) };
        // Now the output that was the same each time must also be so with the debug information.
        let is_steady = |seed| {
            let again = self.replayer.run(Replay { seed, ..toggled.clone() });
            again.is_ok_and(|again| self.different_code(plain, &again.text).is_some())
        };
        if !(1..RUNS_TO_CONFIRM / 2).all(is_steady) {
            return Ok(());
        }
        let differ_after = |steps| {
            let texts = [Replay::default(), toggled.clone()]
                .map(|replay| self.replayer.run(Replay { stop_after: Some(steps), ..replay }));
            matches!(texts, [Ok(one), Ok(other)] if self.different_code(&one.text, &other.text).is_some())
        };
        let (pass, function) =
            (self.guilty_pass(differ_after), first_different_function(&one, &other));
        let complaint = format!(
            "makes other code with debug information than without\n{}\n\n\
             from its output {plain_has} debug information to that {toggled_has}:\n{}",
            Promise::DebugInvariance.advice(),
            diff(&one, &other, function.as_deref())
        );
        Err(self.fault(pass.as_deref(), &complaint, function, ""))
    }

    fn toggled_input_verifies(&self) -> bool {
        self.subject.parse(&self.subject.input).is_ok_and(|world| {
            world.editing(|| toggle_debug_info(world.ir()));
            world.verify().is_ok()
        })
    }

    /// Both texts as they are compared, if they differ in more than debug information and names.
    fn different_code(&self, one: &str, other: &str) -> Option<[String; 2]> {
        if code(one) == code(other) {
            return None;
        }
        let (one, other) =
            (self.without_debug_info(one, true)?, self.without_debug_info(other, true)?);
        (one != other).then_some([one, other])
    }

    fn without_debug_info(&self, text: &str, drops_names: bool) -> Option<String> {
        let world = self.subject.parse(text).ok()?;
        let module = world.ir();
        world.editing(|| {
            module.remove_debug_info();
            let functions = module.functions().filter(|_| drops_names);
            functions.flat_map(|function| function.locals()).for_each(|local| local.set_name(""));
        });
        Some(world.to_string())
    }

    fn failed_again(&self, error: &Error, when: &str, promise: Promise) -> Fault {
        let message = format!("{error}\n{when}\n{}", promise.advice());
        Fault { function: None, error: self.with_reproducer(message) }
    }

    fn wrong_value_in_own_debug_info(&self, traced: &[String]) -> Option<WrongValue> {
        let before = self.subject.parse(&self.subject.input).ok()?;
        super::variables::first_wrong_value(before.ir(), self.subject.world.ir(), traced)
    }

    fn blame_wrong_value(&mut self, mut wrong: WrongValue) -> Result<(), Fault> {
        let replay = Replay {
            toggles_debug_info: !self.subject.has_debug_info,
            traced: vec![wrong.function.clone()],
            ..Replay::default()
        };
        let is_wrong_after = |steps| {
            let replayed = self.replayer.run(Replay { stop_after: Some(steps), ..replay.clone() });
            replayed.ok().and_then(|it| it.wrong_value).map(|earlier| wrong = earlier).is_some()
        };
        let guilty = Guilty::search(&self.replayer, &self.log, is_wrong_after)
            .unwrap_or_else(|| Guilty::whole(&self.log, &self.subject.input, &self.output));
        let function = self.reference_to(&wrong.function);
        let complaint = format!(
            "gave a source variable of `{function}` a wrong value\n{}\n{}",
            wrong.story,
            Promise::VariableValues.advice()
        );
        let diff = guilty.diff(Some(&function));
        Err(self.fault(guilty.pass.as_deref(), &complaint, Some(function), &diff))
    }
}

fn first_different_function(one: &str, other: &str) -> Option<String> {
    let same = one.lines().zip(other.lines()).take_while(|(ours, theirs)| ours == theirs);
    let lines = one.lines().take(same.count() + 1);
    lines.filter_map(crate::check::defined_function).last().map(str::to_owned)
}
