use std::ffi::c_int;
use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{self, ExitStatus};
use std::{io, mem, ptr};

use super::exit::{exit, keep_stacks_as_roots};
use crate::llvm::{REPORT_SIGNAL, SharedRecord};

/// A copy of this process, which ends when the thread that made it does. It leads a process group,
/// so what it starts ends with it.
pub struct Child(libc::pid_t);

/// Tells a child that its parent has ended. No other code is likely to handle it.
const ORPHANED: c_int = libc::SIGPWR;

impl Child {
    /// Runs `body` in the copy, which has no other thread: a lock that one holds now stays held.
    pub fn fork(record: &SharedRecord, body: impl FnOnce()) -> io::Result<Child> {
        const PANIC_STATUS: c_int = 101;
        let parent = process::id();
        // libtest takes this lock all the time.
        let output = io::stdout().lock();
        super::flush_streams();
        // SAFETY: the copy never returns to the caller, so nothing is dropped twice.
        let id = unsafe { libc::fork() };
        drop(output);
        if id == -1 {
            return Err(io::Error::last_os_error());
        }
        // SAFETY: both sides make the group, so that it is there whichever runs first.
        unsafe { libc::setpgid(id, 0) };
        if id != 0 {
            return Ok(Child(id));
        }
        record.adopt();
        end_group_with(parent);
        keep_stacks_as_roots();
        let outcome = catch_unwind(AssertUnwindSafe(body));
        exit(if outcome.is_ok() { 0 } else { PANIC_STATUS })
    }

    pub fn id(&self) -> u32 {
        self.0 as u32
    }

    /// Has one of its threads record where it is. That ends the child.
    pub fn ask_for_frames(&self, thread: i32) {
        // SAFETY: the id stays this child's until `wait` consumes it.
        unsafe { libc::syscall(libc::SYS_tgkill, self.0, thread, REPORT_SIGNAL) };
    }

    pub fn has_ended(&self) -> bool {
        let flags = libc::WEXITED | libc::WNOHANG | libc::WNOWAIT;
        // SAFETY: the information is ours to write, and stays zero while the child runs.
        unsafe {
            let mut information: libc::siginfo_t = mem::zeroed();
            libc::waitid(libc::P_PID, self.id(), &mut information, flags) != 0
                || information.si_pid() != 0
        }
    }

    /// Kills it, unless it is ending already, and all that it has started.
    pub fn kill(&self) {
        // SAFETY: the id stays this child's until `wait` consumes it.
        unsafe {
            libc::killpg(self.0, libc::SIGKILL);
            // It may have left its group.
            libc::kill(self.0, libc::SIGKILL);
        }
    }

    pub fn wait(self) -> ExitStatus {
        let mut status = 0;
        // SAFETY: the status is ours to write.
        while unsafe { libc::waitpid(self.0, &mut status, 0) } == -1
            && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
        {}
        ExitStatus::from_raw(status)
    }
}

/// This process is killed when the thread that started it ends.
pub fn end_with_parent() {
    // SAFETY: it takes no pointer.
    unsafe { libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGKILL) };
}

fn end_group_with(parent: u32) {
    extern "C" fn end_all(_: c_int) {
        // SAFETY: both may be called in a signal handler.
        unsafe {
            libc::killpg(libc::getpid(), libc::SIGKILL);
            libc::raise(libc::SIGKILL);
        }
    }
    // SAFETY: the handler takes the one argument that these flags promise.
    unsafe {
        let mut action: libc::sigaction = mem::zeroed();
        action.sa_sigaction = end_all as *const () as usize;
        action.sa_flags = libc::SA_ONSTACK;
        libc::sigaction(ORPHANED, &action, ptr::null_mut());
        libc::prctl(libc::PR_SET_PDEATHSIG, ORPHANED);
    }
    if std::os::unix::process::parent_id() != parent {
        end_all(ORPHANED);
    }
}

/// This process and its children get `SIGXFSZ` if they write a longer file.
#[cfg(feature = "lit")]
pub fn limit_file_size(bytes: u64) {
    // SAFETY: the limit is only read. If a lower one is in force, that stays.
    unsafe {
        libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: bytes, rlim_max: bytes })
    };
}
