use std::marker::PhantomData;
use std::num::NonZero;
use std::sync::LazyLock;
use std::{env, thread};

use super::output::{Output, Printed, show};
use super::watchdog::TICK;
use super::worker::{self, Answer, Setup, Thread, Worker, is_in_worker};
use super::{Cause, Death, Limits, Message, Settings};
use super::{add_options, check_llvm_options, decode, encode};
use crate::{Error, Result, artifacts};

/// Whether the user has asked for no workers, for a debugger.
pub fn is_in_process() -> bool {
    static ANSWER: LazyLock<bool> = LazyLock::new(|| {
        env::var_os("IR_HARNESS_IN_PROCESS").is_some_and(|value| !value.is_empty() && value != "0")
    });
    *ANSWER
}

/// Runs jobs side by side, each in a process that it cannot take down with it.
///
/// A worker is a fork, so `answer` sees all that this process has. What it changes stays in the
/// worker, which does further jobs until something crashes in it.
///
/// ```
/// use ir_harness::prelude::*;
/// use ir_harness::process::{Settings, Workers};
///
/// let mut workers = Workers::new(&Settings::default(), |status: i32| -> Result<String> {
///     if status >= 0 {
///         std::process::exit(status);
///     }
///     Ok("still here".to_owned())
/// });
/// assert!(workers.run(0).is_err());
/// assert_eq!(workers.run(-1)?, "still here");
/// # Ok::<(), Error>(())
/// ```
pub struct Workers<'a, Request, Reply> {
    pool: Pool<'a>,
    submitted: u64,
    types: PhantomData<fn(Request) -> Reply>,
}

/// A job that has ended.
#[non_exhaustive]
pub struct Job<Reply> {
    /// How many were submitted before it.
    pub number: u64,
    /// If its worker died, this is an error of the kind [`Fault`](crate::ErrorKind::Fault).
    pub reply: Result<Reply>,
}

impl<'a, Request: Message, Reply: Message> Workers<'a, Request, Reply> {
    /// At most one worker for each core. Each starts when it is first needed.
    pub fn new(
        settings: &Settings,
        mut answer: impl FnMut(Request) -> Result<Reply> + 'a,
    ) -> Workers<'a, Request, Reply> {
        let mut options = Some(settings.llvm_options.clone());
        let mut refusal = None;
        let answer = move |request: &[u8]| {
            if let Some(options) = options.take() {
                refusal = add_options(&options).err().map(|error| error.to_string());
            }
            encode(&match &refusal {
                Some(refusal) => Err(Error::new(refusal)),
                None => answer(decode(request)).and_then(|it| check_llvm_options().map(|()| it)),
            })
        };
        let mut pool = Pool::new(Limits::of(settings), Box::new(answer));
        pool.count = thread::available_parallelism().map_or(1, NonZero::get);
        Workers { pool, submitted: 0, types: PhantomData }
    }

    /// At most this many.
    pub fn count(mut self, count: NonZero<usize>) -> Self {
        self.pool.count = count.get();
        self
    }

    /// Gives each job a process that no other has used, so no plugin's statics outlast it.
    pub fn isolated(mut self) -> Self {
        self.pool.reuses_workers = false;
        self
    }

    /// Drops what the jobs print, unless their worker dies.
    pub fn quiet(mut self) -> Self {
        self.pool.is_quiet = true;
        self
    }

    /// Whether a job that is submitted now has a worker to itself.
    pub fn has_room(&self) -> bool {
        self.pool.has_room()
    }

    /// Starts a job, and gives its number. There must be room for it.
    #[track_caller]
    pub fn submit(&mut self, request: &Request) -> Result<u64> {
        assert!(self.has_room(), "every worker is busy: call `wait` until `has_room`");
        self.pool.submit(self.submitted, encode(request))?;
        self.submitted += 1;
        Ok(self.submitted - 1)
    }

    /// The next job to end, or nothing if none is running.
    pub fn wait(&mut self) -> Option<Job<Reply>> {
        let (number, reply) = self.pool.wait()?;
        Some(Job { number, reply: reply.map_or_else(|it| Err(it.to_error()), |it| decode(&it)) })
    }

    /// Does one job, while no other is running.
    #[track_caller]
    pub fn run(&mut self, request: Request) -> Result<Reply> {
        assert!(self.pool.busy.is_empty(), "a job is still running: call `wait` first");
        self.submit(&request)?;
        self.wait().expect("a job was submitted").reply
    }
}

