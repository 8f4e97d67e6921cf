//! One check of one pass, from its first run to its verdict.

use std::rc::Rc;

use super::audit::{Audit, Breach, Depth, LOOP_PREPARATIONS, Log, add_once, leak_of};
use super::blame::Guilty;
use super::exports::changed_exports;
use super::replay::{Replay, Replayer};
use super::subject::{Subject, first_stray};
use super::{PassCheck, Promise, Refinement, Report, Rewrite, Verdict};
use crate::llvm::Mod;
use crate::pass::{Run, wants_reproducers};
use crate::process::Reproducer;
use crate::{Error, ErrorKind, Result, tally};

/// A check that is not one of many looks harder at up to this many functions.
const MAX_FUNCTIONS_CHECKED_THOROUGHLY: usize = 8;
/// Finding the guilty pass takes several runs, so further failures name the pipeline.
const MAX_FAILURES_BISECTED: usize = 3;

pub struct Examination<'a> {
    pub options: &'a PassCheck,
    pub subject: &'a Subject<'a>,
    pub replayer: Replayer<'a>,
    /// Of the first run.
    pub log: Log,
    pub output: String,
    /// Each function that a pass may add uses of.
    hooks: Vec<String>,
    reproducer: Option<Reproducer>,
}

pub struct Fault {
    /// As LLVM's text refers to it.
    pub function: Option<String>,
    pub error: Error,
}

/// How far to go on after a fault.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Faults {
    First,
    All,
}

/// The run is absent if it failed. An error is about the input, and not about the pass.
pub fn examine<'a>(
    options: &'a PassCheck,
    subject: &'a Subject<'a>,
    hooks: Vec<String>,
    faults: Faults,
) -> Result<(Option<Run>, Report)> {
    let world = subject.world;
    let replayer = Replayer::new(subject, options.promises)?;
    let opt = wants_reproducers()
        .then(|| Reproducer::new(subject.input.clone(), subject.opt_flags.clone()));
    let audit =
        Rc::new(Audit::new(world.ir(), options.promises, Depth::Quick, None, subject.is_alone));
    let run = subject.apply(world, &audit, opt.as_ref());
    let (mut log, _) = audit.finish();
    let breach = log.breach.take().filter(|_| world.check_usable().is_ok());
    let mut report = Report::default();
    let run = match run {
        Err(error) if breach.is_none() && error.kind() != ErrorKind::Fault => return Err(error),
        // `opt` reproduces these, and the error says how.
        Err(error)
            if breach.is_none() && (world.check_usable().is_err() || world.verify().is_err()) =>
        {
            report.add_fault(None, error);
            return Ok((None, report));
        }
        run => run,
    };

    let output = world.to_string();
    report.is_changed = output != subject.input;
    let mut examination =
        Examination { options, subject, replayer, log, output, hooks, reproducer: opt };
    if let Some(breach) = breach {
        examination.reproduce_with_check();
        examination.judge_beyond(breach, &mut report, faults)?;
    } else if let Err(error) = &run {
        examination.reproduce_with_check();
        report.add_fault(None, examination.with_reproducer(error.to_string()));
    } else {
        examination.judge(&mut report, faults)?;
    }
    tally::note_change(report.is_changed && !examination.is_beside_the_point());
    report.notes = examination.log.notes;
    report.changed_by = if report.is_changed { examination.log.changers } else { Vec::new() };
    Ok((run.ok(), report))
}

