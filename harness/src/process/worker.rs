use std::io;
use std::os::fd::{AsFd, BorrowedFd};
use std::sync::atomic::Ordering::Relaxed;
use std::thread;
use std::time::{Duration, Instant};

use super::llvm_options::accept_options_of;
use super::output::{Output, Printed, is_uncaptured};
use super::watchdog::{TICK, Watchdog};
use super::{Cause, Channel, Death, Limits, Reproducer, activity};
use crate::llvm::process::{
    Child, MemoryFile, checks_leaks, exits_slowly, finds_leaks, flush_streams, is_ready,
    on_uncaptured_thread, redirect_streams, skip_leak_check, take_standard_input, unbuffer_output,
};
use crate::llvm::{Record, SharedRecord, watch_this_thread};

/// A fork of this process that answers requests, one at a time, under a watchdog.
///
/// It ends with the thread that started it.
pub struct Worker {
    /// Absent once it has been waited for.
    child: Option<Child>,
    channel: Channel,
    record: SharedRecord,
    output: Output,
    mailbox: MemoryFile,
    /// There while it has a job.
    watchdog: Option<Watchdog>,
    may_inherit_locks: bool,
    /// As of its last answer.
    exits_slowly: bool,
}

/// How a new worker is to run.
pub struct Setup<'a> {
    pub thread: Thread<'a>,
    /// Whether its two streams stay apart, and are passed on as they grow.
    pub is_live: bool,
    /// Whether LeakSanitizer, if it is there, looks at the worker's end.
    pub minds_leaks: bool,
}

