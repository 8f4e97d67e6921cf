//! The `lit` command. The root's `tests/lit/suite.rs` tests what only a `main` can set up.

#[path = "../../../tests/common/mod.rs"]
mod common;

mod against_lit;
mod check;
mod configuration;
mod conventions;
mod discovery;
mod isolation;
mod patterns;
mod program;
mod shell;
mod tools;
mod update;

use std::fs;
use std::path::Path;
use std::process::{Command, Output};

use tempfile::TempDir;

/// IR that `instsimplify` changes, with patterns for before (`KEPT`) and after (`CHECK`). It
/// names both prefixes, so that a test need not use both.
const BODY: &str = "; DEFINE: %{both} = --check-prefixes=CHECK,KEPT
; CHECK: ret i32 %x
; KEPT: ret i32 %y
define i32 @f(i32 %x) {
  %y = add i32 %x, 0
  ret i32 %y
}
";

/// A folder whose name a shell would misread.
struct Folder(TempDir);

impl Folder {
    fn of<Name: AsRef<str>, Text: AsRef<[u8]>>(
        files: impl IntoIterator<Item = (Name, Text)>,
    ) -> Folder {
        let folder = tempfile::Builder::new().prefix("é a'b\"$(c);*%s|").tempdir().unwrap();
        for (name, text) in files {
            let path = folder.path().join(name.as_ref());
            fs::create_dir_all(path.parent().unwrap()).unwrap();
            fs::write(path, text).unwrap();
        }
        Folder(folder)
    }

    /// One file, in which each of the lines is a comment above [`BODY`].
    fn with_script(lines: &str) -> Folder {
        Folder::of([("test.ll", script(lines))])
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.0.path().join(name)).unwrap()
    }

    fn lit(&self) -> Command {
        lit(self.0.path())
    }
}

fn lit(path: impl AsRef<Path>) -> Command {
    let mut lit = common::own_program(env!("CARGO_BIN_EXE_ir-harness"));
    lit.arg("lit").arg(path.as_ref()).env_remove("FILECHECK_OPTS");
    lit
}

fn script(lines: &str) -> String {
    lines.lines().map(|line| format!("; {}\n", line.trim())).collect::<String>() + BODY
}

/// All that a run printed, which must have ended with this status.
#[track_caller]
fn report(lit: &mut Command, expected_status: i32) -> String {
    let Output { status, stdout, stderr } = lit.output().unwrap();
    let report = String::from_utf8_lossy(&[stdout, stderr].concat()).into_owned();
    assert_eq!(status.code(), Some(expected_status), "{report}");
    report
}

#[track_caller]
fn assert_passes(lit: &mut Command) {
    common::assert_contains(report(lit, 0), " 0 failed; 0 ignored");
}

#[track_caller]
fn assert_fails(lit: &mut Command, message: &str) {
    common::assert_contains(report(lit, 1), message);
}