impl Examination<'_> {
    fn judge(&mut self, report: &mut Report, faults: Faults) -> Result {
        let promises = self.options.promises;
        let stray = first_stray(self.subject.world.ir())
            .filter(|_| promises.has(Promise::NoLeaks) && !self.subject.had_stray);
        // Debug information, or an order of addresses, may be all that has kept the pass from its work.
        let may_be_held_back = self.doubts_idleness()
            || self.subject.has_debug_info && promises.has(Promise::DebugInvariance);
        // With no refinement to check, the further runs are all that there is.
        let is_cursory =
            tally::is_cursory() && !self.is_alone() && promises.has(Promise::Refinement);
        let is_idle =
            !report.is_changed && !may_be_held_back || is_cursory && self.is_beside_the_point();
        if is_idle && stray.is_none() {
            return Ok(());
        }
        self.reproduce_with_check();
        if report.is_changed && promises.has(Promise::Refinement) {
            self.compare(self.subject.world.ir(), report, faults)?;
            if report.functions.is_empty() {
                self.note("changed only what no run shows, such as names or linkage");
            }
        }
        if let Some(stray) = stray {
            let complaint = format!("{}\n{}", leak_of(stray), Promise::NoLeaks.advice());
            let fault = self.fault(self.log.only_changer().as_deref(), &complaint, None, "");
            report.add_fault(None, fault.error);
        }
        let needs_rerun = promises.without(Promise::Refinement).has_any();
        if needs_rerun && !is_cursory && report.faults.is_empty() {
            let traced =
                report.functions.iter().filter(|(_, it)| matches!(it, Verdict::Refines(_)));
            if let Err(Fault { function, error }) =
                self.rerun(traced.map(|it| it.0.clone()).collect())
            {
                report.add_fault(function, error);
            }
        }
        Ok(())
    }

    /// A breach stops the run, so the pass runs again to its end, and a graver fault comes first.
    fn judge_beyond(&mut self, breach: Breach, report: &mut Report, faults: Faults) -> Result {
        let (promise, breaker) = (Promise::broken_in(&breach.complaint), breach.pass.clone());
        let Fault { function, error } = self.explain_breach(breach);
        // What other passes do with stale analyses is not their fault.
        let may_mislead = promise == Some(Promise::Analyses);
        match promise.map(|_| self.replayer.run(Replay::default())) {
            Some(Ok(mut whole)) if self.options.promises.has(Promise::Refinement) => {
                let is_misled = may_mislead && whole.log.changers.iter().any(|it| *it != breaker);
                if !is_misled {
                    whole.log.notes = std::mem::take(&mut self.log.notes);
                    (self.log, self.output) = (whole.log, whole.text);
                }
                if let Ok(after) = self.subject.parse(&self.output) {
                    self.compare(after.ir(), report, faults)?;
                }
            }
            Some(Err(graver)) if !may_mislead && self.subject.opt_flags.is_some() => {
                report.add_fault(None, self.with_reproducer(graver.to_string()));
            }
            _ => {}
        }
        report.add_fault(function, error);
        Ok(())
    }

    /// Whether the changes are not the work of the passes under test.
    fn is_beside_the_point(&self) -> bool {
        self.log.only_llvm_changed() || self.only_prepared_loops()
    }

    /// Whether the only changes are those that LLVM makes before it runs any loop pass.
    fn only_prepared_loops(&self) -> bool {
        let is_asked_for = ["loop-simplify", "lcssa"]
            .into_iter()
            .any(|name| self.subject.name.split(['(', ')', ',']).any(|pass| pass.trim() == name));
        let changers = &self.log.changers;
        !is_asked_for
            && !changers.is_empty()
            && changers.iter().all(|pass| LOOP_PREPARATIONS.contains(&pass.as_str()))
    }

    /// Whether this is not one of a property's many cases.
    pub fn is_alone(&self) -> bool {
        self.subject.is_alone
    }

    /// Whether a pass that has changed nothing is worth running again.
    pub fn doubts_idleness(&self) -> bool {
        self.log.is_users(None) && self.is_alone()
    }

    fn compare(&self, after: Mod, report: &mut Report, faults: Faults) -> Result {
        let mut refinement = self.hooks.iter().fold(Refinement::new(), |it, hook| it.hook(hook));
        if self.subject.is_function_pass {
            refinement = refinement.function_by_function();
        }
        let before = self.subject.parse(&self.subject.input)?;
        let mut comparison = refinement.compare_modules(before.ir(), after);
        if !self.options.is_quick
            && self.is_alone()
            && comparison.failed() == 0
            && comparison.functions.len() <= MAX_FUNCTIONS_CHECKED_THOROUGHLY
        {
            refinement = refinement.thorough();
            comparison = refinement.compare_modules(before.ir(), after);
        }
        if comparison.failed() == 0 {
            comparison.functions.extend(changed_exports(before.ir(), after));
        }
        report.functions = comparison.functions;
        let failures = report.functions.iter().filter_map(|(function, verdict)| match verdict {
            Verdict::Fails(story) => Some((function, story)),
            _ => None,
        });
        let failures = failures.take(if faults == Faults::First { 1 } else { usize::MAX });
        let explain = |(index, (function, story)): (usize, (&String, &String))| {
            let refinement = refinement.clone().only(function);
            let found = (index < MAX_FAILURES_BISECTED).then(|| self.bisect(&refinement, &before));
            let (guilty, own_story) = found.flatten().unwrap_or_else(|| {
                (Guilty::whole(&self.log, &self.subject.input, &self.output), None)
            });
            let function = self.reference_to(function);
            let story = own_story.as_ref().unwrap_or(story);
            if index == 0 {
                self.note_rewrite(&guilty, story);
            }
            let complaint = format!("changed what `{function}` does\n{story}");
            self.fault(guilty.pass.as_deref(), &complaint, None, &guilty.diff(Some(&function)))
                .error
        };
        report.faults = failures.enumerate().map(explain).collect();
        Ok(())
    }

    pub fn note_rewrite(&self, guilty: &Guilty, story: &str) {
        if tally::is_in_case()
            && let [Ok(before), Ok(after)] =
                [&guilty.before, &guilty.after].map(|text| self.subject.parse(text))
        {
            Rewrite::between(before.ir(), after.ir(), story).note();
        }
    }

    /// The first step whose output fails against the input, and how it fails against its own.
    fn bisect(
        &self,
        refinement: &Refinement,
        input: &crate::IrWorld,
    ) -> Option<(Guilty, Option<String>)> {
        let is_wrong_after = |steps| {
            let replayed =
                self.replayer.run(Replay { stop_after: Some(steps), ..Replay::default() });
            replayed.and_then(|it| self.subject.parse(&it.text)).is_ok_and(|after| {
                refinement.clone().unexplained().compare_modules(input.ir(), after.ir()).failed()
                    > 0
            })
        };
        let guilty = Guilty::search(&self.replayer, &self.log, is_wrong_after)?;
        let (before, after) =
            (self.subject.parse(&guilty.before).ok()?, self.subject.parse(&guilty.after).ok()?);
        let story = [&before, input].into_iter().find_map(|before| {
            match refinement.compare_modules(before.ir(), after.ir()).functions.pop() {
                Some((_, Verdict::Fails(story))) => Some(story),
                _ => None,
            }
        });
        Some((guilty, story))
    }

    pub fn explain_breach(&self, breach: Breach) -> Fault {
        let Breach { pass, complaint, function, steps_before, steps_after } = breach;
        let guilty = Guilty::between(&self.replayer, steps_before, steps_after);
        let diff = guilty.map(|it| it.diff(function.as_deref())).unwrap_or_default();
        self.fault(Some(&pass), &complaint, function, &diff)
    }

    /// `complaint` is the rest of a sentence about the pass.
    pub fn fault(
        &self,
        pass: Option<&str>,
        complaint: &str,
        function: Option<String>,
        diff: &str,
    ) -> Fault {
        let message = format!("{} {}\n\n{diff}", self.subject.culprit(pass), complaint.trim_end());
        Fault { function, error: self.with_reproducer(message) }
    }

    pub fn with_reproducer(&self, message: String) -> Error {
        let lines = self.reproducer.as_ref().map(Reproducer::describe).unwrap_or_default();
        Error::fault(format!("{}\n\n{lines}", message.trim_end()))
    }

    /// From here on, what goes wrong is beyond `opt`.
    fn reproduce_with_check(&mut self) {
        let (Some(reproducer), Some(flags)) = (&mut self.reproducer, &self.subject.opt_flags)
        else {
            return;
        };
        let hooks = self.hooks.iter().map(|hook| format!("--hook={hook}"));
        let waived = self.options.promises.waived().map(|promise| format!("--without={promise}"));
        let flags = flags.iter().map(|flag| format!("-{flag}")).chain(hooks).chain(waived);
        reproducer.use_check(flags.collect());
    }

    /// `@f`, quoted where LLVM's text has to.
    pub fn reference_to(&self, function: &str) -> String {
        let found = self.subject.world.ir().function(function);
        found.map_or_else(|| format!("@{function}"), |function| function.reference())
    }

    /// `remark` is the rest of a sentence about the whole pass.
    pub fn note(&mut self, remark: &str) {
        add_once(&mut self.log.notes, &format!("`{}` {remark}", self.subject.name));
    }

    pub fn take_notes(&mut self, other: &Log) {
        other.notes.iter().for_each(|note| add_once(&mut self.log.notes, note));
    }
}
