//! Closures that read variadic arguments and the caller's memory.

use ir_harness::exec::Caller;
use ir_harness::prelude::*;

use crate::both::{assert_both_fail, assert_both_give};
use crate::common::{assert_contains, error_of};

const LOGS: &str = r#"
    @format = constant [4 x i8] c"ifs\00"
    @empty = constant [1 x i8] zeroinitializer
    @pointer = global ptr @log
    declare ptr @log(ptr, ...)
    declare i32 @__gxx_personality_v0(...)
    define ptr @f() personality ptr @__gxx_personality_v0 {
      call ptr (ptr, ...) @log(ptr @empty)
      %text = invoke ptr (ptr, ...) @log(ptr @format, i32 -1, double 2.5, ptr @format) to label %done unwind label %pad
    done:
      ret ptr %text
    pad:
      landingpad { ptr, i32 } catch ptr null
      ret ptr @empty
    }
    define ptr @indirectly() {
      %log = load ptr, ptr @pointer
      %text = call ptr (ptr, ...) %log(ptr @format, i32 -1, double 2.5, ptr @format)
      ret ptr %text
    }"#;

fn log(caller: &mut Caller, format: String) -> Result<String> {
    assert_eq!(caller.arguments_left()?, format.len());
    let word = |letter| match letter {
        'i' => caller.next_argument::<i32>().map(|it| it.to_string()),
        'f' => caller.next_argument::<f64>().map(|it| it.to_string()),
        _ => caller.next_argument::<String>(),
    };
    Ok(format.chars().map(word).collect::<Result<Vec<_>>>()?.join(" "))
}

#[ir_test]
fn variadic_arguments_cross_with_their_types(world: &IrWorld) -> Result {
    world.parse(LOGS)?;
    assert_both_give(on_both!(world, "f", (), .define("log", log)), "-1 2.5 ifs".to_owned());
    assert_both_give(on_both!(world, "f", (), .define("log", |it: String| it)), "ifs".to_owned());
    let too_many = |caller: &mut Caller, _: String| caller.next_argument::<String>();
    assert_both_fail::<String>(
        on_both!(world, "f", (), .define("log", too_many)),
        "the closure for `@log` failed: argument 2 is read, but the call has only 1",
    );
    let wrong_type = |caller: &mut Caller, format: String| {
        if format.is_empty() { Ok(format) } else { caller.next_argument() }
    };
    assert_both_fail::<String>(
        on_both!(world, "f", (), .define("log", wrong_type)),
        "argument 2 has the type `i32`, but is read as",
    );
    Ok(())
}

#[ir_test]
fn the_jit_refuses_to_guess_the_arguments_of_an_indirect_call(world: &IrWorld) -> Result {
    world.parse(LOGS)?;
    let [native, interpreted] = on_both!(world, "indirectly", (), .define("log", log));
    assert_contains(error_of::<String>(native), "only in a direct call");
    assert_eq!(interpreted?, "-1 2.5 ifs");
    Ok(())
}

#[ir_test]
fn a_closure_reads_and_writes_the_callers_memory(world: &IrWorld) -> Result {
    world.parse(
        "@scale = global i32 10
         declare void @fill(ptr, i64)
         define i32 @f() {
           %cells = alloca [2 x i32]
           store i32 4, ptr %cells
           call void @fill(ptr %cells, i64 2)
           %at = getelementptr i32, ptr %cells, i64 1
           %x = load i32, ptr %at
           %y = load i32, ptr @scale
           %sum = add i32 %x, %y
           ret i32 %sum
         }",
    )?;
    let fill = |caller: &mut Caller, cells: *mut i32, count: usize| {
        let value = caller.read(cells)? * caller.variable::<i32>("scale")?;
        caller.set_variable("scale", &2)?;
        caller.write(cells, &vec![value; count])
    };
    assert_both_give(on_both!(world, "f", (), .define("fill", fill)), 42);
    let reading = |count| {
        let read = move |caller: &mut Caller, cells: *mut i32, _: usize| {
            caller.slice(cells, count).map(drop)
        };
        error_of(world.interpret("f").define("fill", read).call(()))
    };
    assert_contains(reading(2), "byte 4 of the memory that is read is poison or was never written");
    assert_contains(reading(3), "out of bounds");
    assert_contains(reading(usize::MAX), "more than 1 GiB");
    Ok(())
}
