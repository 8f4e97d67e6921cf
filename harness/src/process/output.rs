//! What a worker prints.

use std::sync::{LazyLock, Mutex, PoisonError};
use std::{env, io};

use crate::llvm::process::{MemoryFile, flush_streams, redirect_streams};

/// A worker that prints more in one job is stopped.
pub(super) const MAX_BYTES: u64 = 128 << 20;

/// A worker's standard output and standard error.
///
/// While libtest captures output the two are one file, which keeps their order. With
/// `--nocapture` they stay apart, and are passed on as they grow.
pub(super) struct Output {
    errors: MemoryFile,
    separate_output: Option<MemoryFile>,
    passed_on: [u64; 2],
}

/// Text for standard output, and for standard error.
pub type Printed = [String; 2];

/// In a worker, its own.
static OF_THIS_WORKER: Mutex<Option<Output>> = Mutex::new(None);

/// Whether this is a test program that was told not to capture its tests' output.
pub(super) fn is_uncaptured() -> bool {
    static ANSWER: LazyLock<bool> = LazyLock::new(|| {
        env::args_os().any(|word| word == "--nocapture" || word == "--no-capture")
            || env::var_os("RUST_TEST_NOCAPTURE").is_some_and(|value| value != "0")
    });
    *ANSWER
}

/// Through the macros, since libtest captures nothing else.
pub(super) fn show([output, errors]: Printed) {
    if !output.is_empty() {
        print!("{output}");
    }
    if !errors.is_empty() {
        eprint!("{errors}");
    }
}

impl Output {
    pub fn new(is_live: bool) -> io::Result<Output> {
        let separate_output = is_live.then(MemoryFile::private).transpose()?;
        Ok(Output { errors: MemoryFile::private()?, separate_output, passed_on: [0; 2] })
    }

    /// In the worker.
    pub fn adopt(self) {
        self.redirect();
        *OF_THIS_WORKER.lock().unwrap_or_else(PoisonError::into_inner) = Some(self);
    }

    /// Whether the workers of this process keep their streams apart.
    pub fn is_live_here() -> bool {
        let own = OF_THIS_WORKER.lock().unwrap_or_else(PoisonError::into_inner);
        own.as_ref().map_or_else(is_uncaptured, |own| own.separate_output.is_some())
    }

    fn redirect(&self) {
        redirect_streams(self.separate_output.as_ref().unwrap_or(&self.errors), &self.errors);
    }

    fn files(&self) -> [Option<&MemoryFile>; 2] {
        [self.separate_output.as_ref(), Some(&self.errors)]
    }

    pub fn size(&self) -> u64 {
        self.files().into_iter().flatten().map(MemoryFile::size).sum()
    }

    /// What can be shown while the job runs: whole lines, and no flood.
    pub fn take_live(&mut self) -> Printed {
        const MAX_LIVE_BYTES: u64 = 4 << 20;
        let mut printed = Printed::default();
        let Some(output) = &self.separate_output else { return printed };
        for (stream, file) in [output, &self.errors].into_iter().enumerate() {
            let start = self.passed_on[stream];
            let bytes = file.read(start..file.size().min(MAX_LIVE_BYTES)).unwrap_or_default();
            let end = bytes.iter().rposition(|byte| *byte == b'\n').map_or(0, |at| at + 1);
            printed[stream] = String::from_utf8_lossy(&bytes[..end]).into_owned();
            self.passed_on[stream] += end as u64;
        }
        printed
    }

    /// All that has not been shown, when the job has ended.
    pub fn take_rest(&mut self) -> Printed {
        let passed_on = std::mem::take(&mut self.passed_on);
        [0, 1].map(|stream| {
            let bytes = self.files()[stream].and_then(|it| it.take().ok()).unwrap_or_default();
            String::from_utf8_lossy(bytes.get(passed_on[stream] as usize..).unwrap_or_default())
                .into_owned()
        })
    }

    /// The start and the end of what a dead worker printed.
    pub fn excerpt(&self) -> String {
        const KEPT_BYTES: u64 = 8 << 10;
        let excerpt = |file: &MemoryFile| {
            let text =
                |range| String::from_utf8_lossy(&file.read(range).unwrap_or_default()).into_owned();
            match file.size() {
                size if size <= 2 * KEPT_BYTES => text(0..size),
                size => format!(
                    "{}\n[{} bytes are left out]\n{}",
                    text(0..KEPT_BYTES),
                    size - 2 * KEPT_BYTES,
                    text(size - KEPT_BYTES..size)
                ),
            }
        };
        self.files().into_iter().flatten().map(excerpt).collect()
    }
}

/// Notes what this worker prints from now on, on either stream.
pub struct Recording {
    start: u64,
}

impl Recording {
    /// Nothing outside a worker, whose streams belong to all its tests.
    pub fn start() -> Option<Recording> {
        Recording::with_output(|output| {
            if output.separate_output.is_some() {
                redirect_streams(&output.errors, &output.errors);
            }
            Recording { start: output.errors.size() }
        })
    }

    pub fn finish(self) -> Option<String> {
        Recording::with_output(|output| {
            if output.separate_output.is_some() {
                output.redirect();
            }
            let bytes = output.errors.read(self.start..output.errors.size()).unwrap_or_default();
            String::from_utf8_lossy(&bytes).into_owned()
        })
    }

    /// Like `finish`, and the text is not shown, unless it is being passed on as it grows.
    pub fn withdraw(self) -> Option<String> {
        let start = self.start;
        let printed = self.finish().filter(|text| !text.is_empty())?;
        Recording::with_output(|output| {
            if output.separate_output.is_none() {
                let _ = output.errors.share().and_then(|file| file.set_len(start));
            }
            printed
        })
    }

    fn with_output<T>(then: impl FnOnce(&Output) -> T) -> Option<T> {
        let own = OF_THIS_WORKER.lock().unwrap_or_else(PoisonError::into_inner);
        own.as_ref().inspect(|_| flush_streams()).map(then)
    }
}
