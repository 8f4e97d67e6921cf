//! Gives each test a worker of its own.
//!
//! A fork of the test program would inherit whatever its other threads are in the middle of, and
//! the plugins that they have loaded. So the program starts itself again, once for each test that
//! runs at a time. Such a *launcher* does nothing but fork a worker for each test that it is sent.

use std::panic::catch_unwind;
use std::path::{Path, PathBuf};
use std::process::{self, Command};
use std::sync::{LazyLock, Mutex, PoisonError, mpsc};
use std::{env, io, thread};

use super::output::{Printed, is_uncaptured, show};
use super::worker::{Setup, Thread, Worker, is_in_worker};
use super::{Channel, Limits, Settings, decode, encode, is_in_process};
use crate::llvm::process::{
    Entry, MemoryFile, end_with_parent, original_environment, take_standard_input,
};
use crate::{Error, Result};

/// To libtest it is one more name to look for.
const LAUNCHER_WORD: &str = "(ir-harness launcher)";

/// How a test ended.
pub enum Ending {
    Passed,
    /// With this message, which the panic hook has printed.
    Panicked(String),
    /// Its worker crashed or exited.
    Died(String),
    /// It was stopped at a limit, or the harness could not run it.
    Unfinished(String),
    /// It ran, and checked nothing.
    Vacuous(String),
}

impl Ending {
    fn to_message(&self) -> (u8, String) {
        match self {
            Ending::Passed => (0, String::new()),
            Ending::Panicked(text) => (1, text.clone()),
            Ending::Died(text) => (2, text.clone()),
            Ending::Unfinished(text) => (3, text.clone()),
            Ending::Vacuous(text) => (4, text.clone()),
        }
    }

    fn from_message((kind, text): (u8, String)) -> Ending {
        match kind {
            0 => Ending::Passed,
            1 => Ending::Panicked(text),
            2 => Ending::Died(text),
            3 => Ending::Unfinished(text),
            _ => Ending::Vacuous(text),
        }
    }

    /// A test ends in another way than by a panic when it unwinds with an `Ending`.
    fn of(test: fn()) -> Ending {
        let Err(payload) = catch_unwind(test) else { return Ending::Passed };
        match payload.downcast::<Ending>() {
            Ok(ending) => *ending,
            Err(payload) => Ending::Panicked(crate::error::panic_message(&*payload).to_owned()),
        }
    }
}

struct Launcher {
    channel: Channel,
    /// What it has printed itself, which matters only if it fails.
    log: MemoryFile,
}

/// The name, the function, and whether output is wanted as it comes.
type Order = (String, u64, bool);
/// Output, and at last the ending.
type News = (Printed, Option<(u8, String)>);

static IDLE: Mutex<Vec<Launcher>> = Mutex::new(Vec::new());

/// Runs the test that libtest knows as `name`. `warm_up` does once what each test would do first.
pub fn run_test(name: &str, test: fn(), warm_up: fn()) -> Ending {
    if is_in_worker() || is_in_process() {
        return Ending::of(test);
    }
    if env::args_os().next_back().is_some_and(|word| word == LAUNCHER_WORD) {
        serve(warm_up);
    }
    // There this process runs nothing else, so it is as quiet as a launcher.
    let ending = if env::var_os("NEXTEST_TEST_NAME").is_some_and(|only| only == name) {
        supervise(name, test, is_uncaptured(), &mut show)
    } else {
        delegate(name, test)
    };
    ending.unwrap_or_else(|error| {
        Ending::Unfinished(format!(
            "cannot run the test in a worker process: {error}\n\
             IR_HARNESS_IN_PROCESS=1 runs it without one"
        ))
    })
}

fn delegate(name: &str, test: fn()) -> Result<Ending> {
    let idle = IDLE.lock().unwrap_or_else(PoisonError::into_inner).pop();
    let launcher = idle.map_or_else(|| Launcher::start(name), Ok)?;
    let order: Order = (name.to_owned(), Entry::of(test).0, is_uncaptured());
    let follow = || -> io::Result<Ending> {
        launcher.channel.send(&encode(&order))?;
        loop {
            let (printed, ending): News = decode(&launcher.channel.receive()?);
            show(printed);
            if let Some(ending) = ending {
                return Ok(Ending::from_message(ending));
            }
        }
    };
    let Ok(ending) = follow() else {
        let log = launcher.log.take()?;
        bail!("its launcher has ended, and printed:\n{}", String::from_utf8_lossy(&log).trim());
    };
    IDLE.lock().unwrap_or_else(PoisonError::into_inner).push(launcher);
    Ok(ending)
}

