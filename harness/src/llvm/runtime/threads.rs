//! What the kernel says about the threads of a process.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

/// Some threads, by their folders under `/proc`.
#[derive(Default)]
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

    /// Those of the programs that a worker has started, which are in its process group.
    pub fn started_by(worker: u32) -> Threads {
        let listing = fs::read_dir("/proc").into_iter().flatten().flatten();
        let processes = listing.filter_map(|entry| entry.file_name().to_str()?.parse::<u32>().ok());
        // SAFETY: it has no precondition.
        let group_of = |process: u32| unsafe { libc::getpgid(process as i32) } as u32;
        let started = processes.filter(|it| *it != worker && group_of(*it) == worker);
        Threads(started.flat_map(|process| Threads::of(process).0).collect())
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

    /// Whether one is running, or waits for a processor.
    pub fn can_run(&self) -> bool {
        self.0.iter().any(|folder| {
            let text = fs::read_to_string(folder.join("stat")).unwrap_or_default();
            text.rsplit_once(") ").is_some_and(|(_, fields)| fields.starts_with('R'))
        })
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
