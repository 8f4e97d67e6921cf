use std::path::Path;
use std::time::{Duration, Instant};

use super::Suite;
use super::worker::{Verdict, Worker};
use crate::{Result, process};

/// Stops a worker that is stuck in its own work, such as a vast wildcard, and starts the next.
/// The program itself cannot, since it has threads by then and so must not fork.
pub struct Keeper<'a> {
    suite: &'a Suite,
    scratch: &'a Path,
    worker: Option<process::Worker>,
}

/// The worker stops a command on time itself, and then knows which line to blame.
const GRACE: Duration = Duration::from_secs(3);

impl<'a> Keeper<'a> {
    pub fn new(suite: &'a Suite, scratch: &'a Path) -> Keeper<'a> {
        Keeper { suite, scratch, worker: None }
    }

    /// An encoded [`Verdict`].
    pub fn judge(&mut self, path: &str) -> String {
        self.ask(path).unwrap_or_else(|error| Verdict::Failed(format!("{path}: {error}")).encode())
    }

    fn ask(&mut self, path: &str) -> Result<String> {
        let mut worker = self.worker.take().map_or_else(|| self.start(), Ok)?;
        let timeout = self.suite.timeout;
        match worker.ask(path, Some(Instant::now() + timeout + GRACE)) {
            Ok(verdict) => {
                self.worker = Some(worker);
                Ok(verdict)
            }
            Err(death) if death.cause.is_time_out() => bail!("the file took more than {timeout:?}"),
            Err(death) => bail!("the worker process {}", death.cause),
        }
    }

    fn start(&self) -> Result<process::Worker> {
        let mut worker = Worker::new(self.suite, self.scratch)?;
        Ok(process::Worker::start(move |path| worker.judge(path).encode())?)
    }
}
