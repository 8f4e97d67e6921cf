use std::fs::File;
use std::io::{self, Write};
use std::os::fd::{AsRawFd, FromRawFd};
use std::os::unix::fs::FileExt;

unsafe extern "C" {
    /// Printer passes write a few bytes at a time. With this, LLVM's standard error is no longer in
    /// order with what Rust or C code writes there.
    #[link_name = "irh_buffer_errors"]
    pub safe fn buffer_errors();
    safe fn irh_flush_errors();
}

/// A file without a name, which child processes inherit and append to.
pub struct MemoryFile(File);

impl MemoryFile {
    pub fn new() -> io::Result<MemoryFile> {
        // SAFETY: the name ends in NUL, and the new descriptor has no other owner.
        unsafe {
            let descriptor = libc::memfd_create(c"stream".as_ptr(), 0);
            if descriptor == -1 || libc::fcntl(descriptor, libc::F_SETFL, libc::O_APPEND) == -1 {
                return Err(io::Error::last_os_error());
            }
            Ok(MemoryFile(File::from_raw_fd(descriptor)))
        }
    }

    /// How this process and its children can open it.
    pub fn path(&self) -> String {
        format!("/dev/fd/{}", self.0.as_raw_fd())
    }

    pub fn share(&self) -> io::Result<File> {
        self.0.try_clone()
    }

    pub fn replace(&self, bytes: &[u8]) -> io::Result<()> {
        self.0.set_len(0)?;
        (&self.0).write_all(bytes)
    }

    /// Empties it.
    pub fn take(&self) -> io::Result<Vec<u8>> {
        let mut bytes = vec![0; self.0.metadata()?.len() as usize];
        if !bytes.is_empty() {
            self.0.read_exact_at(&mut bytes, 0)?;
            self.0.set_len(0)?;
        }
        Ok(bytes)
    }
}

pub fn redirect_streams(output: &MemoryFile, errors: &MemoryFile) {
    for (file, stream) in [(output, libc::STDOUT_FILENO), (errors, libc::STDERR_FILENO)] {
        // SAFETY: the file is open, and the stream stays open.
        unsafe { libc::dup2(file.0.as_raw_fd(), stream) };
    }
}

/// Those of LLVM, C and Rust.
pub fn flush_streams() {
    irh_flush_errors();
    let _ = io::stdout().flush();
}