/// [`Workers`] with no types, and with each death as it was.
pub struct Pool<'a> {
    answer: Box<Answer<'a>>,
    pub limits: Limits,
    pub count: usize,
    pub is_quiet: bool,
    pub reuses_workers: bool,
    idle: Vec<Worker>,
    busy: Vec<Running>,
    /// The answer of a job that ran in this process.
    answered: Option<(u64, Vec<u8>)>,
    /// The first worker that failed as it ended.
    late_death: Option<Box<Death>>,
}

struct Running {
    worker: Worker,
    ticket: u64,
    request: Vec<u8>,
    deadlocks: u32,
}

impl<'a> Pool<'a> {
    pub fn new(limits: Limits, answer: Box<Answer<'a>>) -> Pool<'a> {
        let (idle, busy, answered, late_death) = Default::default();
        let (count, is_quiet, reuses_workers) = (1, false, true);
        Pool { answer, limits, count, is_quiet, reuses_workers, idle, busy, answered, late_death }
    }

    pub fn has_room(&self) -> bool {
        self.answered.is_none() && self.busy.len() < self.count
    }

    pub fn submit(&mut self, ticket: u64, request: Vec<u8>) -> Result {
        if is_in_process() {
            self.answered = Some((ticket, (self.answer)(&request)));
            return Ok(());
        }
        let mut worker = self.idle.pop().map_or_else(|| self.start_worker(), Ok)?;
        worker.send(&request, self.limits);
        self.busy.push(Running { worker, ticket, request, deadlocks: 0 });
        Ok(())
    }

    fn start_worker(&mut self) -> Result<Worker> {
        let name = artifacts::test_name();
        let thread = if is_in_worker() { Thread::Same } else { Thread::Apart(&name) };
        let setup = Setup { thread, is_live: Output::is_live_here(), minds_leaks: !self.is_quiet };
        Worker::start(setup, &mut self.answer)
            .map_err(|error| Error::new(format!("cannot start a worker process: {error}")))
    }

    /// The ticket and the end of the next job to end.
    pub fn wait(&mut self) -> Option<(u64, worker::Reply)> {
        const MAX_DEADLOCKS: u32 = 6;
        if let Some((ticket, answer)) = self.answered.take() {
            return Some((ticket, Ok(answer)));
        }
        while !self.busy.is_empty() {
            let mut sink = self.sink();
            let mut workers: Vec<&mut Worker> =
                self.busy.iter_mut().map(|it| &mut it.worker).collect();
            let (index, answer) = Worker::wait_for_one(&mut workers, &mut sink);
            let Running { mut worker, ticket, request, deadlocks } = self.busy.remove(index);
            match &answer {
                Ok(_) if self.reuses_workers && !worker.has_crashed() => self.idle.push(worker),
                Ok(_) => self.retire(worker),
                // Another thread of this process may have held the lock just as it forked.
                Err(death)
                    if death.cause == Cause::Deadlock
                        && !worker.has_crashed()
                        && deadlocks < MAX_DEADLOCKS =>
                {
                    thread::sleep(TICK * (1 << deadlocks));
                    if let Ok(fresh) = self.start_worker() {
                        worker = fresh;
                        worker.send(&request, self.limits);
                        self.busy.push(Running {
                            worker,
                            ticket,
                            request,
                            deadlocks: deadlocks + 1,
                        });
                        continue;
                    }
                }
                Err(_) => {}
            }
            return Some((ticket, answer));
        }
        None
    }

    /// Does one job, while no other is running.
    pub fn run(&mut self, request: Vec<u8>) -> Result<worker::Reply> {
        self.submit(0, request)?;
        Ok(self.wait().expect("a job was submitted").1)
    }

    /// Ends the idle workers. That fails if one reports a leak, or crashes in a destructor.
    pub fn finish(&mut self) -> Result {
        self.idle.iter().for_each(Worker::dismiss);
        while let Some(worker) = self.idle.pop() {
            self.retire(worker);
        }
        self.late_death.take().map_or(Ok(()), |death| Err(death.to_error()))
    }

    fn retire(&mut self, mut worker: Worker) {
        if let Err(death) = worker.finish(&mut self.sink()) {
            self.late_death.get_or_insert(death);
        }
    }

    fn sink(&self) -> fn(Printed) {
        if self.is_quiet { drop } else { show }
    }
}

impl Drop for Pool<'_> {
    /// Lets the workers write their coverage.
    fn drop(&mut self) {
        while let Some(worker) = self.idle.pop() {
            self.retire(worker);
        }
    }
}
