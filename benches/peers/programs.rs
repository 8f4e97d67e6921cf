use std::num::NonZero;
use std::os::unix::fs::PermissionsExt;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;
use std::{env, fs};

use ir_harness::prelude::*;

use super::{compiler, scratch, side_by_side, source, time};
use crate::common::{llvm_tool, stdout_of};

const INSTCOMBINE: &str = "instcombine<no-verify-fixpoint>";

fn checked(world: &IrWorld, program: Program, pipeline: &str) -> Result {
    program.build(world)?;
    world.check_pass(pipeline).map(drop)
}

/// The peer is given each mutant for nothing, and runs it on no input.
pub fn compare_mutants() -> Result {
    const CASES: u32 = 4000;
    let [folder, before, after] = ["corpus", "before.ll", "after.bc"].map(scratch);
    fs::create_dir_all(&folder)?;
    for seed in 0..100 {
        let program = programs().without_target().size(1..=2).sample(seed);
        fs::write(folder.join(format!("{seed}.ll")), program.text())?;
    }
    let (mutants, mut seeds) = (corpus(&folder), 0..);
    let fuzz = Fuzz::new(mutants.clone()).cases(CASES.into()).threads(NonZero::<usize>::MIN);
    // `lli` compiles the module, and then fails if a callee is not defined.
    let execute = |file: &Path| {
        llvm_tool("lli").args(["-O0", "-jit-kind=mcjit"]).arg(file).stderr(Stdio::null()).status()
    };
    let mut peer = || {
        let mut total = Duration::ZERO;
        for seed in seeds.by_ref().take(10) {
            fs::write(
                &before,
                format!("{}\ndefine i32 @main() {{ ret i32 0 }}", mutants.sample(seed)?),
            )?;
            total += time(1, || {
                execute(&before)?;
                stdout_of(
                    llvm_tool("opt").args(["-passes", INSTCOMBINE, "-o"]).args([&after, &before]),
                );
                execute(&after)?;
                Ok(())
            })?;
        }
        Ok(total / 10)
    };
    // A fault of LLVM's is a verdict too, and reducing it is no part of this work.
    let check = |world: &IrWorld, program| _ = checked(world, program, INSTCOMBINE);
    let mut ours = || Ok(time(1, || fuzz.run(check))? / CASES);
    side_by_side(
        "one mutant through instcombine, checked",
        5,
        &mut ours,
        "opt and twice lli",
        &mut peer,
    )
}

pub fn compare_reduction() -> Result {
    let [input, plugin, script, our_output, peer_output] =
        ["large.ll", "crashing.so", "crashes.sh", "ours.ll", "peer.ll"].map(scratch);
    let clang = ["-S", "-emit-llvm", "-O1", "-Xclang", "-disable-llvm-passes", "-o"];
    stdout_of(llvm_tool("clang++").args(clang).args([&input, &source("large_module.cpp")]));
    stdout_of(
        compiler(&source("crashing_plugin.cpp"), "-O1")
            .args(["-shared", "-fPIC", "-o"])
            .arg(&plugin),
    );
    let opt = ir_harness::llvm_bin_dir().join("opt");
    let command = format!(
        "'{}' -load-pass-plugin='{}' -passes=crashing -disable-output",
        opt.display(),
        plugin.display()
    );
    fs::write(
        &script,
        format!(
            "#!/bin/sh\nLLVM_DISABLE_SYMBOLIZATION=1 {command} \"$1\" 2>&1 | grep -q 'Stack dump'\n"
        ),
    )?;
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755))?;

    let profile = env::current_exe()?.ancestors().nth(2).expect("it is in `deps`").to_owned();
    let mut ours = Command::new(profile.join("ir-harness"));
    ours.args(["reduce", "--passes=crashing", "--load-pass-plugin"]).args([&plugin, &input]);
    ours.arg("-o").arg(&our_output);
    let mut llvm_reduce = llvm_tool("llvm-reduce");
    llvm_reduce.arg("--test").arg(&script).arg("-o").args([&peer_output, &input]);
    let run = |command: &mut Command| {
        time(1, || {
            stdout_of(command);
            Ok(())
        })
    };
    let work = format!("reducing a crash in {} lines", fs::read_to_string(&input)?.lines().count());
    side_by_side(&work, 1, &mut || run(&mut ours), "llvm-reduce", &mut || run(&mut llvm_reduce))?;
    let lines = |file: &Path| -> Result<usize> {
        let is_code = |line: &&str| !line.is_empty() && !line.starts_with(';');
        Ok(Program::load(file)?.text().lines().filter(is_code).count())
    };
    println!(
        "{:<44} {:>9} {:>9}",
        "lines that are left",
        lines(&our_output)?,
        lines(&peer_output)?
    );
    Ok(())
}

pub fn time_programs() -> Result {
    let mut seeds = 0..;
    let generated = time(2000, || {
        programs().sample(seeds.next().unwrap_or(0));
        Ok(())
    })?;
    println!("{:<44} {generated:>9.1?}", "one generated program");
    let property = Fuzz::new(programs()).threads(NonZero::<usize>::MIN);
    let taken = time(3, || property.run(|world, program| checked(world, program, "dce")))?;
    println!("{:<44} {taken:>9.1?}", "256 programs, check_pass of dce");
    Ok(())
}
