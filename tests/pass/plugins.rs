use std::path::PathBuf;
use std::process::Command;
use std::sync::LazyLock;

use ir_harness::prelude::*;

use crate::build_plugin;
use crate::common::{assert_contains, error_of};
use crate::running::ADDS_ZERO;

static FAULTY: LazyLock<PathBuf> =
    LazyLock::new(|| build_plugin::build("tests/pass/faulty_plugin.cpp"));

fn failure(world: &IrWorld, pipeline: &str) -> Result<String> {
    world.parse(ADDS_ZERO)?;
    world.load_plugin(&*FAULTY)?;
    Ok(error_of(world.run(pipeline)))
}

#[ir_test(verify = false)]
#[rstest]
#[case::fatal(
    "fatal",
    "`FaultyPass`, in the pipeline `dce,faulty-fatal,gvn`, hit a fatal error in LLVM: the pass gives up"
)]
#[case::segfault(
    "segfault",
    "`FaultyPass`, in the pipeline `dce,faulty-segfault,gvn`, crashed with SIGSEGV"
)]
#[case::error("error", "reported an error: the input is unsupported")]
#[case::invalid(
    "invalid",
    "`FaultyPass`, in the pipeline `dce,faulty-invalid,gvn`, made invalid IR"
)]
fn a_fault_fails_one_test(world: &IrWorld, #[case] fault: &str, #[case] message: &str) -> Result {
    assert_contains(failure(world, &format!("dce,faulty-{fault},gvn"))?, message);
    Ok(())
}

#[ir_test]
fn the_reproducer_reproduces(world: &IrWorld) -> Result {
    let message = failure(world, "function(faulty-fatal)")?;
    let command = message.rsplit_once("to reproduce: ").unwrap().1;
    let output =
        Command::new("sh").args(["-c", command]).env("LLVM_DISABLE_SYMBOLIZATION", "1").output()?;
    assert_contains(String::from_utf8(output.stderr)?, "LLVM ERROR: the pass gives up");
    Ok(())
}

#[ir_test]
fn two_plugins_share_a_pipeline(world: &IrWorld) -> Result {
    world.parse("define i32 @f(i32 %x) {\n  %y = mul i32 %x, 8\n  ret i32 %y\n}")?;
    world.load_plugin(&*FAULTY)?;
    world.load_plugin(build_plugin::build("examples/plugin_pass/mul_to_shift.cpp"))?;
    world.run("faulty-none,mul-to-shift")?;
    assert_eq!(world.function("f")?.with_opcode("shl").len(), 1);
    assert_contains(error_of(IrWorld::new().run("mul-to-shift")), "unknown pass name");
    Ok(())
}

#[ir_test]
#[rstest]
fn what_is_no_plugin_is_refused(world: &IrWorld, #[values("missing.so", "Cargo.toml")] path: &str) {
    assert_contains(error_of(world.load_plugin(path)), &format!("cannot load the plugin {path}: "));
}
