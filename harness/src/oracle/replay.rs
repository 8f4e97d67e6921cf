//! Runs the pass again on its input, leaving no trace in the test.

use std::cell::RefCell;
use std::collections::hash_map::RandomState;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::rc::Rc;
use std::time::Duration;

use super::audit::{Audit, Depth, Log};
use super::promise::Promises;
use super::subject::Subject;
use super::synthetic::toggle_debug_info;
use super::variables::{WrongValue, first_wrong_value};
use crate::error::panic_message;
use crate::llvm::audit::ScrambledHeap;
use crate::process::activity::Step;
use crate::process::{Limits, Pool, Recording, Settings, decode, encode, message_of_fields};
use crate::random::Random;
use crate::{Error, Result};

/// How to run the pass once more.
#[derive(Clone, Default)]
pub struct Replay {
    /// Decides where values are in memory.
    pub seed: u64,
    /// Adds debug information to an input that has none, and takes it out of one that has.
    pub toggles_debug_info: bool,
    pub is_audited: bool,
    /// On a copy even where the test's own module could be used, whose values cannot move.
    pub needs_copy: bool,
    /// The functions in which to check the values of variables.
    pub traced: Vec<String>,
    pub stop_after: Option<u32>,
}

pub struct Replayed {
    /// The module's text, with no debug information if that was toggled. Empty after a breach.
    pub text: String,
    pub log: Log,
    pub wrong_value: Option<WrongValue>,
}

message_of_fields!(Replay: seed, toggles_debug_info, is_audited, needs_copy, traced, stop_after);
message_of_fields!(Replayed: text, log, wrong_value);

/// Where the replays of one pass run.
///
/// A pass in Rust may count its calls, and so may a plugin, so its replays run in forks. One that
/// may hold handles, or the world itself, can only run on the test's own module as it was. For
/// that, a fork is put aside before the pass first runs.
pub struct Replayer<'a> {
    subject: &'a Subject<'a>,
    promises: Promises,
    earlier_self: Option<RefCell<Pool<'a>>>,
}

type Replies = Vec<Result<Replayed>>;

impl<'a> Replayer<'a> {
    /// Before the pass has run.
    pub fn new(subject: &'a Subject<'a>, promises: Promises) -> Result<Replayer<'a>> {
        let mut replayer = Replayer { subject, promises, earlier_self: None };
        if subject.may_hold_ir && !crate::process::is_in_process() {
            let mut pool = unlimited_pool(move |replays| in_fork(subject, promises, replays, true));
            ask(&mut pool, &[])?;
            replayer.earlier_self = Some(RefCell::new(pool));
        }
        Ok(replayer)
    }

    /// Whether the pipeline lists several passes.
    pub fn has_several_passes(&self) -> bool {
        self.subject.name.contains(',')
    }

    pub fn input(&self) -> &str {
        &self.subject.input
    }

    /// One after the other, in one process. Only the first may be without `needs_copy`.
    pub fn run_all(&self, replays: &[Replay]) -> Replies {
        match self.subject.opt_flags {
            Some(_) => replays.iter().map(|replay| self.run_here(replay)).collect(),
            None => self.run_apart(replays),
        }
    }

    /// From the same state each time, whatever the pass keeps in statics.
    pub fn run(&self, replay: Replay) -> Result<Replayed> {
        match self.subject.opt_flags.is_some() && !self.subject.world.has_plugins() {
            true => self.run_here(&replay),
            false => self.run_apart(&[replay]).remove(0),
        }
    }

    fn run_here(&self, replay: &Replay) -> Result<Replayed> {
        let recording = Recording::start();
        let mut replayed = perform(self.subject, self.promises, replay, false);
        let printed = recording.and_then(Recording::withdraw).unwrap_or_default();
        if let Ok(Replayed { log: Log { breach: Some(breach), .. }, .. }) = &mut replayed
            && !printed.trim().is_empty()
        {
            breach.complaint += &format!("\nit printed:\n{}", printed.trim_end());
        }
        replayed
    }

    fn run_apart(&self, replays: &[Replay]) -> Replies {
        // This process's own limit, which the user may have raised, covers the wait.
        let _step = Step::begin(&format!("`{}`", self.subject.name));
        match &self.earlier_self {
            Some(pool) => replies_or(ask(&mut pool.borrow_mut(), replays), replays),
            None => in_fork(self.subject, self.promises, replays, false),
        }
    }
}

