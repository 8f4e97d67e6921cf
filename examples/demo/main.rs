//! A tour on real C++: its loops, an exit that LLVM's `tsan` pass misses, the fix, and a miscompile.

use std::cell::Cell;
use std::ffi::c_void;
use std::process::{Command, Stdio};

use ir_harness::ErrorKind;
use ir_harness::prelude::*;

const SOURCE: &str = "examples/demo/program.cpp";
const DRIVER: &str = "examples/demo/driver.cpp";
const PIPELINE: &str = "default<O2>";
const ENTRY: &str = "__tsan_func_entry";
const EXIT: &str = "__tsan_func_exit";

fn main() -> Result {
    let flags = ["-O1", "-fno-inline", "-fno-unroll-loops", "-gline-tables-only"];
    let ir = compile(SOURCE, &flags)?;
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
    check_and_execute(&world)?;

    println!("\n4. Each function of {DRIVER}, run before and after `{PIPELINE}`\n");
    find_and_reduce(&compile(DRIVER, &["-O2", "-Xclang", "-disable-llvm-passes"])?.parse()?)
}

fn compile(source: &str, flags: &[&str]) -> Result<String> {
    let clang = ir_harness::llvm_bin_dir().join("clang++");
    let output = Command::new(&clang)
        .current_dir(env!("CARGO_MANIFEST_DIR"))
        .args(flags)
        .args(["-fno-discard-value-names", "-S", "-emit-llvm", "-o", "-", source])
        .stderr(Stdio::inherit())
        .output()
        .map_err(|error| Error::new(format!("cannot run {}: {error}", clang.display())))?;
    if !output.status.success() {
        return Err(Error::new(format!("clang could not compile {source}")));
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

fn find_and_reduce(program: &Program) -> Result {
    let check = |world: &IrWorld, pipeline: &str| {
        PassCheck::new().quick().without_reproducer().check(world, pipeline).map(drop)
    };
    let world = IrWorld::new();
    program.build(&world)?;
    match check(&world, PIPELINE) {
        Err(fault) if fault.kind() == ErrorKind::Fault => println!("{fault}"),
        Err(other) => return Err(other),
        Ok(()) => {
            println!(
                "no fault: LLVM 22.1.8 drops a volatile store here, and this LLVM has mended that"
            );
            return Ok(());
        }
    }

    println!("\n5. The same fault, reduced\n");
    let reduced = program.reduce(|world| check(world, PIPELINE))?;
    let [before, after] = [program, reduced.program()].map(|it| it.text().lines().count());
    let passes = reduced.cut_pipeline(PIPELINE, check);
    println!("from {before} lines to {after}, on which `opt -passes='{passes}'` goes wrong:\n");
    println!("{}", reduced.program().text());
    Ok(())
}
