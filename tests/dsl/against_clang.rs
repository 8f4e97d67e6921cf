//! Structured code does what the same functions do in C++, compiled by clang.

use std::cell::RefCell;

use ir_harness::prelude::*;

use crate::common::{llvm_tool, stdout_of};

macro_rules! functions {
    ($world:expr, $personality:ident) => {
        ir!($world,
            #[nounwind] fn note(_: i64);

            #[personality(@$personality)]
            fn fail(kind: i64) {
                if kind == 1 { throw(11); }
                if kind == 2 { throw(2.5); }
                if kind == 3 { throw(33i64); }
            }

            fn counted_loops(a: i64, b: i64) -> i64 {
                let mut sum = 0;
                for i in a..b {
                    for j in i + 1..b step 2 { sum += i * j; }
                }
                for i in b..a step -3 { @note(i); }
                sum
            }

            fn jumps(a: i64, b: i64) -> i64 {
                let mut seen = 0;
                'rows: for i in 0..6 {
                    for j in 0..4 {
                        if j == a { continue; }
                        if i + j == b { continue 'rows; }
                        if i * j == a + b { break 'rows; }
                        if i == a { break; }
                        seen = seen * 3 % 1000 + j;
                    }
                    @note(seen);
                }
                return seen;
            }

            fn swaps(mut a: i64, mut b: i64) -> i64 {
                let mut steps = 0;
                while b != 0 {
                    let rest = a % b;
                    a = b;
                    b = rest;
                    steps += 1;
                }
                loop {
                    if steps > 4 { return a * 100 + steps; }
                    steps += 2;
                }
            }

            fn noted(x: i64) -> i1 { @note(x); x > 1 }

            fn conditions(a: i64, b: i64) -> i64 {
                let sign = if a < 0 { -1 } else if a == 0 { 0 } else { 1 };
                if @noted(a) && @noted(b) || !@noted(a + b) { sign << 2 } else { b >> 1 ^ sign }
            }

            fn arrays(a: i64, b: i64) -> i64 {
                let cells = alloca([4 x f64]);
                for i in 0..4 { cells[i] = sitofp(a * i, f64) / 2; }
                for i in 1..4 { cells[i] -= cells[i - 1] * sitofp(b, f64); }
                fptosi(cells[3], i64)
            }

            #[personality(@$personality)]
            fn handlers(a: i64, b: i64) -> i64 {
                let mut state = 0;
                try {
                    try {
                        state = 1;
                        @fail(a);
                        state = 2;
                        @fail(b);
                        state = 3;
                    } catch (x: f64) {
                        state += fptosi(x * 10, i64);
                        @fail(b);
                    }
                } catch (n: i32) { state += sext(n * 100, i64); }
                state
            }

            #[personality(@$personality)]
            fn rethrows(a: i64, b: i64) -> i64 {
                try {
                    try { @fail(a); }
                    catch (i32) { @note(1); rethrow(); }
                    catch (...) {
                        @note(2);
                        @fail(b);
                        if b == 0 { rethrow(); }
                        return 7;
                    }
                } catch (n: i64) { return n; }
                0
            }

            #[personality(@$personality)]
            fn cleanups(a: i64, b: i64) -> i64 {
                let mut total = 0;
                try {
                    for i in 0..4 {
                        try {
                            try {
                                if i == a { continue; }
                                if i == b { break; }
                                if i == a + b { return total + 1000; }
                                @fail(if i == 2 { a } else { 0 });
                            } catch (i32) {
                                if b == 4 { continue; }
                                total += 1;
                            }
                            total += 100;
                        } cleanup {
                            total += 10;
                            try { @fail(i); } catch (...) { @note(-i); }
                        }
                    }
                    return total;
                } cleanup { @note(total); }
            }
        )
    };
}

const NAMES: [&str; 8] =
    ["counted_loops", "jumps", "swaps", "conditions", "arrays", "handlers", "rethrows", "cleanups"];

/// A line for each call, with how it ended and what it noted.
fn behaviour(world: &IrWorld) -> Result<Vec<String>> {
    let notes = RefCell::new(Vec::new());
    let jit = world.jit().define("note", |x: i64| notes.borrow_mut().push(x)).compile()?;
    let mut lines = Vec::new();
    for name in NAMES {
        for (a, b) in (-2..8i64).flat_map(|a| (-2..8i64).map(move |b| (a, b))) {
            let ended = jit.try_call::<i64>(name, (a, b))?;
            lines.push(format!("{name}({a}, {b}) = {ended:?} after {:?}", notes.take()));
        }
    }
    Ok(lines)
}

#[ir_test]
fn the_results_and_side_effects_are_the_same(world: &IrWorld) -> Result {
    let reference = IrWorld::new();
    let flags = ["-std=c++17", "-S", "-emit-llvm", "-o-", "tests/dsl/reference.cpp"];
    reference.parse(stdout_of(llvm_tool("clang++").args(flags)))?;
    let expected = behaviour(&reference)?;
    assert!(expected.iter().any(|line| line.contains("Err")), "some exception escapes");

    functions!(world, __gxx_personality_v0);
    for pipeline in ["verify", "default<O2>"] {
        world.run(pipeline)?;
        for (ours, clangs) in behaviour(world)?.iter().zip(&expected) {
            assert_eq!(ours, clangs, "after `{pipeline}`");
        }
    }
    Ok(())
}

/// Code generation turns a call that lacks its funclet's bundle into `unreachable`.
#[ir_test]
fn funclets_keep_every_call_through_preparation_for_windows(world: &IrWorld) -> Result {
    world.set_triple("x86_64-pc-windows-msvc")?;
    let module = functions!(world, __CxxFrameHandler3);
    let calls = || {
        [module.handlers, module.rethrows, module.cleanups]
            .map(|f| f.calls_to("note").unwrap().len())
    };
    assert_eq!(calls(), [0, 2, 4]);
    assert_eq!(module.cleanups.with_opcode("cleanuppad").len(), 2);
    world.run("function(win-eh-prepare)")?;
    // MSVC's personality catches nothing inside a cleanup that unwinds, so that handler is dropped.
    assert_eq!(calls(), [0, 2, 3]);
    Ok(())
}
