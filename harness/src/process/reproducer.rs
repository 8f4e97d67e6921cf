use std::env;
use std::sync::{Mutex, PoisonError};

use super::{encode, llvm_options};
use crate::artifacts::{self, quoted};
use crate::fnv;
use crate::llvm::process::MemoryFile;

/// What it takes to run a pass again outside the test.
pub struct Reproducer {
    test: String,
    input: String,
    /// The words of a command, before the input's file and after it.
    command: Option<[Vec<String>; 2]>,
}

/// Where a worker leaves the reproducer of its last pass.
static MAILBOX: Mutex<Option<MemoryFile>> = Mutex::new(None);

impl Reproducer {
    /// `opt_flags` start with the plugins, which the options of LLVM must follow.
    pub fn new(input: String, opt_flags: Option<Vec<String>>) -> Reproducer {
        let opt = crate::llvm_bin_dir().join("opt").display().to_string();
        let command = opt_flags.map(|flags| {
            let flags = [vec![opt], flags, vec!["-verify-each".to_owned()], llvm_options()];
            [flags.concat(), vec!["-disable-output".to_owned()]]
        });
        let reproducer = Reproducer { test: artifacts::test_name(), input, command };
        reproducer.leave();
        reproducer
    }

    /// Makes the command `ir-harness check`, with these flags.
    pub fn use_check(&mut self, flags: Vec<String>) {
        let program = ["ir-harness", "check"].map(str::to_owned).to_vec();
        self.command = Some([program, [flags, llvm_options()].concat()]);
        self.leave();
    }

    fn leave(&self) {
        if let Some(mailbox) = &*MAILBOX.lock().unwrap_or_else(PoisonError::into_inner) {
            let _ = mailbox.replace(&encode(&(&self.test, &self.input, &self.command)));
        }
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

    /// For a pass that exits with status 0, as `opt` then does. The command fails for want of output.
    pub(super) fn describe_silent_exit(&self) -> String {
        let text = self.describe();
        match text.strip_suffix(" -disable-output") {
            Some(command) => format!("{command} -S | grep '^; ModuleID'"),
            None => text,
        }
    }

    /// The last lines of a message. This writes the input's file.
    pub fn describe(&self) -> String {
        // libtest names no test's thread `main`. A program may fail on many inputs in one run.
        let is_test = !["main", "unnamed"].contains(&&*self.test);
        let stem = match is_test {
            true => self.test.clone(),
            false => format!("{:08x}", fnv::extend(fnv::EMPTY, &self.input)),
        };
        let file = artifacts::write(&stem, "input.ll", &self.input);
        let line =
            |words: &[String]| words.iter().map(|it| quoted(it)).collect::<Vec<_>>().join(" ");
        if let Some([before, after]) = &self.command {
            return format!("to reproduce: {} {} {}", line(before), quoted(&file), line(after));
        }
        let mut text = format!("its input is in {file}");
        // A pass in Rust is only in the test program.
        if let (Ok(folder), Ok(program)) = (env::current_dir(), env::current_exe())
            && is_test
        {
            let [folder, program] = [folder, program].map(|path| path.display().to_string());
            let words = [program, "--include-ignored".into(), "--exact".into(), self.test.clone()];
            text += &format!("\nto reproduce: cd {} && {}", quoted(&folder), line(&words));
        }
        text
    }
}
