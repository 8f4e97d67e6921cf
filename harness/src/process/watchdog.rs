//! Decides when a worker must be stopped.

use std::fs;
use std::sync::atomic::Ordering::Relaxed;
use std::time::{Duration, Instant};

use super::{Cause, Settings, output};
use crate::llvm::{Record, Threads};

/// How often a busy worker is looked at.
pub(super) const TICK: Duration = Duration::from_millis(25);

const DEFAULT_TEST_TIME: Duration = Duration::from_secs(60);
const DEFAULT_STEP_TIME: Duration = Duration::from_secs(10);
const DEFAULT_MEMORY: u64 = 2 << 30;
/// For a worker to get over a crash.
const RECOVERY_TIME: Duration = Duration::from_secs(2);

/// What a worker may use.
#[derive(Clone, Copy)]
pub struct Limits {
    /// For a test or a case.
    pub test_time: Duration,
    /// For a run of a pass or an execution.
    pub step_time: Duration,
    pub memory: u64,
    /// By the clock on the wall, however busy the machine is.
    deadline: Option<Instant>,
    /// The time between two looks, each of which reads several files of `/proc`.
    period: Duration,
}

impl Limits {
    pub fn of(settings: &Settings) -> Limits {
        let (test_time, step_time) = match (settings.time_limit, settings.pass_time_limit) {
            (None, None) => (DEFAULT_TEST_TIME, DEFAULT_STEP_TIME),
            (test, step) => (test.unwrap_or(Duration::MAX), step.unwrap_or(Duration::MAX)),
        };
        let memory = settings.memory_limit.unwrap_or(DEFAULT_MEMORY);
        Limits { test_time, step_time, memory, deadline: None, period: TICK }
    }

    /// For the tools of a RUN line, which lit gives whatever they take until the file's time is up.
    #[cfg(feature = "lit")]
    pub(super) fn until(deadline: Option<Instant>) -> Limits {
        let (test_time, step_time) = (Duration::MAX, Duration::MAX);
        Limits { test_time, step_time, memory: 4 * DEFAULT_MEMORY, deadline, period: 10 * TICK }
    }

    fn with_wishes_in(mut self, record: &Record) -> Limits {
        if let nanoseconds @ 1.. = record.time_limit.load(Relaxed) {
            (self.test_time, self.step_time) = (Duration::from_nanos(nanoseconds), Duration::MAX);
        }
        if let bytes @ 1.. = record.memory_limit.load(Relaxed) {
            self.memory = bytes;
        }
        self
    }
}

/// Time that starts anew whenever its serial number changes.
#[derive(Default)]
struct Clock {
    serial: Option<u64>,
    time: Duration,
}

impl Clock {
    fn advance(&mut self, serial: Option<u64>, time: Duration) -> Duration {
        let is_same = serial.is_some() && serial == self.serial;
        *self = Clock { serial, time: if is_same { self.time + time } else { Duration::ZERO } };
        self.time
    }
}

/// The programs that a worker has started, such as the compiler of a plugin.
#[derive(Default)]
struct Programs {
    threads: Threads,
    ran: Duration,
    idle_looks: u32,
}

impl Programs {
    /// If one is at work, how long they have run since the last call.
    fn advance(&mut self, worker: u32, is_idle: bool) -> Option<Duration> {
        const LOOKS_FOR_A_SEARCH: u32 = 8;
        let before = std::mem::replace(&mut self.ran, self.threads.times()[0]);
        let growth = self.ran.saturating_sub(before);
        self.idle_looks += u32::from(is_idle);
        if self.idle_looks == LOOKS_FOR_A_SEARCH {
            let threads = Threads::started_by(worker);
            *self = Programs { ran: threads.times()[0], threads, idle_looks: 0 };
        }
        (is_idle && self.threads.can_run()).then_some(growth)
    }
}

/// Watches one job.
pub(super) struct Watchdog {
    limits: Limits,
    /// Whether the worker may have been born with a lock that no thread of its own holds.
    may_inherit_locks: bool,
    last_look: Instant,
    /// How long the threads had run, and waited for a processor.
    last_times: Option<[Duration; 2]>,
    programs: Programs,
    test: Clock,
    step: Clock,
    recovery: Clock,
    blocked: Clock,
}

impl Watchdog {
    pub fn new(limits: Limits, may_inherit_locks: bool) -> Watchdog {
        let (programs, test, step, recovery, blocked) = Default::default();
        let (last_look, last_times) = (Instant::now(), None);
        Watchdog {
            limits,
            may_inherit_locks,
            last_look,
            last_times,
            programs,
            test,
            step,
            recovery,
            blocked,
        }
    }

    pub fn is_due(&self) -> bool {
        self.last_look.elapsed() >= self.limits.period
    }

    /// Time in which the worker or its programs waited for a processor, or in which its supervisor
    /// was suspended, does not count. So a busy machine fails no test.
    pub fn look(&mut self, process: u32, record: &Record, printed: u64) -> Option<Cause> {
        let threads = Threads::of(process);
        let ([ran, waited], passed) = (threads.times(), self.last_look.elapsed().min(4 * TICK));
        let [ran_before, waited_before] = self.last_times.unwrap_or([ran, waited]);
        (self.last_look, self.last_times) = (Instant::now(), Some([ran, waited]));
        let ran = ran.saturating_sub(ran_before).min(passed);
        let time = match self.programs.advance(process, ran.is_zero()) {
            Some(programs_ran) => programs_ran.min(passed),
            None => passed.saturating_sub(waited.saturating_sub(waited_before)).max(ran),
        };

        let limits = self.limits.with_wishes_in(record);
        let is_in_step = record.steps.load(Relaxed) > 0;
        let step = is_in_step.then(|| record.step_serial.load(Relaxed));
        let is_recovering = record.signal.load(Relaxed) != 0;
        let suspects_locks = self.may_inherit_locks || record.has_crashed.load(Relaxed);
        let is_blocked = suspects_locks && ran.is_zero() && threads.wait_for_locks();

        if self.blocked.advance(is_blocked.then_some(0), passed) >= 2 * TICK
            || self.recovery.advance(is_recovering.then_some(0), time) > RECOVERY_TIME
        {
            Some(Cause::Deadlock)
        } else if self.step.advance(step, time) > limits.step_time {
            Some(Cause::StepTime(limits.step_time))
        } else if self.test.advance(Some(record.test_serial.load(Relaxed)), time) > limits.test_time
        {
            Some(Cause::TestTime(limits.test_time))
        } else if limits.deadline.is_some_and(|deadline| self.last_look > deadline) {
            Some(Cause::TestTime(self.test.time))
        } else if printed > output::MAX_BYTES {
            Some(Cause::Output)
        } else {
            let growth =
                private_memory(&process.to_string()).saturating_sub(private_memory("self"));
            (growth > limits.memory).then_some(Cause::Memory(limits.memory))
        }
    }
}

/// In bytes. A worker starts with as much as its parent has.
fn private_memory(process: &str) -> u64 {
    let status = fs::read_to_string(format!("/proc/{process}/status")).unwrap_or_default();
    let kilobytes = |label| {
        let (_, rest) = status.split_once(label)?;
        rest.split_whitespace().next()?.parse::<u64>().ok()
    };
    ["RssAnon:", "VmSwap:"].into_iter().filter_map(kilobytes).sum::<u64>() << 10
}
