//! What clang and rustc emit, instrumented, compiled and run.

use std::process::Command;

use ir_harness::prelude::*;

use crate::common::{assert_contains, llvm_tool, stdout_of};
use crate::workshop::{Workshop, clang_ir, rust_runtime, source};
use crate::{cleanup, nested};

/// Instruments a program and then optimises it, and runs it at each stage.
fn behaves_as_before(world: &IrWorld, libraries: &[String], telltale: &str) -> Result {
    let workshop = Workshop::new()?;
    let (before, _) = workshop.run_counting(world, libraries)?;
    assert_contains(&before, telltale);
    world.run(cleanup())?;
    world.check_module_balance("enter", "leave")?;
    for afterwards in ["no-op-module", "default<O2>"] {
        world.run(afterwards)?;
        nested().check_module(world)?;
        let (printed, [entries, exits]) = workshop.run_counting(world, libraries)?;
        assert_eq!(printed, before);
        assert!(entries > 10 && entries == exits, "{entries} entries, {exits} exits");
    }
    Ok(())
}

#[rstest]
#[case::unoptimised("-O0")]
#[case::unoptimised_and_open_to_inlining("-O2 -Xclang -disable-llvm-passes")]
#[case::optimised("-O2 -g")]
fn cxx_behaves_as_before(#[case] flags: &str) -> Result {
    behaves_as_before(&clang_ir("exceptions.cpp", flags)?, &[], "escaped: int 5")
}

#[test]
fn rust_behaves_as_before() -> Result {
    let rustc = |flags: &str| {
        stdout_of(Command::new("rustc").args(flags.split_whitespace()).arg(source("panics.rs")))
    };
    let version = rustc("-vV");
    let major = version.split("LLVM version: ").nth(1).and_then(|rest| rest.split('.').next());
    if major.unwrap().parse::<u32>()? > ir_harness::LLVM_MAJOR {
        eprintln!("skipped: this LLVM cannot read the IR of rustc's newer one");
        return Ok(());
    }
    let world = IrWorld::new();
    world.parse(rustc("--edition=2021 --emit=llvm-ir -Cprefer-dynamic -o -"))?;
    behaves_as_before(&world, &rust_runtime()?, r#"Err(Some("level 2"))"#)
}

#[rstest]
#[case("x86_64-pc-windows-msvc", "", "")]
#[case("x86_64-pc-windows-msvc", "-fasync-exceptions", "")]
#[case("i686-pc-windows-msvc", "", "")]
#[case("aarch64-pc-windows-msvc", "", "")]
#[case("wasm32-unknown-unknown", "-fwasm-exceptions", "-wasm-enable-eh -exception-model=wasm")]
fn hooks_in_funclets_survive_code_generation(
    #[case] triple: &str,
    #[case] clang_flags: &str,
    #[case] llc_flags: &str,
    #[values("-O0", "-O2 -g")] level: &str,
) -> Result {
    let world = clang_ir("funclets.cpp", &format!("--target={triple} {level} {clang_flags}"))?;
    world.run(cleanup())?;
    world.check_module_balance("enter", "leave")?;
    world.filecheck(r#"CHECK: call void @leave() {{.*}}"funclet""#)?;

    let workshop = Workshop::new()?;
    let assembly = std::fs::read_to_string(workshop.object(&world, &format!("-O0 {llc_flags}"))?)?;
    let is_hook_call = |line: &&str| {
        let words: Vec<&str> = line.split_whitespace().collect();
        matches!(words[..], ["call" | "calll" | "callq" | "bl", "leave" | "_leave", ..])
    };
    let in_ir = world.to_string().matches("call void @leave()").count();
    assert_eq!(assembly.lines().filter(is_hook_call).count(), in_ir);

    world.run("default<O2>")?;
    nested().check_module(&world)?;
    workshop.object(&world, llc_flags).map(drop)
}

/// What ThreadSanitizer says of `race.cpp`, after each number of exceptions.
fn race_reports(world: &IrWorld, throws: &[&str]) -> Result<Vec<String>> {
    let workshop = Workshop::new()?;
    let program = workshop.program(world, |clang| clang.arg("-fsanitize=thread"))?;
    let report = |throws| {
        let mut run = Command::new(program.get_program());
        run.env("TSAN_SYMBOLIZER_PATH", llvm_tool("llvm-symbolizer").get_program());
        Ok(String::from_utf8(run.env_remove("LD_PRELOAD").arg(throws).output()?.stderr)?)
    };
    throws.iter().map(report).collect()
}

/// The functions on the stack of the second write.
#[track_caller]
fn frames(report: &str) -> Vec<&str> {
    assert_contains(report, "reported 1 warnings");
    let lines = report.lines().take_while(|line| !line.contains("Previous write"));
    let frames = lines.map(str::trim).filter(|line| line.starts_with('#'));
    frames.filter_map(|line| line.split([' ', '(']).nth(1)).collect()
}

#[test]
fn a_race_report_has_no_phantom_frames() -> Result {
    let flags = "-fsanitize=thread -g -mllvm -tsan-instrument-func-entry-exit=0";
    let world = clang_ir("race.cpp", flags)?;
    world.run(EhCleanup::new("__tsan_func_entry", "__tsan_func_exit").with_return_address())?;
    for report in race_reports(&world, &["3", "100000"])? {
        assert_eq!(frames(&report), ["second_writer", "main"]);
    }
    Ok(())
}

#[test]
#[cfg(feature = "llvm22-1")]
fn clang_alone_has_one_for_each_exception() -> Result {
    let reports = race_reports(&clang_ir("race.cpp", "-fsanitize=thread -g")?, &["3"])?;
    assert_eq!(frames(&reports[0]).len(), 2 + 3);
    Ok(())
}
