//! The `scev` command.

use std::fs;

use ir_harness::prelude::*;

use crate::common::{assert_contains, llvm_tool, stdout_of};
use crate::ir_harness;

#[test]
fn it_prints_what_opt_prints_for_real_code() -> Result {
    let folder = tempfile::tempdir()?;
    let file = folder.path().join("déjà vu.bc");
    let flags = ["-O2", "-c", "-emit-llvm", "../examples/demo/program.cpp", "-o"];
    stdout_of(llvm_tool("clang++").args(flags).arg(&file));
    let printer = ["-disable-output", "-passes=print<scalar-evolution>"];
    let expected = String::from_utf8(llvm_tool("opt").args(printer).arg(&file).output()?.stderr)?;
    assert_contains(&expected, "backedge-taken count is");
    assert_eq!(stdout_of(ir_harness("scev").arg(&file)), expected);
    Ok(())
}

#[test]
fn bad_input_is_a_message_and_status_2() -> Result {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, "define i8 @f() { ret void }")?;
    let output = ir_harness("scev").arg(file.path()).output()?;
    assert_eq!((output.status.code(), output.stdout.len()), (Some(2), 0));
    assert_contains(String::from_utf8(output.stderr)?, ":1:22: error: value doesn't match");
    Ok(())
}
