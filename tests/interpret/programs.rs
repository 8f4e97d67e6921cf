//! Whole programs, beside their native code.

use std::path::Path;
use std::process::Command;

use ir_harness::prelude::*;
use rstest::rstest;

use crate::common::{llvm_tool, stdout_of};

/// Compiles a source once, and runs that IR both ways.
#[track_caller]
fn check_against_native(source: &Path, flags: &str) -> Result {
    let folder = tempfile::tempdir()?;
    let (ir, native) = (folder.path().join("program.bc"), folder.path().join("program"));
    let compile = ["-w", "-c", "-emit-llvm", "-o"];
    stdout_of(llvm_tool("clang").args(flags.split(' ')).args(compile).arg(&ir).arg(source));
    stdout_of(llvm_tool("clang++").arg(&ir).args(["-pthread", "-o"]).arg(&native));
    let expected = Command::new(native).arg("word").output()?;
    assert!(!expected.stdout.is_empty());

    let world = IrWorld::new();
    world.load(ir)?;
    let run = world.interpret("main").call_as_main(["program", "word"])?;
    assert_eq!(str::from_utf8(run.stdout())?, str::from_utf8(&expected.stdout)?);
    assert_eq!(str::from_utf8(run.stderr())?, str::from_utf8(&expected.stderr)?);
    assert_eq!(Some(run.result::<i32>()? & 0xff), expected.status.code());
    Ok(())
}

#[rstest]
#[case::c_library("tests/interpret/sources/library.c", "-std=c17")]
#[case::containers("tests/interpret/sources/containers.cpp", "-std=c++17")]
#[case::exceptions("tests/eh/sources/exceptions.cpp", "-std=c++14")]
fn a_program_prints_what_it_prints_natively(
    #[case] source: &str,
    #[case] standard: &str,
    #[values("-O0", "-O2 -D_FORTIFY_SOURCE=2")] level: &str,
) -> Result {
    let checked = check_against_native(source.as_ref(), &format!("{standard} {level}"));
    // An older LLVM shortens a `memset` and keeps its `dereferenceable`, which is then untrue.
    let is_miscompiled = |error: &Error| {
        let message = error.to_string();
        ir_harness::LLVM_MAJOR < 22
            && message.contains("a `dereferenceable` pointer is not")
            && message.contains("at `tail call void @llvm.memset")
    };
    if checked.as_ref().is_err_and(is_miscompiled) { Ok(()) } else { checked }
}

/// `just compare-csmith` runs many more. The program of seed 1 never ends.
#[rstest]
fn a_random_program_prints_what_it_prints_natively(
    #[values("2", "3", "4")] seed: &str,
    #[values("-O0", "-O2")] level: &str,
) -> Result {
    let folder = tempfile::tempdir()?;
    let options = ["--max-funcs", "4", "--max-block-depth", "3", "--max-expr-complexity", "6"];
    let mut csmith = Command::new("csmith");
    csmith.args(options).args(["--max-array-len-per-dim", "4", "--seed", seed, "-o", "random.c"]);
    stdout_of(csmith.current_dir(&folder));
    check_against_native(&folder.path().join("random.c"), &format!("{level} -I/usr/include/csmith"))
}
