//! The real `cargo insta`, on a copy of this file in a workspace of its own.

use std::fs;
use std::path::Path;
use std::process::Command;

use ir_harness::prelude::*;

use crate::common::{assert_contains, stdout_of};
use crate::parsed;

#[test]
#[ignore = "run by the test below"]
fn without_snapshots_yet() -> Result {
    let world = parsed("define i8 @new(i8) { ret i8 %0 }");
    assert_ir_snapshot!(world);
    assert_ir_snapshot!(world.function("new")?, @"out of date");
    Ok(())
}

fn run_in(workspace: &Path, update: &str) -> bool {
    let mut test = Command::new(std::env::current_exe().unwrap());
    test.args(["--ignored", "without_snapshots_yet"]).env("INSTA_WORKSPACE_ROOT", workspace);
    test.env("INSTA_UPDATE", update)
        .env("INSTA_FORCE_PASS", if update == "new" { "1" } else { "0" });
    test.output().unwrap().status.success()
}

#[test]
fn cargo_insta_accepts_a_file_and_an_inline_snapshot() -> Result {
    let workspace = tempfile::tempdir()?;
    let source = workspace.path().join(file!());
    fs::create_dir_all(source.parent().unwrap())?;
    fs::write(&source, include_str!("review.rs"))?;
    let manifest = format!("[workspace]\n[package]\nname = 'copy'\n[lib]\npath = '{}'\n", file!());
    fs::write(workspace.path().join("Cargo.toml"), manifest)?;

    assert!(!run_in(workspace.path(), "no"));
    assert!(run_in(workspace.path(), "new"));
    let mut accept = Command::new(env!("CARGO"));
    accept.env_remove("LD_PRELOAD");
    stdout_of(
        accept
            .args(["insta", "accept", "--workspace-root"])
            .arg(workspace.path())
            .env_remove("INSTA_WORKSPACE_ROOT"),
    );

    let stored = source.with_file_name("snapshots/check__review__without_snapshots_yet.snap");
    assert_contains(
        fs::read_to_string(stored)?,
        "---\ndefine i8 @new(i8 %arg#0) {\n  ret i8 %arg#0\n}",
    );
    assert_contains(
        fs::read_to_string(source)?,
        "?, @\"\n    define i8 @new(i8 %arg#0) {\n      ret",
    );
    Ok(())
}
