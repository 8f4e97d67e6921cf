//! Tests that fail on purpose. `failures.rs` runs them, and reads what they print.

use ir_harness::prelude::*;

#[ir_test]
#[ignore = "fails on purpose"]
fn wrong_assertion(world: &IrWorld) -> Result {
    world.parse("define i32 @f(i32 %x) {\n  %y = add i32 %x, 0\n  ret i32 %y\n}")?;
    assert_eq!(world.function("f")?.with_opcode("add").len(), 0);
    Ok(())
}

#[ir_test]
#[ignore = "fails on purpose"]
fn bad_text(world: &IrWorld) -> Result {
    world.parse("define i32 @f() {\n  ret i64 1\n}")
}

#[ir_test]
#[ignore = "fails on purpose"]
fn long_module(world: &IrWorld) -> Result {
    let body: String = (0..500).map(|n| format!("  %v{n} = add i32 %x, {n}\n")).collect();
    world.parse(format!("define void @first(i32 %x) {{\n{body}ret void }}\ndefine void @second(i32 %x) {{\n{body}ret void }}"))?;
    Err(Error::new("`%v300` of `@second` is wrong"))
}

#[ir_test(save = false)]
#[ignore = "fails on purpose"]
fn dropped_store(world: &IrWorld, #[strategy = shapes()] shape: Shape) -> Result {
    let f = shape.build(world);
    let before = shape.execute(world, f)?;
    world.run(function_pass(|f| {
        f.with_opcode("store").into_iter().try_for_each(|store| world.erase(store))
    }))?;
    assert_eq!(shape.execute(world, f)?, before);
    Ok(())
}
