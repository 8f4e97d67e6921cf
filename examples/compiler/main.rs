//! A suite for a compiler that generates IR with inkwell. Run it with `cargo test --example compiler`.
#![cfg(test)]

mod front_end;

use ir_harness::exec::Datum;
use ir_harness::inkwell::context::Context;
use ir_harness::prelude::*;

/// The compiler's `%fraction`.
#[derive(Clone, Copy, Datum, Debug, PartialEq)]
struct Fraction(i64, i64);

/// The compiler has a context of its own, and the world gets a copy of its module.
fn compile(world: &IrWorld, source: &str) -> Result {
    let context = Context::create();
    let module = front_end::compile(&context, source).map_err(|it| Error::new(it.to_string()))?;
    world.adopt(module)
}

fn compile_and_link(world: &IrWorld, source: &str) -> Result {
    compile(world, source)?;
    world.link(include_str!("runtime.ll"))
}

#[ir_test]
#[rstest]
#[case::square("x x *")]
#[case::line("x 3 * . 1 +")]
fn generated_ir(world: &IrWorld, #[case] source: &str) -> Result {
    compile(world, source)?;
    assert_ir_snapshot!(world);
    Ok(())
}

#[ir_test]
fn it_prints_each_step(world: &IrWorld) -> Result {
    compile_and_link(world, "x . 1 6 / . + .")?;
    let jit = world.jit().compile()?;
    assert_eq!(jit.call::<Fraction>("formula", (Fraction(1, 3),))?, Fraction(1, 2));
    assert_eq!(jit.printed(), "1/3\n1/6\n1/2\n");
    Ok(())
}

#[ir_test]
fn a_division_by_zero_is_counted(world: &IrWorld) -> Result {
    compile_and_link(world, "1 x / x /")?;
    let run = world.interpret("formula").call((Fraction(0, 1),))?;
    assert_eq!(run.variable::<i32>("divisions_by_zero")?, 2);
    Ok(())
}

#[ir_test]
fn operands_reach_the_runtime_in_order(world: &IrWorld) -> Result {
    compile(world, "x 5 /")?;
    let divide = |left: Fraction, right: Fraction| Fraction(left.0, right.0);
    let run = world.interpret("formula").define("divide", divide).call((Fraction(7, 1),))?;
    assert_eq!(run.result::<Fraction>()?, Fraction(7, 5));
    Ok(())
}

#[ir_test]
fn the_optimiser_can_inline_the_runtime(world: &IrWorld) -> Result {
    compile_and_link(world, "x 4 *")?;
    world.run("default<O2>")?;
    world.filecheck("CHECK-LABEL: @formula\nCHECK-NOT: call %fraction\nCHECK: ret %fraction")?;
    let run = world.interpret("formula").call((Fraction(1, 6),))?;
    assert_eq!(run.result::<Fraction>()?, Fraction(2, 3));
    Ok(())
}

#[ir_test(cases = 32)]
fn it_computes_what_rust_does(world: &IrWorld, #[strategy = -1000..1000_i64] x: i64) -> Result {
    compile_and_link(world, "x 3 * 1 + -4 /")?;
    let Fraction(top, bottom) = world.interpret("formula").call((Fraction(x, 1),))?.result()?;
    assert_eq!(top * -4, (x * 3 + 1) * bottom);
    assert!(bottom > 0);
    Ok(())
}
