//! What this process says about its work, for its supervisor and for the report of a crash.

use std::cell::Cell;
use std::collections::BTreeSet;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::{Settings, backtrace};
use crate::llvm::{Crash, Record};

/// A run of a pass, or an execution. It has a time limit, and is named if the worker dies in it.
pub struct Step {
    /// What the enclosing step had said. Its time goes on running.
    outer: Option<[String; 3]>,
}

thread_local! {
    static IS_IN_STEP: Cell<bool> = const { Cell::new(false) };
    static CRASH_SITE: Cell<String> = const { Cell::new(String::new()) };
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

/// While this lives, the limits that the test has asked for are those of each case that it runs.
pub struct LentLimits {
    nanoseconds: u64,
}

impl LentLimits {
    /// Fills in the limits that the cases' `settings` leave open.
    pub fn to(settings: &mut Settings) -> LentLimits {
        let Some(record) = Record::of_this_worker() else { return LentLimits { nanoseconds: 0 } };
        let nanoseconds = record.time_limit.swap(0, Relaxed);
        if nanoseconds > 0 && settings.pass_time_limit.is_none() {
            settings.time_limit.get_or_insert(Duration::from_nanos(nanoseconds));
        }
        if let bytes @ 1.. = record.memory_limit.load(Relaxed) {
            settings.memory_limit.get_or_insert(bytes);
        }
        LentLimits { nanoseconds }
    }
}

impl Drop for LentLimits {
    fn drop(&mut self) {
        if let Some(record) = Record::of_this_worker() {
            record.test_serial.fetch_add(1, Relaxed);
            record.time_limit.store(self.nanoseconds, Relaxed);
        }
    }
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
            // The symbolizer's time is not the step's.
            let steps = record.steps.swap(0, Relaxed);
            lines += &backtrace::symbolized(&record.frames.get());
            record.steps.fetch_add(steps, Relaxed);
        }
        // The frames of a fatal error start in the handler, and its text tells it apart.
        if matches!(crash, Crash::Signal(_)) {
            CRASH_SITE.set(crash_site(&record.frames.get()));
        }
        record.frames.set("");
        lines
    })
}

/// Where the last crash that this thread has got over was. Empty after this.
pub fn take_crash_site() -> String {
    CRASH_SITE.take()
}

/// The frames that stand for a crash: the first outside the C and C++ libraries, and the calls
/// inside a plugin that led there, as two of its bugs may end in one helper of LLVM's. An unoptimised
/// plugin has its own copies of many such helpers, so its first frame is not enough. Where a stack
/// overflows is chance, so there it is one of the frames that recur.
pub(super) fn crash_site(frames: &str) -> String {
    let recurs = |frame: &&str| frames.lines().filter(|other| other == frame).count() > 8;
    if let Some(frame) = frames.lines().filter(recurs).min() {
        return frame.to_owned();
    }
    let is_of_system = |frame: &&str| {
        ["/libc.so", "/libc-", "/libstdc++", "/libc++"].iter().any(|it| frame.contains(it))
    };
    let mut own = frames.lines().filter(|frame| !is_of_system(frame)).peekable();
    let first = own.peek().copied().unwrap_or_default();
    let is_of_plugin = |frame: &&str| frame.contains(".so") && !frame.contains("/libLLVM");
    let of_plugin = own.skip_while(|frame| !is_of_plugin(frame)).take_while(is_of_plugin);
    // How deep a recursion went is no part of the place.
    BTreeSet::from_iter(of_plugin).into_iter().fold(first.to_owned(), |site, frame| site + frame)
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

#[cfg(test)]
mod tests {
    use super::crash_site;

    fn site_of(offsets: &[u32]) -> String {
        let own: String = offsets.iter().map(|it| format!("{it:#x} /my/pass.so\n")).collect();
        crash_site(&format!("{own}0x99 /lib/libLLVM.so\n"))
    }

    #[test]
    fn two_callers_of_a_helper_in_a_plugin_are_two_sites() {
        assert_ne!(site_of(&[1, 2, 3, 9]), site_of(&[1, 2, 4, 9]));
        assert_eq!(site_of(&[1, 2, 3, 9]), site_of(&[1, 2, 3, 3, 3, 9]));
    }
}
