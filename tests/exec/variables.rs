//! Reading and supplying global variables.

use ir_harness::prelude::*;

use crate::both::{assert_both_fail, assert_both_give};
use crate::common::{assert_contains, error_of};
use crate::values::Padded;

const GLOBALS: &str = r#"
    @step = external global { i8, i64 }
    @table = external constant [0 x i32]
    @total = internal global i64 100
    @untouched = private global { i1, ptr } { i1 true, ptr @name }
    @name = constant [3 x i8] c"ab\00"
    define i64 @add() {
      %at = getelementptr { i8, i64 }, ptr @step, i64 0, i32 1
      %step = load i64, ptr %at
      %old = load i64, ptr @total
      %new = add i64 %old, %step
      store i64 %new, ptr @total
      ret i64 %old
    }
    define i32 @third() {
      %x = load i32, ptr getelementptr (i32, ptr @table, i64 2)
      ret i32 %x
    }"#;
const STEP: Padded = Padded { tag: 1, count: 5 };

#[ir_test]
#[rstest]
fn variables_are_supplied_and_read(
    world: &IrWorld,
    #[values("", "e-i64:64")] layout: &str,
) -> Result {
    world.set_data_layout(layout)?;
    world.parse(GLOBALS)?;
    let jit = world
        .jit()
        .define_variable("step", &STEP)
        .define_variable("table", &[1, 2, 3])
        .compile()?;
    jit.call::<i64>("add", ())?;
    let run = world.interpret("add").define_variable("step", &STEP).call(())?;
    assert_both_give([jit.variable("total"), run.variable("total")], 105_i64);
    assert_both_give([jit.variable("@step"), run.variable("@step")], STEP);
    assert_both_give(
        [jit.variable("untouched"), run.variable("untouched")],
        (true, "ab".to_owned()),
    );
    assert_both_fail::<i32>(
        [jit.variable("total"), run.variable("total")],
        "has the type `i64`, but is read as `i32`",
    );
    assert_both_fail::<i64>([jit.variable("totl"), run.variable("totl")], "it has: total");

    jit.memory().set_variable("total", &7_i64)?;
    assert_eq!(jit.call::<i64>("add", ())?, 7);
    assert_eq!(jit.memory().read(jit.memory().address_of::<i64>("total")?)?, 12);
    assert_contains(error_of(jit.memory().set_variable("name", b"cd\0")), "is a constant");
    Ok(())
}

#[ir_test]
fn a_supplied_value_has_the_variables_type(world: &IrWorld) -> Result {
    world.parse(GLOBALS)?;
    macro_rules! with {
        ($function:literal, $name:literal, $value:expr) => {
            on_both!(world, $function, (), .define_variable("step", &STEP).define_variable("table", &[1, 2, 3]).define_variable($name, $value))
        };
    }
    assert_both_give(with!("add", "total", &-1_i64), -1_i64);
    assert_both_give(with!("add", "total", &9_i64.to_ne_bytes()), 9_i64);
    assert_both_give(with!("third", "table", &vec![4, 5, 6]), 6);
    assert_both_fail::<i64>(
        with!("add", "total", &1.0),
        "`i64`, but its value has the type `double`",
    );
    assert_both_fail::<i64>(
        with!("add", "total", &[1_i64; 2]),
        "its value has the type `[2 x i64]`",
    );
    assert_both_fail::<i64>(with!("add", "total", &[0_u8; 9]), "of 8 bytes, but its value has 9");
    assert_both_fail::<i64>(with!("add", "name", b"cd\0"), "is a constant");
    assert_both_fail::<i64>(on_both!(world, "add", ()), "define_variable");
    Ok(())
}

#[ir_test]
fn a_variable_has_the_modules_byte_order(world: &IrWorld) -> Result {
    world.set_data_layout("E-p:32:32")?;
    world.parse(GLOBALS)?;
    let run = world.interpret("add").define_variable("step", &STEP).call(())?;
    assert_eq!(run.variable::<i64>("total")?, 105);
    assert_eq!(run.variable::<(bool, String)>("untouched")?, (true, "ab".to_owned()));
    assert_contains(
        error_of(run.memory().read(run.memory().address_of::<i64>("total")?)),
        "byte order",
    );
    Ok(())
}
