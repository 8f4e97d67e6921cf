//! Passes that ask and edit by turns: the two of `examples/textbook_passes` beside LLVM's own.

#![allow(dead_code, reason = "the broken twins are not timed")]

#[path = "../../examples/textbook_passes/licm.rs"]
mod licm;
#[path = "../../examples/textbook_passes/load_elimination.rs"]
mod load_elimination;
#[path = "../../tests/analysis/long_functions.rs"]
mod long_functions;
#[path = "../../examples/textbook_passes/memory.rs"]
mod memory;

use std::time::Duration;

use ir_harness::inkwell::passes::PassBuilderOptions;
use ir_harness::inkwell::targets::{InitializationConfig, Target, TargetMachine};
use ir_harness::prelude::*;

use self::long_functions::{loops_in_a_row, loops_with_work};
use super::{side_by_side, time};

const ROUNDS: usize = 5;

pub fn compare() -> Result {
    type Ours = fn(FunctionHandle) -> Result;
    let passes: [(&str, Ours, &str); 2] = [
        ("LICM", licm::licm, "licm"),
        ("load eliminator", load_elimination::eliminate_loads, "early-cse"),
    ];
    for (name, ours, llvms) in passes {
        for is_one_loop in [false, true] {
            for instructions in [5000, 50_000] {
                let (loops, units) =
                    if is_one_loop { (1, instructions / 10) } else { (instructions / 25, 2) };
                let text = loops_with_work(loops, units);
                side_by_side(
                    &format!("{name}, {instructions} in {loops} loops"),
                    ROUNDS,
                    &mut || time_on(&text, ours),
                    llvms,
                    &mut || time_llvm(&text, llvms),
                )?;
            }
        }
    }
    let text = loops_in_a_row(150);
    side_by_side(
        "a SCEV query and an edit in 150 loops",
        ROUNDS,
        &mut || time_on(&text, |f| ask_of_each_product(f, true)),
        "the queries alone",
        &mut || time_on(&text, |f| ask_of_each_product(f, false)),
    )
}

fn ask_of_each_product(f: FunctionHandle, edits: bool) -> Result {
    let world = f.world();
    for product in f.with_opcode("mul") {
        assert!(world.scev(f).of(product).as_add_rec().is_some());
        if edits {
            world.set_operand(product, 1, world.context().i32_type().const_int(13, false))?;
        }
    }
    Ok(())
}

/// Each side is timed with the analyses that it needs, and without parsing or verification.
fn time_on(text: &str, pass: impl Fn(FunctionHandle) -> Result) -> Result<Duration> {
    let world = IrWorld::new();
    world.parse(text)?;
    world.verify()?;
    let taken = time(1, || pass(world.function("f")?))?;
    world.verify().map(|()| taken)
}

fn time_llvm(text: &str, pipeline: &str) -> Result<Duration> {
    Target::initialize_native(&InitializationConfig::default()).map_err(Error::new)?;
    let triple = TargetMachine::get_default_triple();
    let target = Target::from_triple(&triple).expect("LLVM has this machine's target");
    let machine = target.create_target_machine_from_options(&triple, Default::default());
    let machine = machine.expect("the options are the defaults");
    time_on(text, |f| {
        let run = f.world().module().run_passes(pipeline, &machine, PassBuilderOptions::create());
        run.map_err(|error| Error::new(error.to_string()))
    })
}
