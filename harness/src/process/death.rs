use std::fmt;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::atomic::Ordering::Relaxed;
use std::time::Duration;

use super::activity::{crash_site, pass_in, place};
use super::{Reproducer, backtrace, output};
use crate::Error;
use crate::error::remedy;
use crate::llvm::{Crash, Record};

/// Why a worker gave no answer.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Cause {
    Signal(i32),
    Exit(ExitStatus),
    /// It had done its work, and then failed as it ended, as it does for a leak.
    Late(ExitStatus),
    TestTime(Duration),
    StepTime(Duration),
    /// All its threads waited for locks.
    Deadlock,
    Memory(u64),
    Output,
}

impl Cause {
    pub(super) fn of(status: ExitStatus) -> Cause {
        status.signal().map_or(Cause::Exit(status), Cause::Signal)
    }

    pub fn is_time_out(self) -> bool {
        matches!(self, Cause::TestTime(_) | Cause::StepTime(_) | Cause::Deadlock)
    }

    /// Whether the worker was stopped at a limit.
    pub fn is_runaway(self) -> bool {
        self.is_time_out() || matches!(self, Cause::Memory(_) | Cause::Output)
    }
}

/// The end of a sentence about what was running.
impl fmt::Display for Cause {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        formatter.write_str(&match self {
            Cause::Signal(signal) => Crash::Signal(*signal).to_string(),
            Cause::Exit(status) => format!("ended the process, with {status}"),
            Cause::Late(status) => format!("was done, and then its process ended with {status}"),
            Cause::TestTime(limit) | Cause::StepTime(limit) => {
                format!("did not end, and was stopped after {limit:?}")
            }
            Cause::Deadlock => "was stopped, as it waits for a lock for ever".to_owned(),
            Cause::Memory(limit) => {
                format!("was stopped, as it took over {} MiB of memory", limit >> 20)
            }
            Cause::Output => {
                format!("was stopped, as it printed over {} MiB", output::MAX_BYTES >> 20)
            }
        })
    }
}

/// What is known of a worker that gave no answer.
pub struct Death {
    pub cause: Cause,
    /// The number of the case that it was running.
    pub case: u64,
    /// Whether it was running a pass or executed code.
    pub is_in_step: bool,
    /// That step, or else the last one, as the start of a sentence.
    subject: String,
    place: String,
    frames: String,
    had_crashed: bool,
    printed: String,
    reproducer: Option<Reproducer>,
}

impl Death {
    pub(super) fn new(
        cause: Cause,
        record: &Record,
        printed: String,
        reproducer: Option<Reproducer>,
    ) -> Death {
        // Whatever ended it at last, a crash that it could not get over came first.
        let signal = record.signal.load(Relaxed);
        let subject = match (record.subject.get(), record.pass.get()) {
            (subject, pass) if subject.is_empty() || pass.is_empty() => subject,
            (pipeline, pass) => pass_in(&pass, &pipeline),
        };
        Death {
            cause: if signal == 0 { cause } else { Cause::Signal(signal) },
            case: record.case.load(Relaxed),
            is_in_step: record.steps.load(Relaxed) > 0,
            reproducer: reproducer.filter(|_| !subject.is_empty()),
            subject,
            place: place(record),
            frames: record.frames.get(),
            had_crashed: signal == 0 && record.has_crashed.load(Relaxed),
            printed,
        }
    }

    /// This runs the symbolizer, and writes the input of the pass.
    pub fn to_error(&self) -> Error {
        let mut text = self.headline();
        let suspects_last_step = self.had_crashed || matches!(self.cause, Cause::Signal(_));
        if self.is_in_step {
            text += &self.place;
        } else if suspects_last_step && !self.subject.is_empty() {
            let subject = self.subject.trim_end_matches(',');
            text += &format!("\nwhat ran last, and may have done the damage, was {subject}");
        }
        if self.had_crashed {
            text += "\nan earlier crash may have left a lock held, or the heap broken";
        }
        text += self.advice();
        if !self.printed.trim().is_empty() {
            text += &format!("\nit printed:\n{}", self.printed.trim_end());
        }
        text += &backtrace::symbolized(&self.frames);
        if let Some(reproducer) =
            self.reproducer.as_ref().filter(|_| self.is_in_step || suspects_last_step)
        {
            text += "\n";
            text += &match self.cause {
                Cause::Exit(status) if status.success() => reproducer.describe_silent_exit(),
                _ => reproducer.describe(),
            };
        }
        Error::fault(text)
    }

    /// What was running, as the start of a sentence.
    pub fn subject(&self) -> &str {
        if self.is_in_step { &self.subject } else { "the test" }
    }

    /// The same text for each crash at the same place in the code.
    pub fn crash_site(&self) -> String {
        crash_site(&self.frames)
    }

    pub fn headline(&self) -> String {
        match (self.cause, self.is_in_step) {
            (Cause::Exit(status), false) => {
                format!("the test's process ended before the test did, with {status}")
            }
            (Cause::TestTime(limit), false) => format!("the test was stopped after {limit:?}"),
            (cause, false) => format!("the test {cause}"),
            (cause, true) => format!("{} {cause}", self.subject),
        }
    }

    fn advice(&self) -> &'static str {
        match self.cause {
            Cause::TestTime(_) | Cause::StepTime(_) => remedy(
                "\nif it needs longer, raise `time_limit`",
                "\nif it needs longer, raise `--timeout`",
            ),
            Cause::Memory(_) => remedy("\nif it needs more, raise `memory_limit`", ""),
            Cause::Deadlock if !self.had_crashed => {
                remedy("\nif another test may hold that lock, mark this one `#[ir_test]`", "")
            }
            _ => "",
        }
    }
}
