//! Compiles, links and runs real programs.

use std::path::{Path, PathBuf};
use std::process::{Command, Output};

use ir_harness::prelude::*;
use tempfile::{TempDir, tempdir};

use crate::common::{llvm_tool, stdout_of};

pub fn source(name: &str) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/eh/sources").join(name)
}

pub fn clang_ir(name: &str, flags: &str) -> Result<IrWorld> {
    let mut clang = llvm_tool("clang++");
    clang.args(["-std=c++14", "-S", "-emit-llvm", "-o", "-"]).args(flags.split_whitespace());
    let world = IrWorld::new();
    world.parse(stdout_of(clang.arg(source(name))))?;
    Ok(world)
}

/// A folder in which to make programs.
pub struct Workshop(TempDir);

impl Workshop {
    pub fn new() -> Result<Workshop> {
        Ok(Workshop(tempdir()?))
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn object(&self, world: &IrWorld, flags: &str) -> Result<PathBuf> {
        let (ir, object) = (self.path("module.ll"), self.path("module.o"));
        std::fs::write(&ir, world.to_string())?;
        stdout_of(llvm_tool("llc").args(flags.split_whitespace()).arg(ir).arg("-o").arg(&object));
        Ok(object)
    }

    pub fn compiles(&self, text: &str) -> Result<bool> {
        let ir = self.path("module.ll");
        std::fs::write(&ir, text)?;
        Ok(llvm_tool("llc").arg(ir).output()?.status.success())
    }

    pub fn program(
        &self,
        world: &IrWorld,
        link: impl FnOnce(&mut Command) -> &mut Command,
    ) -> Result<Command> {
        let object = self.object(world, "-O0 -filetype=obj -relocation-model=pic")?;
        stdout_of(link(llvm_tool("clang++").arg(object).arg("-o").arg(self.path("program"))));
        Ok(Command::new(self.path("program")))
    }

    /// What the program prints, and how often each hook is called.
    pub fn run_counting(
        &self,
        world: &IrWorld,
        libraries: &[String],
    ) -> Result<(String, [u64; 2])> {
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

/// What links Rust's standard library.
pub fn rust_runtime() -> Result<Vec<String>> {
    let folder = stdout_of(Command::new("rustc").arg("--print=target-libdir")).trim().to_owned();
    let files = std::fs::read_dir(&folder)?.flatten().map(|file| file.path().display().to_string());
    let mut libraries: Vec<String> = files.filter(|path| path.ends_with(".so")).collect();
    libraries.retain(|path| path.contains("/libstd-"));
    libraries.push(format!("-Wl,-rpath,{folder}"));
    Ok(libraries)
}
