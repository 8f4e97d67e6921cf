//! What clang and rustc emit, instrumented, compiled and run.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use ir_harness::prelude::*;
use tempfile::{TempDir, tempdir};

use crate::cleanup;
use crate::common::{assert_contains, llvm_tool, stdout_of};

fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/eh/sources").join(name)
}

fn clang_ir(name: &str, flags: &str) -> Result<IrWorld> {
    let mut clang = llvm_tool("clang++");
    clang.args(["-std=c++14", "-S", "-emit-llvm", "-o", "-"]).args(flags.split_whitespace());
    let world = IrWorld::new();
    world.parse(stdout_of(clang.arg(source(name))))?;
    Ok(world)
}

/// A folder in which to make programs.
struct Workshop(TempDir);

impl Workshop {
    fn new() -> Result<Workshop> {
        Ok(Workshop(tempdir()?))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn object(&self, world: &IrWorld, flags: &str) -> Result<PathBuf> {
        let (ir, object) = (self.path("module.ll"), self.path("module.o"));
        std::fs::write(&ir, world.to_string())?;
        stdout_of(llvm_tool("llc").args(flags.split_whitespace()).arg(ir).arg("-o").arg(&object));
        Ok(object)
    }

    fn program(
        &self,
        world: &IrWorld,
        link: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Result<Command> {
        let object = self.object(world, "-O0 -filetype=obj -relocation-model=pic")?;
        stdout_of(link(llvm_tool("clang++").arg(object).arg("-o").arg(self.path("program"))));
        Ok(Command::new(self.path("program")))
    }

    /// What the program prints, and how often each hook is called.
    fn run_counting(&self, world: &IrWorld, libraries: &[String]) -> Result<(String, [u64; 2])> {
        let hooks = source("hooks.c");
        let mut program = self
            .program(world, |clang| clang.args(libraries).args(["-pthread", "-xc"]).arg(hooks))?;
        let Output { status, stdout, stderr } = program.output()?;
        let counts = String::from_utf8(stderr)?;
        assert!(status.success(), "{status}: {counts}");
        let (entries, exits) = counts.trim().split_once(' ').unwrap();
        Ok((String::from_utf8(stdout)?, [entries.parse()?, exits.parse()?]))
    }
}

/// Instruments a program and then optimises it, and runs it at each stage.
fn behaves_as_before(world: &IrWorld, libraries: &[String], telltale: &str) -> Result {
    let workshop = Workshop::new()?;
    let (before, _) = workshop.run_counting(world, libraries)?;
    assert_contains(&before, telltale);
    world.run(cleanup())?;
    for afterwards in ["no-op-module", "default<O2>"] {
        world.run(afterwards)?;
        world.check_module_balance("enter", "leave")?;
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
    let folder = rustc("--print=target-libdir").trim().to_owned();
    let files = std::fs::read_dir(&folder)?.flatten().map(|file| file.path().display().to_string());
    let mut libraries: Vec<String> = files.filter(|path| path.ends_with(".so")).collect();
    libraries.retain(|path| path.contains("/libstd-"));
    libraries.push(format!("-Wl,-rpath,{folder}"));
    behaves_as_before(&world, &libraries, r#"Err(Some("level 2"))"#)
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
    world.check_module_balance("enter", "leave")?;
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