/// Where in a new worker its jobs run.
pub enum Thread<'a> {
    /// On the copy of the thread that forks. libtest does not capture that one's output, and no
    /// other thread holds a lock.
    Same,
    /// On a new one with this name, in a fork of a process that is just as quiet.
    Named(&'a str),
    /// On a new one with this name, in a fork of any test program.
    Apart(&'a str),
}

pub type Answer<'a> = dyn FnMut(&[u8]) -> Vec<u8> + 'a;

/// What a worker answered, or how it died.
pub type Reply = Result<Vec<u8>, Box<Death>>;

impl Worker {
    pub(super) fn start(setup: Setup, answer: &mut Answer) -> io::Result<Worker> {
        let Setup { thread, is_live, minds_leaks } = setup;
        let ([channel, far_end], record) = (Channel::pair()?, SharedRecord::new()?);
        channel.limit_reads(Duration::from_secs(60))?;
        let mut files = Some((Output::new(is_live)?, MemoryFile::private()?));
        let is_captured = matches!(thread, Thread::Apart(_)) && !is_uncaptured();
        let child = Child::fork(&record, || {
            let (output, mailbox) = files.take().expect("the child has its own copy");
            if !minds_leaks || matches!(thread, Thread::Apart(_)) && is_born_with_leaks() {
                skip_leak_check();
            }
            output.adopt();
            Reproducer::leave_in(mailbox);
            // A read from the terminal would stop a process that is not in its foreground.
            drop(take_standard_input());
            let mut serve = || serve(&far_end, answer);
            match thread {
                Thread::Same => serve(),
                Thread::Named(name) | Thread::Apart(name) => {
                    unbuffer_output();
                    on_uncaptured_thread(name, is_captured, &mut serve)
                }
            }
        })?;
        let (output, mailbox) = files.expect("only the child has taken them");
        Ok(Worker {
            child: Some(child),
            channel,
            record,
            output,
            mailbox,
            watchdog: None,
            may_inherit_locks: matches!(thread, Thread::Apart(_)),
            exits_slowly: false,
        })
    }

    pub(super) fn send(&mut self, request: &[u8], limits: Limits) {
        self.watchdog = Some(Watchdog::new(limits, self.may_inherit_locks));
        // If it is gone, the wait finds that out.
        let _ = self.channel.send(request);
    }

    /// Waits until one of the workers, which all have a job, has answered or died. `show` gets
    /// what each prints, except the last words of one that dies.
    pub(super) fn wait_for_one(
        workers: &mut [&mut Worker],
        show: &mut dyn FnMut(Printed),
    ) -> (usize, Reply) {
        loop {
            let channels: Vec<BorrowedFd> = workers.iter().map(|it| it.channel.as_fd()).collect();
            let ready = is_ready(&channels, TICK);
            activity::note_supervising();
            // Those that are silent come first, so that a talkative one cannot hide a hang.
            for (index, worker) in workers.iter_mut().enumerate().filter(|it| !ready[it.0]) {
                if let Err(death) = worker.watch(show) {
                    return (index, Err(death));
                }
            }
            if let Some(index) = ready.iter().position(|is_ready| *is_ready) {
                let answer = workers[index].receive();
                if answer.is_ok() {
                    show(workers[index].output.take_rest());
                }
                return (index, answer);
            }
        }
    }

    fn receive(&mut self) -> Reply {
        self.watchdog = None;
        let Ok(mut answer) = self.channel.receive() else {
            // Its files are closed a moment before it can be waited for.
            self.wait_for_end(Duration::from_secs(1));
            return Err(self.bury(None));
        };
        self.exits_slowly = answer.pop() != Some(0);
        Ok(answer)
    }

    fn watch(&mut self, show: &mut dyn FnMut(Printed)) -> Result<(), Box<Death>> {
        let (Some(child), Some(watchdog)) = (&self.child, &mut self.watchdog) else {
            unreachable!("only a worker with a job is waited for")
        };
        if !watchdog.is_due() {
            return Ok(());
        }
        // A process that it started may keep its end of the channel open.
        if child.has_ended() && !is_ready(&[self.channel.as_fd()], Duration::ZERO)[0] {
            return Err(self.bury(None));
        }
        show(self.output.take_live());
        let Some(cause) = watchdog.look(child.id(), &self.record, self.output.size()) else {
            return Ok(());
        };
        if self.record.signal.load(Relaxed) == 0 {
            child.ask_for_frames(self.record.thread.load(Relaxed));
            self.wait_for_end(Duration::from_millis(500));
        }
        Err(self.bury(Some(cause)))
    }

    fn wait_for_end(&self, patience: Duration) {
        let (start, mut pause) = (Instant::now(), Duration::from_micros(50));
        while self.child.as_ref().is_some_and(|it| !it.has_ended()) && start.elapsed() < patience {
            thread::sleep(pause);
            pause = (2 * pause).min(TICK);
        }
    }

    /// With no cause, it ended by itself.
    fn bury(&mut self, cause: Option<Cause>) -> Box<Death> {
        self.watchdog = None;
        let status = self.child.take().map(|child| (child.kill(), child.wait()).1);
        let cause = cause.unwrap_or(Cause::of(status.unwrap_or_default()));
        let reproducer = Reproducer::left_in(&self.mailbox);
        Box::new(Death::new(cause, &self.record, self.output.excerpt(), reproducer))
    }

    /// Whether it has got over a crash, which may have left it unfit for another job.
    pub(super) fn has_crashed(&self) -> bool {
        self.record.has_crashed.load(Relaxed)
    }

    /// Tells it that no further job will come, so that it ends by itself once it is idle.
    pub(super) fn dismiss(&self) {
        self.channel.hang_up();
    }

    /// Ends an idle worker. That fails if it then reports a leak, or crashes in a destructor.
    pub(super) fn finish(&mut self, show: &mut dyn FnMut(Printed)) -> Result<(), Box<Death>> {
        const PATIENCE: Duration = Duration::from_secs(60);
        if !self.exits_slowly || self.watchdog.is_some() {
            return Ok(());
        }
        self.dismiss();
        self.wait_for_end(if self.has_crashed() { 40 * TICK } else { PATIENCE });
        let Some(child) = self.child.take() else { return Ok(()) };
        child.kill();
        match child.wait() {
            // What a crash has left behind is not the test's leak.
            status if status.success() || self.has_crashed() => {
                show(self.output.take_rest());
                Ok(())
            }
            status => {
                let printed = self.output.excerpt();
                Err(Box::new(Death::new(Cause::Late(status), &self.record, printed, None)))
            }
        }
    }
}

impl Drop for Worker {
    fn drop(&mut self) {
        accept_options_of(&self.record);
        if let Some(child) = self.child.take() {
            child.kill();
            child.wait();
        }
    }
}

/// What another thread of the parent held only in a register is lost in a fork, and is no leak of
/// the worker's.
fn is_born_with_leaks() -> bool {
    let Some(Ok(unread)) = checks_leaks().then(MemoryFile::private) else { return false };
    redirect_streams(&unread, &unread);
    finds_leaks()
}

fn serve(channel: &Channel, answer: &mut Answer) {
    let worker = std::process::id();
    watch_this_thread();
    activity::forget_steps();
    while let Ok(request) = channel.receive() {
        activity::begin_case(0);
        let mut reply = answer(&request);
        flush_streams();
        reply.push(exits_slowly().into());
        // A fork that the job made must not answer in its place.
        if std::process::id() != worker || channel.send(&reply).is_err() {
            return;
        }
    }
}

pub(super) fn is_in_worker() -> bool {
    Record::of_this_worker().is_some()
}
