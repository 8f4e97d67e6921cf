use std::fmt;
use std::ops::Deref;

use super::{Comparison, Verdict};
use crate::pass::Run;
use crate::{Error, Result};

/// What a check found, and what that rests on.
///
/// It prints a line for each function that differs, any notes, and `N passed, N failed, N undecided`.
///
/// ```
/// # use ir_harness::prelude::*;
/// # let world = &IrWorld::new();
/// ir!(world, fn folds(x: i8) -> i8 { x + 0 } fn stays(x: i8) -> i8 { x });
/// let report = world.check_pass("instsimplify")?.report;
/// assert!(report.is_changed);
/// assert_eq!((report.passed(), report.failed(), report.undecided()), (1, 0, 0));
/// # Ok::<(), Error>(())
/// ```
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Report {
    /// Whether the pass changed the module's text.
    pub is_changed: bool,
    /// The passes of the pipeline that made a change, each once.
    pub changed_by: Vec<String>,
    /// Each function that differs, by its name without `@`, and whether it refines what it was.
    pub functions: Vec<(String, Verdict)>,
    /// The full message of each failure. The first broken promise ends the search for others.
    pub faults: Vec<Error>,
    /// What LLVM's own passes are not held to and did, and what could not be checked.
    pub notes: Vec<String>,
    /// Faults that are those of no function in `functions`.
    other_faults: usize,
}

impl Report {
    /// How many changed functions did, on each input that was tried, what they could do before.
    pub fn passed(&self) -> usize {
        self.count(|verdict| matches!(verdict, Verdict::Refines(_)))
    }

    /// How many functions the pass got wrong. A fault of the whole run, such as a crash, is one.
    pub fn failed(&self) -> usize {
        self.count(|verdict| matches!(verdict, Verdict::Fails(_))) + self.other_faults
    }

    /// How many changed functions could not be judged.
    pub fn undecided(&self) -> usize {
        self.count(|verdict| matches!(verdict, Verdict::Undecided(_)))
    }

    fn count(&self, is_counted: fn(&Verdict) -> bool) -> usize {
        self.functions.iter().filter(|(_, verdict)| is_counted(verdict)).count()
    }

    /// `function` is as LLVM's text refers to it.
    pub(super) fn add_fault(&mut self, function: Option<String>, error: Error) {
        let name = function.as_deref().map(|it| it.trim_start_matches('@').trim_matches('"'));
        match self.functions.iter_mut().find(|(known, _)| Some(known.as_str()) == name) {
            Some((_, verdict)) => {
                let headline = error.to_string().lines().next().unwrap_or_default().to_owned();
                *verdict = Verdict::Fails(headline);
            }
            None => self.other_faults += 1,
        }
        self.faults.push(error);
    }

    /// Fails on the first fault, or if no changed function was decided.
    pub(super) fn into_result(mut self, pass: &str) -> Result<Report> {
        if !self.faults.is_empty() {
            return Err(self.faults.swap_remove(0));
        }
        let decided = Comparison { functions: self.functions }.check();
        let explain = |message| format!("`{pass}` could not be checked: {message}");
        self.functions = decided.map_err(|error| error.map_message(explain))?.functions;
        Ok(self)
    }
}

impl fmt::Display for Report {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        for (function, verdict) in &self.functions {
            match verdict {
                Verdict::Refines(evidence) => writeln!(formatter, "@{function}: {evidence}")?,
                Verdict::Fails(story) => writeln!(formatter, "@{function} fails: {story}")?,
                Verdict::Undecided(why) => writeln!(formatter, "@{function} is undecided: {why}")?,
            }
        }
        self.notes.iter().try_for_each(|note| writeln!(formatter, "note: {note}"))?;
        let (passed, failed, undecided) = (self.passed(), self.failed(), self.undecided());
        write!(formatter, "{passed} passed, {failed} failed, {undecided} undecided")
    }
}

/// A pass's [`Run`], in which no fault was found. It prints as its report.
#[derive(Debug)]
#[non_exhaustive]
pub struct Checked<T = ()> {
    /// What the pass did and said.
    pub run: Run<T>,
    /// What the verdict rests on.
    pub report: Report,
}

impl<T> Deref for Checked<T> {
    type Target = Run<T>;

    fn deref(&self) -> &Run<T> {
        &self.run
    }
}

impl<T> fmt::Display for Checked<T> {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        self.report.fmt(formatter)
    }
}
