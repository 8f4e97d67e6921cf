//! Tests that go wrong on purpose, with default options but for shorter limits.

use std::hint::black_box;
use std::process::{Command, exit};
use std::time::Duration;
use std::{env, fs, thread};

use ir_harness::prelude::*;

use crate::plugins::FAULTY;

pub const F: &str = "define void @f() {\n  ret void\n}";
const SHORT: Duration = Duration::from_millis(300);

pub fn in_a_pass(world: &IrWorld, fault: impl Fn()) -> Result {
    world.parse(F)?;
    world.run(function_pass(|_| fault())).map(drop)
}

fn executed(world: &IrWorld, declarations: &str, body: &str) -> Result {
    world.parse(format!("{declarations}\ndefine i32 @f() {{\n{body}\n  ret i32 0\n}}"))?;
    world.jit().compile()?.call::<i32>("f", ()).map(drop)
}

fn in_a_plugin(world: &IrWorld, fault: &str) -> Result {
    world.parse(F)?;
    world.load_plugin(&*FAULTY)?;
    world.run(format!("dce,faulty-{fault}")).map(drop)
}

pub fn for_ever() {
    loop {
        thread::sleep(Duration::from_secs(1));
    }
}

fn hang() -> Result {
    for_ever();
    Ok(())
}

pub fn recurse(work: &dyn Fn(usize) -> usize, depth: usize) -> usize {
    if black_box(true) { work(depth) + black_box(recurse(work, depth + 1)) } else { 0 }
}

macro_rules! victims {
    ($($(#[$attribute:meta])* $name:ident($($option:tt)*): |$world:pat_param| $body:expr;)*) => {$(
        #[ir_test($($option)*)]
        #[ignore = "is run by another test"]
        $(#[$attribute])*
        fn $name($world: &IrWorld) -> Result {
            $body
        }
    )*};
}

const MEMSET: &str = "declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)";

victims! {
    bystander_1(): |world| in_a_pass(world, || println!("QUIET"));
    bystander_2(): |world| in_a_pass(world, || thread::sleep(Duration::from_millis(50)));

    exit_zero(): |world| in_a_pass(world, || { println!("CLUE"); exit(0) });
    exit_in_a_plugin(): |world| in_a_plugin(world, "exit");
    exit_with_no_handlers(): |world| in_a_plugin(world, "_exit");
    exit_in_a_library(): |world| executed(world, "declare void @errx(i32, ptr, ...)",
        "call void (i32, ptr, ...) @errx(i32 0, ptr null)");
    exit_in_the_body(): |_| exit(0);
    abort_in_the_body(): |_| std::process::abort();
    killed(): |world| in_a_plugin(world, "kill");
    buffered_output(): |world| in_a_plugin(world, "print");
    overflow_while_allocating(): |world| in_a_pass(world, || {
        _ = recurse(&|n| black_box(vec![n; 600]).leak().len(), 0)
    });
    overflow_while_printing(): |world| in_a_pass(world, || {
        _ = recurse(&|n| (println!("visit {n}"), n).1, 0)
    });
    overflow_in_a_plugin(): |world| in_a_plugin(world, "recurse");
    wrecked_heap(): |world| in_a_plugin(world, "heap");
    wrecked_stack(): |world| executed(world, MEMSET, "%a = alloca [16 x i32]
        call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 2048, i1 true)");
    huge_local(): |world| executed(world, MEMSET, "%a = alloca [30000000 x i8]
        call void @llvm.memset.p0.i64(ptr %a, i8 0, i64 30000000, i1 true)");
    memory(memory_limit = 64 << 20): |world| in_a_pass(world, || {
        let mut kept = Vec::new();
        while black_box(true) {
            kept.push(vec![1u8; 1 << 20]);
        }
    });
    flood(): |world| in_a_pass(world, || {
        let line = "CLUE ".repeat(10_000);
        while black_box(true) {
            eprintln!("{line}");
        }
    });
    hang_by_default(): |world| in_a_plugin(world, "hang");
    hang_with_output(time_limit = SHORT): |world| in_a_pass(world, || (eprintln!("CLUE"), for_ever()).0);
    hang_in_executed_code(time_limit = 10 * SHORT): |world| executed(world, "declare i32 @pause()",
        "call i32 @pause()");
    hang_in_the_body(time_limit = SHORT): |_| hang();
    stale_analysis(llvm_options = ["-verify-analysis-invalidation"]): |world| in_a_plugin(world, "stale");

    #[should_panic] no_panic_but_a_plain_hang(time_limit = SHORT): |_| hang();
    #[should_panic(expected = "stopped")] no_panic_but_a_named_hang(time_limit = SHORT): |_| hang();
    #[should_panic] no_panic_but_a_bad_option(llvm_options = ["-no-such-option"]): |_| panic!();
    #[should_panic] no_panic_but_memory(memory_limit = 64 << 20): |_| loop {
        black_box(vec![1u8; 1 << 20]).leak();
    };
    #[should_panic] no_panic_but_a_hang_in_fuzz(time_limit = SHORT): |_| {
        Fuzz::new(0..9u8).run(|_, _| for_ever())
    };
    unknown_option_in_fuzz(llvm_options = ["-faulty-levl=3"]): |_| {
        Fuzz::new(0..9u8).cases(2).run(|world, _| in_a_plugin(world, "count"))
    };

    prints(): |world| {
        println!("TO OUTPUT");
        eprintln!("TO ERRORS");
        in_a_pass(world, || ())?;
        Err(Error::new(format!("in process {}", std::process::id())))
    };
    starts_a_program(): |world| {
        let program = Command::new("sleep").arg("600").spawn()?;
        fs::write(env::var("IDS")?, format!("{} {}\n", std::process::id(), program.id()))?;
        in_a_pass(world, for_ever)
    };
}

#[ir_test(time_limit = SHORT)]
#[should_panic]
#[ignore = "is run by another test"]
fn no_panic_but_a_hanging_case(#[strategy = 0..9u8] _n: u8) {
    for_ever();
}

#[ir_test]
#[should_panic]
#[ignore = "is run by another test"]
fn no_panic_but_no_case(#[strategy = 0..9u8] n: u8) {
    proptest::prop_assume!(n > 9);
}

#[ir_test]
#[rstest]
#[timeout(SHORT)]
#[should_panic]
#[ignore = "is run by another test"]
fn no_panic_but_a_time_out_of_rstest() {
    for_ever();
}

#[ir_test(llvm_options = ["-faulty-level=3"])]
#[should_panic]
#[ignore = "is run by another test"]
fn fails_before_its_plugin(world: &IrWorld, #[strategy = 0..9u8] n: u8) -> Result {
    assert!(n < 5, "CLUE");
    in_a_plugin(world, "count")
}

#[ir_test(cases = 1)]
#[ignore = "is run by another test"]
fn renamed(#[strategy = shapes()] _renamed: Shape, #[strategy = 0..4u8] _n: u8) {}

/// With no worker.
#[test]
#[ignore = "is run by another test"]
fn unsupervised() -> Result {
    match &*env::var("FAULT")? {
        "printing" => in_a_pass(&IrWorld::new(), || _ = recurse(&|n| (println!("{n}"), n).1, 0)),
        fault => in_a_plugin(&IrWorld::new(), fault),
    }
}

/// For `just leaks`, which must notice it.
#[ir_test]
#[ignore = "leaks on purpose"]
fn deliberate_leak() {
    thread::spawn(|| std::mem::forget(IrWorld::new())).join().unwrap();
}
