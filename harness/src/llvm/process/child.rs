use std::ffi::c_int;
use std::io;
use std::os::unix::process::ExitStatusExt;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::process::ExitStatus;

/// A copy of this process, which ends when the thread that made it does. The programs that it
/// starts end with it.
pub struct Child(libc::pid_t);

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
                    libc::setpgid(0, 0);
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
        // SAFETY: the child is left to be waited for, so the group's id is still its own.
        unsafe {
            let mut ending = std::mem::zeroed();
            libc::waitid(libc::P_PID, self.0 as u32, &mut ending, libc::WEXITED | libc::WNOWAIT);
            libc::killpg(self.0, libc::SIGKILL);
        }
        let mut status = 0;
        // SAFETY: the status is ours to write.
        while unsafe { libc::waitpid(self.0, &mut status, 0) } == -1
            && io::Error::last_os_error().kind() == io::ErrorKind::Interrupted
        {}
        ExitStatus::from_raw(status)
    }
}

extern "C" fn end_with_group(_: c_int) {
    // SAFETY: it may be called in a signal handler, and this process leads its own group.
    unsafe { libc::kill(0, libc::SIGKILL) };
}

/// This process and its children get `SIGXFSZ` if they write a longer file.
pub fn limit_file_size(bytes: u64) {
    // SAFETY: the limit is only read. If a lower one is in force, that stays.
    unsafe {
        libc::setrlimit(libc::RLIMIT_FSIZE, &libc::rlimit { rlim_cur: bytes, rlim_max: bytes })
    };
}
