//! What the kernel says about the threads of a process.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

/// Some threads, by their folders under `/proc`.
pub struct Threads(Vec<PathBuf>);

pub fn this_thread() -> i32 {
    // SAFETY: it has no precondition.
    unsafe { libc::gettid() }
}

impl Threads {
    pub fn of(process: u32) -> Threads {
        let listing = fs::read_dir(format!("/proc/{process}/task")).into_iter().flatten();
        Threads(listing.flatten().map(|entry| entry.path()).collect())
    }

    pub(super) fn only(thread: i32) -> Threads {
        Threads(vec![format!("/proc/self/task/{thread}").into()])
    }

    pub(super) fn exist(&self) -> bool {
        self.0.iter().any(|folder| folder.exists())
    }

    /// Whether each sleeps on a futex, with no timeout. Nothing outside the process ends that.
    pub fn wait_for_locks(&self) -> bool {
        let futex = libc::SYS_futex.to_string();
        let waits = |folder: &PathBuf| {
            let call = fs::read_to_string(folder.join("syscall")).unwrap_or_default();
            let words: Vec<&str> = call.split(' ').collect();
            matches!(words[..], [number, _, _, _, "0x0", ..] if number == futex)
        };
        !self.0.is_empty() && self.0.iter().all(waits)
    }

    /// How long they have run, and how long they have been kept waiting for a processor.
    pub fn times(&self) -> [Duration; 2] {
        let mut totals = [Duration::ZERO; 2];
        for folder in &self.0 {
            let text = fs::read_to_string(folder.join("schedstat")).unwrap_or_default();
            for (total, word) in totals.iter_mut().zip(text.split(' ')) {
                *total += Duration::from_nanos(word.parse().unwrap_or(0));
            }
        }
        totals
    }
}
