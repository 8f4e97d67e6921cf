//! Generated programs, mutants of a corpus, and reduction.

#[path = "../common/mod.rs"]
mod common;

mod causes;
mod corpus;
mod failures;
mod finding;
mod generator;
mod mutants;
mod reduction;
mod search;

use ir_harness::prelude::*;

/// Its text parses and verifies.
#[track_caller]
fn assert_valid(program: &Program) {
    program.build(&IrWorld::new()).unwrap_or_else(|error| panic!("{error}\n{program}"));
}

fn instruction_count(program: &Program) -> usize {
    let world = IrWorld::new();
    program.build(&world).unwrap();
    world.functions().iter().map(|function| function.instructions().len()).sum()
}

/// What clang makes of one of the C++ programs with exceptions that other suites use.
fn compiled(source: &str, flags: &[&str]) -> Program {
    let mut clang = common::llvm_tool("clang++");
    clang
        .args(["-std=c++14", "-S", "-emit-llvm", "-o", "-", &format!("tests/eh/sources/{source}")])
        .args(flags);
    common::stdout_of(&mut clang).parse().unwrap()
}
