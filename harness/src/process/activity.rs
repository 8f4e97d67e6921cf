//! What this process says about its work, for its supervisor and for the report of a crash.

use std::cell::Cell;
use std::sync::atomic::Ordering::Relaxed;

use super::{Settings, backtrace};
use crate::llvm::{Crash, Record};

/// A run of a pass, or an execution. It has a time limit, and is named if the worker dies in it.
pub struct Step {
    /// What the enclosing step had said. Its time goes on running.
    outer: Option<[String; 3]>,
}

thread_local! {
    static IS_IN_STEP: Cell<bool> = const { Cell::new(false) };
    static HIDES_BACKTRACES: Cell<bool> = const { Cell::new(false) };
}

impl Step {
    /// `subject` starts a sentence, as in "`gvn`".
    pub fn begin(subject: &str) -> Step {
        Record::with(|record| {
            let outer = (IS_IN_STEP.replace(true))
                .then(|| [record.subject.get(), record.pass.get(), record.function.get()]);
            if outer.is_none() {
                record.step_serial.fetch_add(1, Relaxed);
                record.steps.fetch_add(1, Relaxed);
            }
            record.subject.set(subject);
            record.pass.set("");
            record.function.set("");
            Step { outer }
        })
    }
}

impl Drop for Step {
    fn drop(&mut self) {
        Record::with(|record| match &self.outer {
            Some([subject, pass, function]) => {
                record.subject.set(subject);
                record.pass.set(pass);
                record.function.set(function);
            }
            None => {
                IS_IN_STEP.set(false);
                record.steps.fetch_sub(1, Relaxed);
            }
        });
    }
}

/// Names the pass of a pipeline that runs from now on.
pub fn note_pass(name: &[u8]) {
    Record::with(|record| record.pass.set(name));
}

/// Names the function that the step works on from now on, or none with an empty name.
pub fn note_function(name: &str) {
    Record::with(|record| record.function.set(name));
}

/// In a new worker, whose parent may have forked inside a step.
pub(super) fn forget_steps() {
    IS_IN_STEP.set(false);
}

/// Starts the time of a test, or of a case, anew.
pub fn begin_case(number: u64) {
    if let Some(record) = Record::of_this_worker() {
        record.case.store(number, Relaxed);
        record.subject.set("");
        record.test_serial.fetch_add(1, Relaxed);
    }
}

/// For a worker that learns its limits from the job itself.
pub fn ask_for_limits(settings: &Settings) {
    let Some(record) = Record::of_this_worker() else { return };
    let nanoseconds = settings.time_limit.map(|limit| limit.as_nanos().clamp(1, u64::MAX.into()));
    record.time_limit.store(nanoseconds.unwrap_or(0) as u64, Relaxed);
    record.memory_limit.store(settings.memory_limit.map_or(0, |bytes| bytes.max(1)), Relaxed);
    record.test_serial.fetch_add(1, Relaxed);
}

/// The default limit is for a worker's own work, and not for its wait for workers that it watches.
pub(super) fn note_supervising() {
    if let Some(record) = Record::of_this_worker().filter(|it| it.time_limit.load(Relaxed) == 0) {
        record.test_serial.fetch_add(1, Relaxed);
    }
}

/// Whether something has crashed in this worker, which must then take no further case.
pub fn has_crashed() -> bool {
    Record::of_this_worker().is_some_and(|record| record.has_crashed.load(Relaxed))
}

/// Spares the symbolizer where nobody will read the message.
pub fn hide_backtraces(hides: bool) {
    HIDES_BACKTRACES.set(hides);
}

/// The lines that follow the first one of a crash that this thread has got over.
pub fn aftermath(crash: &Crash) -> String {
    if matches!(crash, Crash::Escaped(_)) {
        return String::new();
    }
    Record::with(|record| {
        let mut lines = if record.steps.load(Relaxed) > 0 { place(record) } else { String::new() };
        if !HIDES_BACKTRACES.get() {
            lines += &backtrace::symbolized(&record.frames.get());
        }
        record.frames.set("");
        lines
    })
}

/// A line that names the function, if one is known.
pub(super) fn place(record: &Record) -> String {
    match record.function.get() {
        name if name.is_empty() => name,
        name => format!("\nit was running on `@{name}`"),
    }
}

/// Starts a sentence about a pass of a pipeline, whose name is in backquotes already.
pub fn pass_in(pass: &str, pipeline: &str) -> String {
    format!("`{pass}`, in the pipeline {pipeline},")
}
