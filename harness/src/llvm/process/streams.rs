use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, FromRawFd, OwnedFd};
use std::os::unix::fs::FileExt;
use std::time::Duration;

unsafe extern "C" {
    /// Printer passes write a few bytes at a time. With this, LLVM's standard error is no longer in
    /// order with what Rust or C code writes there.
    #[cfg(feature = "lit")]
    #[link_name = "irh_buffer_errors"]
    pub safe fn buffer_errors();
    /// Has LLVM and C write their standard output as they would to a terminal. What stays in a
    /// buffer is out of order, and is lost if the process is killed.
    #[link_name = "irh_unbuffer_output"]
    pub safe fn unbuffer_output();
    safe fn irh_flush_outputs();
}

/// A file without a name, which child processes inherit and append to.
pub struct MemoryFile(File);

impl MemoryFile {
    /// Programs that this process starts can open it too.
    #[cfg(feature = "lit")]
    pub fn new() -> io::Result<MemoryFile> {
        MemoryFile::with_flags(0)
    }

    /// For forks only.
    pub fn private() -> io::Result<MemoryFile> {
        MemoryFile::with_flags(libc::MFD_CLOEXEC)
    }

    fn with_flags(flags: u32) -> io::Result<MemoryFile> {
        // SAFETY: the name ends in NUL, and the new descriptor has no other owner.
        unsafe {
            let descriptor = libc::memfd_create(c"stream".as_ptr(), flags);
            if descriptor == -1 || libc::fcntl(descriptor, libc::F_SETFL, libc::O_APPEND) == -1 {
                return Err(io::Error::last_os_error());
            }
            Ok(MemoryFile(File::from_raw_fd(descriptor)))
        }
    }

    /// How this process and its children can open it.
    #[cfg(feature = "lit")]
    pub fn path(&self) -> String {
        format!("/dev/fd/{}", self.0.as_raw_fd())
    }

    pub fn share(&self) -> io::Result<File> {
        self.0.try_clone()
    }

    pub fn size(&self) -> u64 {
        io::Seek::seek(&mut &self.0, io::SeekFrom::End(0)).unwrap_or(0)
    }

    pub fn read(&self, range: Range<u64>) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; range.end.saturating_sub(range.start) as usize];
        self.0.read_exact_at(&mut bytes, range.start)?;
        Ok(bytes)
    }

    pub fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        self.0.set_len(0)?;
        (&self.0).write_all(bytes)
    }

    /// Empties it.
    pub fn take(&self) -> io::Result<Vec<u8>> {
        let bytes = self.read(0..self.size())?;
        if !bytes.is_empty() {
            self.0.set_len(0)?;
        }
        Ok(bytes)
    }
}

pub fn redirect_streams(output: &MemoryFile, errors: &MemoryFile) {
    redirect(output.0.as_fd(), libc::STDOUT_FILENO);
    redirect(errors.0.as_fd(), libc::STDERR_FILENO);
}

/// Gives what standard input was, and leaves an empty one.
pub fn take_standard_input() -> io::Result<OwnedFd> {
    let input = io::stdin().as_fd().try_clone_to_owned();
    redirect(File::open("/dev/null")?.as_fd(), libc::STDIN_FILENO);
    input
}

fn redirect(file: BorrowedFd, stream: i32) {
    // SAFETY: the file is open, and the stream stays open.
    unsafe { libc::dup2(file.as_raw_fd(), stream) };
}

/// Those of LLVM, C and Rust.
pub fn flush_streams() {
    irh_flush_outputs();
    let _ = io::stdout().flush();
}

/// Waits until one of the files can be read or has ended, and says which.
pub fn is_ready(files: &[BorrowedFd], timeout: Duration) -> Vec<bool> {
    let wish =
        |file: &BorrowedFd| libc::pollfd { fd: file.as_raw_fd(), events: libc::POLLIN, revents: 0 };
    let mut wishes: Vec<libc::pollfd> = files.iter().map(wish).collect();
    let milliseconds = timeout.as_micros().div_ceil(1000).min(i32::MAX as u128) as i32;
    // SAFETY: the array has that length.
    unsafe { libc::poll(wishes.as_mut_ptr(), wishes.len() as libc::nfds_t, milliseconds) };
    wishes.iter().map(|wish| wish.revents != 0).collect()
}
