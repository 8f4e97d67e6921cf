use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of};
use crate::handles::world;

#[rstest]
fn replace_then_erase(world: IrWorld) -> Result {
    let f = world.function("f")?;
    let (zero, product) = (f.value("zero")?, f.value("0")?);
    assert_contains(error_of(world.erase(zero)), "`%0 = mul i32 %zero, 3` still uses `%zero`");
    world.replace_uses(zero, f.value("x")?)?;
    world.erase(zero)?;
    world.set_operand(product, 1, world.context().i32_type().const_int(5, false))?;
    assert_eq!(product.to_string(), "%0 = mul i32 %x, 5");
    world.verify()
}

#[rstest]
fn ill_typed_edits_are_refused(world: IrWorld) -> Result {
    world.parse("define ptr @g(i32 %y, ptr %p) {\n  %q = getelementptr {i8, i8}, ptr %p, i32 0, i32 1\n  ret ptr %q\n}")?;
    let (f, g, before) = (world.function("f")?, world.function("g")?, world.to_string());
    let (zero, y) = (f.value("zero")?, g.value("y")?);
    assert_contains(
        error_of(world.replace_uses(zero, f.value("c")?)),
        "of type `i32` with `%c` of type `i1`",
    );
    assert_contains(error_of(world.replace_uses(zero, y)), "which is in `@g`");
    assert_contains(
        error_of(world.replace_uses(zero.operands()[1], zero)),
        "only a global can be replaced",
    );
    assert_contains(error_of(world.set_operand(zero, 2, zero)), "has 2 operands");
    assert_contains(error_of(world.set_operand(g.value("q")?, 2, y)), "must stay a constant");
    assert_contains(error_of(world.erase(y)), "only an instruction, a block or a function");
    assert_contains(error_of(world.erase(f.block("then")?)), "still uses `%then`");
    assert_contains(error_of(world.erase(world.function("use")?)), "still uses `@use`");
    assert_eq!(world.to_string(), before);
    Ok(())
}

#[test]
fn a_block_or_function_that_only_uses_itself_can_go() -> Result {
    let world = IrWorld::new();
    world.parse("define void @f() {\n  call void @f()\n  ret void\nspin:\n  %i = add i8 %i, 1\n  br label %spin\n}")?;
    let f = world.function("f")?;
    let i = f.value("i")?;
    world.erase(f.block("spin")?)?;
    assert!(!i.is_alive());
    world.erase(f)?;
    assert!(world.functions().is_empty());
    Ok(())
}