impl Launcher {
    /// The new process gets to `serve` by running the test `name`.
    fn start(name: &str) -> Result<Launcher> {
        let ([channel, far_end], log) = (Channel::pair()?, MemoryFile::private()?);
        let mut command = Command::new(env::current_exe()?);
        command.args(["--exact", "--include-ignored", "--nocapture", name, LAUNCHER_WORD]);
        command.env_clear().envs(original_environment()?).envs(workspace_root());
        command
            .stdin(std::os::fd::OwnedFd::from(far_end))
            .stdout(log.share()?)
            .stderr(log.share()?);
        // A launcher ends with the thread that started it, which must so outlast this test.
        let (sender, started) = mpsc::channel();
        thread::Builder::new().spawn(move || {
            let child = { command }.spawn();
            let _ = sender.send(child.as_ref().map(drop).map_err(io::Error::to_string));
            child.and_then(|mut child| child.wait())
        })?;
        started.recv()?.map_err(Error::new)?;
        Ok(Launcher { channel, log })
    }
}

/// Each worker's insta would ask cargo for this again, which takes as long as twenty tests.
fn workspace_root() -> Option<(&'static str, PathBuf)> {
    const VARIABLE: &str = "INSTA_WORKSPACE_ROOT";
    static ROOT: LazyLock<Option<PathBuf>> = LazyLock::new(|| {
        let cargo = env::var_os("CARGO").filter(|_| env::var_os(VARIABLE).is_none())?;
        let answer = Command::new(cargo)
            .args(["locate-project", "--workspace", "--message-format=plain"])
            .current_dir(env::var_os("CARGO_MANIFEST_DIR")?)
            .output();
        let manifest = String::from_utf8(answer.ok()?.stdout).ok()?;
        Some(Path::new(manifest.trim_end_matches('\n')).parent()?.to_owned())
    });
    Some((VARIABLE, ROOT.clone()?))
}

fn serve(warm_up: fn()) -> ! {
    end_with_parent();
    let channel = Channel::from(take_standard_input().expect("a launcher has its channel"));
    warm_up();
    while let Ok(order) = channel.receive() {
        let (name, entry, is_live): Order = decode(&order);
        let tell = |news: News| drop(channel.send(&encode(&news)));
        let mut show = |printed: Printed| {
            if printed.iter().any(|text| !text.is_empty()) {
                tell((printed, None));
            }
        };
        let ending = supervise(&name, Entry(entry).function(), is_live, &mut show);
        let ending = ending.unwrap_or_else(|error| {
            Ending::Unfinished(format!("cannot start a worker process: {error}"))
        });
        tell((Printed::default(), Some(ending.to_message())));
    }
    process::exit(0)
}

fn supervise(
    name: &str,
    test: fn(),
    is_live: bool,
    show: &mut dyn FnMut(Printed),
) -> Result<Ending> {
    let mut answer = |_: &[u8]| encode(&Ending::of(test).to_message());
    let setup = Setup { thread: Thread::Named(name), is_live, minds_leaks: true };
    let mut worker = Worker::start(setup, &mut answer)?;
    worker.send(&[], Limits::of(&Settings::default()));
    worker.dismiss();
    let (_, answer) = Worker::wait_for_one(&mut [&mut worker], show);
    let ending = answer.map(|answer| Ending::from_message(decode(&answer)));
    Ok(match (ending, worker.finish(show)) {
        // A panic may be expected, and a leak is not.
        (Ok(_), Err(death)) => Ending::Unfinished(death.to_error().to_string()),
        (Ok(ending), Ok(())) => ending,
        (Err(death), _) if death.cause.is_runaway() => {
            Ending::Unfinished(death.to_error().to_string())
        }
        (Err(death), _) => Ending::Died(death.to_error().to_string()),
    })
}
