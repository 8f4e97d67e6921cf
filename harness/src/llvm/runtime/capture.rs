use std::fs::File;
use std::io::{self, Read, Seek};
use std::os::fd::{AsFd, AsRawFd, OwnedFd};

unsafe extern "C" {
    safe fn irh_flush_outputs();
}

/// Collects the whole process's standard output and standard error while it lives.
pub struct Capture {
    file: File,
    originals: [OwnedFd; 2],
}

impl Capture {
    pub fn start() -> io::Result<Capture> {
        let originals = [
            io::stdout().as_fd().try_clone_to_owned()?,
            io::stderr().as_fd().try_clone_to_owned()?,
        ];
        let capture = Capture { file: tempfile::tempfile()?, originals };
        redirect([capture.file.as_raw_fd(); 2]);
        Ok(capture)
    }

    pub fn finish(mut self) -> io::Result<String> {
        irh_flush_outputs();
        let mut bytes = Vec::new();
        self.file.rewind()?;
        self.file.read_to_end(&mut bytes)?;
        Ok(String::from_utf8_lossy(&bytes).into_owned())
    }
}

impl Drop for Capture {
    fn drop(&mut self) {
        redirect(self.originals.each_ref().map(AsRawFd::as_raw_fd));
    }
}

fn redirect([output, error]: [i32; 2]) {
    irh_flush_outputs();
    // SAFETY: the descriptors are open, and the standard ones stay open.
    unsafe {
        libc::dup2(output, libc::STDOUT_FILENO);
        libc::dup2(error, libc::STDERR_FILENO);
    }
}
