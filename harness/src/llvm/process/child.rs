use std::ffi::c_int;
use std::io;
use std::os::unix::process::{CommandExt, ExitStatusExt};
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::{self, Command, ExitStatus};
use std::sync::atomic::{AtomicI32, Ordering};

/// A copy of this process, which ends when the thread that made it does.
pub struct Child(libc::pid_t);

/// The [`ProcessGroup`] that must not outlive this process, or zero.
static GROUP: AtomicI32 = AtomicI32::new(0);

impl Child {
    /// Runs `body` in the copy, which has no other thread: a lock that one holds now stays held.
    pub fn fork(body: impl FnOnce()) -> io::Result<Child> {
        const PANIC_STATUS: c_int = 101;
        super::flush_streams();
        // SAFETY: the copy never returns to the caller, so nothing is dropped twice.
        unsafe {
            match libc::fork() {
                -1 => Err(io::Error::last_os_error()),
                0 => {
                    GROUP.store(0, Ordering::Relaxed);
                    for signal in [libc::SIGHUP, libc::SIGINT, libc::SIGTERM] {
                        libc::signal(signal, end_with_group as *const () as usize);
                    }
                    libc::prctl(libc::PR_SET_PDEATHSIG, libc::SIGTERM);
                    let outcome = catch_unwind(AssertUnwindSafe(body));
                    super::flush_streams();
                    libc::_exit(if outcome.is_ok() { 0 } else { PANIC_STATUS })
                }
                id => Ok(Child(id)),
            }
        }
    }

    pub fn kill(&self) {
        // SAFETY: the id stays this child's until `wait` consumes it.
        unsafe { libc::kill(self.0, libc::SIGKILL) };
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

extern "C" fn end_with_group(signal: c_int) {
    kill_group();
    // SAFETY: both may be called in a signal handler.
    unsafe {
        libc::signal(signal, libc::SIG_DFL);
        libc::raise(signal);
    }
}

fn kill_group() {
    if let group @ 1.. = GROUP.swap(0, Ordering::Relaxed) {
        // SAFETY: the group's leader has not been waited for, so the id is still its own.
        unsafe { libc::killpg(group, libc::SIGKILL) };
    }
}

/// A program and all that it starts. They end with this value, or with the [`Child`] that holds
/// it. A process has one at a time.
pub struct ProcessGroup(process::Child);

impl ProcessGroup {
    pub fn start(command: &mut Command) -> io::Result<ProcessGroup> {
        let leader = command.process_group(0).spawn()?;
        GROUP.store(leader.id() as i32, Ordering::Relaxed);
        Ok(ProcessGroup(leader))
    }

    pub fn end(&mut self) -> io::Result<ExitStatus> {
        kill_group();
        self.0.wait()
    }
}

impl Drop for ProcessGroup {
    fn drop(&mut self) {
        let _ = self.end();
    }
}

/// This process and its children get `SIGXFSZ` if they write a longer file.
pub fn limit_file_size(bytes: u64) {
    // SAFETY: the limit is only read. If a lower one is in force, that stays.
    unsafe {
        libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: bytes, rlim_max: bytes })
    };
}
