use std::ffi::c_int;
use std::fmt;

/// Why guarded code did not return.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Crash {
    Signal(c_int),
    FatalError(String),
    /// The code called [`escape`](super::escape).
    Escaped(String),
}

pub(super) const SIGNALS: [(c_int, &str); 6] = [
    (libc::SIGSEGV, "SIGSEGV (a bad memory access or a stack overflow)"),
    (libc::SIGBUS, "SIGBUS (a bad memory access)"),
    (libc::SIGILL, "SIGILL (an illegal instruction or a trap)"),
    (libc::SIGFPE, "SIGFPE (an integer division by zero or its overflow)"),
    (libc::SIGABRT, "SIGABRT (a call of abort, or a failed assertion)"),
    (libc::SIGTRAP, "SIGTRAP (a trap)"),
];

impl fmt::Display for Crash {
    fn fmt(&self, formatter: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Crash::Signal(libc::SIGKILL) => {
                formatter.write_str("was killed with SIGKILL, perhaps for want of memory")
            }
            Crash::Signal(number) => match SIGNALS.iter().find(|(signal, _)| signal == number) {
                Some((_, meaning)) => write!(formatter, "crashed with {meaning}"),
                None => write!(formatter, "crashed with signal {number}"),
            },
            Crash::FatalError(reason) => {
                write!(formatter, "hit a fatal error in LLVM: {}", reason.trim_end())
            }
            Crash::Escaped(reason) => formatter.write_str(reason),
        }
    }
}
