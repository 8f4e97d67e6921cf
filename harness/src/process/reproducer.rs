use std::env;
use std::sync::{Mutex, PoisonError};

use super::{encode, llvm_options};
use crate::artifacts::{self, quoted};
use crate::llvm::process::MemoryFile;

/// What it takes to run a pass again outside the test.
pub struct Reproducer {
    test: String,
    input: String,
    /// A command, but for the input's file.
    command: Option<Vec<String>>,
}

/// Where a worker leaves the reproducer of its last pass.
static MAILBOX: Mutex<Option<MemoryFile>> = Mutex::new(None);

impl Reproducer {
    /// `opt_flags` start with the plugins, which the options of LLVM must follow.
    pub fn new(input: String, opt_flags: Option<Vec<String>>) -> Reproducer {
        let opt = crate::llvm_bin_dir().join("opt").display().to_string();
        let command = opt_flags.map(|flags| [vec![opt], flags, llvm_options()].concat());
        let reproducer = Reproducer { test: artifacts::test_name(), input, command };
        if let Some(mailbox) = &*MAILBOX.lock().unwrap_or_else(PoisonError::into_inner) {
            let Reproducer { test, input, command } = &reproducer;
            let _ = mailbox.replace(&encode(&(test, input, command)));
        }
        reproducer
    }

    /// In a new worker.
    pub(super) fn leave_in(mailbox: MemoryFile) {
        *MAILBOX.lock().unwrap_or_else(PoisonError::into_inner) = Some(mailbox);
    }

    /// A worker may have died while it wrote one.
    pub(super) fn left_in(mailbox: &MemoryFile) -> Option<Reproducer> {
        let (test, input, command) = borsh::from_slice(&mailbox.take().ok()?).ok()?;
        Some(Reproducer { test, input, command })
    }

    /// The last lines of a message. This writes the input's file.
    pub fn describe(&self) -> String {
        let file = artifacts::write(&self.test, "input.ll", &self.input);
        let line =
            |words: &[String]| words.iter().map(|it| quoted(it)).collect::<Vec<_>>().join(" ");
        if let Some(command) = &self.command {
            return format!("to reproduce: {} {} -disable-output", line(command), quoted(&file));
        }
        let mut text = format!("its input is in {file}");
        // A pass in Rust is only in the test program. libtest names no test's thread `main`.
        if let (Ok(folder), Ok(program)) = (env::current_dir(), env::current_exe())
            && !["main", "unnamed"].contains(&&*self.test)
        {
            let [folder, program] = [folder, program].map(|path| path.display().to_string());
            let words = [program, "--include-ignored".into(), "--exact".into(), self.test.clone()];
            text += &format!("\nto reproduce: cd {} && {}", quoted(&folder), line(&words));
        }
        text
    }
}