fn in_fork(subject: &Subject, promises: Promises, replays: &[Replay], is_unrun: bool) -> Replies {
    if replays.is_empty() {
        return Vec::new();
    }
    let mut pool = unlimited_pool(|replays| {
        let perform = |replay: &Replay| {
            let perform = || perform(subject, promises, replay, is_unrun && !replay.needs_copy);
            catch_unwind(AssertUnwindSafe(perform)).unwrap_or_else(|payload| {
                let message = panic_message(&*payload);
                Err(Error::fault(format!("`{}` panicked: {message}", subject.name)))
            })
        };
        replays.iter().map(perform).collect()
    });
    replies_or(ask(&mut pool, replays), replays)
}

fn unlimited_pool<'a>(mut answer: impl FnMut(&[Replay]) -> Replies + 'a) -> Pool<'a> {
    let settings = Settings {
        time_limit: Some(Duration::MAX),
        memory_limit: Some(u64::MAX),
        ..Settings::default()
    };
    let answer = move |request: &[u8]| encode(&answer(&decode::<Vec<Replay>>(request)));
    let mut pool = Pool::new(Limits::of(&settings), Box::new(answer));
    pool.is_quiet = true;
    pool
}

fn ask(pool: &mut Pool, replays: &[Replay]) -> Result<Replies> {
    pool.run(encode(&replays))?.map(|bytes| decode(&bytes)).map_err(|death| death.to_error())
}

fn replies_or(replies: Result<Replies>, replays: &[Replay]) -> Replies {
    let again = |error: &Error| Error::new(error.to_string()).with_kind(error.kind());
    replies.unwrap_or_else(|error| replays.iter().map(|_| Err(again(&error))).collect())
}

fn perform(
    subject: &Subject,
    promises: Promises,
    replay: &Replay,
    is_in_place: bool,
) -> Result<Replayed> {
    let _heap =
        (replay.seed != 0).then(|| ScrambledHeap::new(replay.seed, subject.input.len() / 32));
    // Forks share the keys of Rust's hash maps, which move on with each map that is made.
    (0..Random(replay.seed).below(64)).for_each(|_| _ = RandomState::new());
    let copy = (!is_in_place).then(|| subject.parse(&subject.input)).transpose()?;
    let world = copy.as_ref().unwrap_or(subject.world);
    if replay.toggles_debug_info {
        world.editing(|| toggle_debug_info(world.ir()));
    }
    let before = (!replay.traced.is_empty()).then(|| world.ir().copy());

    let depth = if replay.is_audited { Depth::Thorough } else { Depth::None };
    let audit =
        Rc::new(Audit::new(world.ir(), promises, depth, replay.stop_after, subject.is_alone));
    let ended = subject.apply(world, &audit, None);
    if ended.is_err() && world.check_usable().is_ok() {
        audit.look_for_leak();
    }
    let (log, snapshot) = audit.finish();
    if world.check_usable().is_err() {
        world.keep_unfreed(before);
        return match log.breach {
            Some(_) => Ok(Replayed { text: String::new(), log, wrong_value: None }),
            None => Err(ended.expect_err("the pass has crashed")),
        };
    }
    if log.breach.is_some() {
        return Ok(Replayed { text: String::new(), log, wrong_value: None });
    }
    let stopped = match snapshot {
        Some(text) if before.is_none() => return Ok(Replayed { text, log, wrong_value: None }),
        Some(text) => Some(subject.parse(&text)?),
        None => ended.map(|_| None)?,
    };
    let world = stopped.as_ref().unwrap_or(world);
    let wrong_value = before.and_then(|it| first_wrong_value(*it, world.ir(), &replay.traced));
    if replay.toggles_debug_info {
        world.editing(|| world.ir().remove_debug_info());
    }
    Ok(Replayed { text: world.to_string(), log, wrong_value })
}
