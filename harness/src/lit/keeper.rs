use std::path::Path;
use std::time::{Duration, Instant};

use super::Suite;
use super::outcome::Outcome;
use super::worker::Worker;
use crate::Result;
use crate::process::Server;

/// Is given the number of a test.
pub type Judge = Server<usize, Outcome>;

/// Stops a worker that is stuck in its own work, such as a vast wildcard, and starts the next.
/// The program itself cannot, since it has threads by then and so must not fork.
pub struct Keeper<'a> {
    suite: &'a Suite,
    scratch: &'a Path,
    worker: Option<Judge>,
}

/// The worker stops a command on time itself, and then knows which line to blame.
const GRACE: Duration = Duration::from_secs(3);

impl<'a> Keeper<'a> {
    pub fn new(suite: &'a Suite, scratch: &'a Path) -> Keeper<'a> {
        Keeper { suite, scratch, worker: None }
    }

    pub fn judge(&mut self, number: usize) -> Outcome {
        let path = &self.suite.found.tests[number].path;
        self.ask(number).unwrap_or_else(|error| Outcome::failure(format!("{path}: {error}")))
    }

    fn ask(&mut self, number: usize) -> Result<Outcome> {
        let mut worker = self.worker.take().map_or_else(|| self.start(), Ok)?;
        let timeout = self.suite.time_for_a_file();
        match worker.ask(&number, Some(Instant::now() + timeout * self.suite.rounds() + GRACE)) {
            Ok(verdict) => {
                self.worker = Some(worker);
                Ok(verdict)
            }
            Err(death) if death.cause.is_time_out() => bail!("the file took more than {timeout:?}"),
            Err(death) => bail!("the worker process {}", death.cause),
        }
    }

    fn start(&self) -> Result<Judge> {
        let mut worker = Worker::new(self.suite, self.scratch)?;
        let suite = self.suite;
        Ok(Judge::start(move |number| worker.judge(&suite.found.tests[number]))?)
    }
}
