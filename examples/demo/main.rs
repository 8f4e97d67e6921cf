//! A tour on real C++: its loops, an exit that LLVM's `tsan` pass misses, and the fix.

use std::cell::Cell;
use std::ffi::c_void;
use std::process::{Command, Stdio};

use ir_harness::prelude::*;

const SOURCE: &str = "examples/demo/program.cpp";
const ENTRY: &str = "__tsan_func_entry";
const EXIT: &str = "__tsan_func_exit";

fn main() -> Result {
    let ir = compile()?;
    let fresh_world = || {
        let world = IrWorld::new();
        world.parse(&ir).map(|()| world)
    };

    println!("1. The loops of {SOURCE}, as ScalarEvolution sees them\n");
    let world = fresh_world()?;
    world.functions().into_iter().for_each(|function| show_loops(&world, function));

    println!("\n2. Hooks placed by LLVM's own `tsan` pass, in each function that makes a call\n");
    world.run("function(tsan)")?;
    check_and_execute(&world)?;

    println!("\n3. The same hooks placed by EhCleanup, in each function\n");
    let world = fresh_world()?;
    world.run(EhCleanup::new(ENTRY, EXIT).with_return_address())?;
    world.check_module_balance(ENTRY, EXIT)?;
    check_and_execute(&world)
}

fn compile() -> Result<String> {
    let clang = ir_harness::llvm_bin_dir().join("clang++");
    let output = Command::new(&clang)
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .args(["-O1", "-fno-inline", "-fno-unroll-loops", "-fno-discard-value-names"])
        .args(["-gline-tables-only", "-S", "-emit-llvm", "-o", "-", SOURCE])
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| Error::new(format!("cannot run {}: {error}", clang.display())))?;
    if !output.status.success() {
        return Err(Error::new(format!("clang could not compile {SOURCE}")));
    }
    Ok(String::from_utf8(output.stdout)?)
}

fn show_loops(world: &IrWorld, function: FunctionHandle) {
    let expressions = world.scev(function).all();
    for each in world.loops(function).all() {
        let most = each.max_backedge_taken_count().map(|count| format!("at most {}", count + 1));
        let trips = each.trip_count().map(|count| count.to_string()).or(most);
        let trips = trips.as_deref().unwrap_or("unknown");
        let (header, depth) = (each.header(), each.depth());
        println!("@{}, loop {header:?}: depth {depth}, trip count {trips}", function.name());
        for (value, expression) in &expressions {
            if expression.as_add_rec().is_some_and(|recurrence| recurrence.in_loop() == each) {
                println!("  {value:?} = {expression}");
            }
        }
    }
}

fn check_and_execute(world: &IrWorld) -> Result {
    match world.check_module_balance(ENTRY, EXIT) {
        Ok(count) => {
            println!("the hooks pair up on every path of the {count} functions that call them")
        }
        Err(fault) => println!("{fault}"),
    }
    let (entries, exits) = (Cell::new(0), Cell::new(0));
    let result: f64 = world
        .jit()
        .define(ENTRY, |_: *mut c_void| entries.update(|count| count + 1))
        .define(EXIT, || exits.update(|count| count + 1))
        .compile()?
        .call("run", ())?;
    println!("compiled and run: result {result}, {} entries, {} exits", entries.get(), exits.get());
    Ok(())
}
