use std::os::unix::process::CommandExt;
use std::path::Path;
use std::process::{Child, Command, Stdio};

use tempfile::TempDir;

use crate::Result;

/// A temporary folder that goes when the run does, after Ctrl-C too.
pub struct Scratch {
    folder: TempDir,
    /// Its input ends when this process and its workers have.
    janitor: Child,
}

impl Scratch {
    pub fn new() -> Result<Scratch> {
        let folder = tempfile::Builder::new().prefix("ir-harness-lit").tempdir()?;
        let mut janitor = Command::new("/bin/sh");
        janitor.args(["-c", "read -r _; rm -rf -- \"$0\""]).arg(folder.path()).process_group(0);
        janitor.stdin(Stdio::piped()).stdout(Stdio::null()).stderr(Stdio::null());
        Ok(Scratch { janitor: janitor.spawn()?, folder })
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }
}

impl Drop for Scratch {
    fn drop(&mut self) {
        let _ = self.janitor.kill().and_then(|()| self.janitor.wait());
    }
}
