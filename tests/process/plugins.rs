use std::path::PathBuf;
use std::sync::LazyLock;

use ir_harness::prelude::*;

use crate::victims::F;

#[path = "../../examples/plugin_pass/build_plugin.rs"]
mod build_plugin;

pub static FAULTY: LazyLock<PathBuf> =
    LazyLock::new(|| build_plugin::build("tests/pass/faulty_plugin.cpp"));

/// It has a class of the same name.
fn twin() -> PathBuf {
    build_plugin::build("tests/process/twin_plugin.cpp")
}

fn name_after(world: &IrWorld, pass: &str) -> Result<String> {
    world.run(pass)?;
    Ok(world.functions()[0].name())
}

#[ir_test]
#[rstest]
fn statics_start_afresh(world: &IrWorld, #[values(1, 2, 3)] _turn: u8) -> Result {
    world.parse(F)?;
    world.load_plugin(&*FAULTY)?;
    assert_eq!(name_after(world, "faulty-count")?, "run1_level0");
    Ok(())
}

#[ir_test(llvm_options = ["-inline-threshold", "5", "-faulty-level=3"])]
fn a_plugin_has_options(world: &IrWorld) -> Result {
    world.parse(F)?;
    world.load_plugin(&*FAULTY)?;
    assert_eq!(name_after(world, "faulty-count")?, "run1_level3");
    Ok(())
}

#[ir_test(cases = 2, llvm_options = ["-faulty-level=4"])]
fn in_a_property_too(world: &IrWorld, #[strategy = 0..9u8] _n: u8) -> Result {
    world.parse(F)?;
    world.load_plugin(&*FAULTY)?;
    assert!(name_after(world, "faulty-count")?.ends_with("level4"));
    Ok(())
}

#[ir_test(llvm_options = ["-faulty-level=5"])]
fn and_in_those_cases_of_fuzz_that_load_it() -> Result {
    let plugin = &*FAULTY;
    Fuzz::new(0..2u8).cases(16).run(|world, loads| -> Result {
        if loads == 1 {
            world.parse(F)?;
            world.load_plugin(plugin)?;
            assert!(name_after(world, "faulty-count")?.ends_with("level5"));
        }
        Ok(())
    })
}

#[ir_test]
fn each_runs_its_own_code(world: &IrWorld) -> Result {
    world.parse(F)?;
    world.load_plugin(&*FAULTY)?;
    world.load_plugin(twin())?;
    assert_eq!(name_after(world, "twin")?, "twin");
    assert_eq!(name_after(world, "faulty-count")?, "run1_level0");
    Ok(())
}
