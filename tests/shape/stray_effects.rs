//! Stores and calls that a pass added to a shape.

use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of};

/// A world with a shape that does nothing but run these instructions.
fn world_that_runs(instructions: &str) -> Result<(IrWorld, Shape)> {
    let world = IrWorld::new();
    world.parse(format!(
        "declare void @abort()
         declare i32 @printf(ptr, ...)
         declare void @__cxa_pure_virtual()
         declare fp128 @sqrtf128(fp128)
         define i32 @shape(i32 %x, i32 %y, ptr %memory) {{\n{instructions}\nret i32 %x\n}}"
    ))?;
    Ok((world, "v1 { }".parse()?))
}

#[rstest]
#[case(-1, "store i32 7, ptr %p", "stores to cell -1, outside the 16 cells")]
#[case(16, "store i8 0, ptr %p", "stores to cell 16,")]
#[case(15, "store i64 0, ptr %p, align 4", "stores to cell 16,")]
#[case(40, "store i32 7, ptr %p", "stores to cell 40,")]
#[case(100_000, "store i32 7, ptr %p", "SIGSEGV")]
#[case(16, "%old = load i32, ptr %p\nstore i32 %old, ptr %p", "writes after the 16 cells")]
#[case(-1, "atomicrmw add ptr %p, i32 0 monotonic", "writes before the 16 cells")]
fn a_store_outside_the_memory_fails(
    #[case] cell: i64,
    #[case] store: &str,
    #[case] message: &str,
) -> Result {
    let (world, shape) =
        world_that_runs(&format!("%p = getelementptr i32, ptr %memory, i64 {cell}\n{store}"))?;
    assert_contains(error_of(shape.execute(&world, "shape")), "out of bounds");
    assert_contains(error_of(shape.execute_on_jit(&world, "shape")), message);
    Ok(())
}

#[rstest]
#[case("abort", "call void @abort()")]
#[case("printf", "call i32 (ptr, ...) @printf(ptr %memory, i32 1)")]
#[case("__cxa_pure_virtual", "call void @__cxa_pure_virtual()")]
fn an_added_call_changes_the_trace_unless_it_is_named(
    #[case] callee: &str,
    #[case] call: &str,
) -> Result {
    let ((plain, shape), (changed, _)) = (world_that_runs("")?, world_that_runs(call)?);
    let (before, after) = (shape.execute(&plain, "shape")?, shape.execute(&changed, "shape")?);
    assert_ne!(after, before);
    assert_eq!(after.without([callee]), before);
    Ok(())
}

#[test]
fn a_call_that_cannot_be_recorded_fails() -> Result {
    let (world, shape) = world_that_runs("call fp128 @sqrtf128(fp128 poison)")?;
    assert_contains(error_of(shape.execute_on_jit(&world, "shape")), "now uses `@sqrtf128`");
    Ok(())
}

#[test]
fn poison_that_a_pass_stores_fails() -> Result {
    let (world, shape) = world_that_runs("%sum = add nuw i32 %x, -1\nstore i32 %sum, ptr %memory")?;
    let error = error_of(shape.execute(&world, "shape"));
    assert_contains(&error, "a cell of `%memory` is poison");
    assert_contains(&error, "the unsigned overflow of `%sum = add nuw i32 %x, -1`");
    Ok(())
}

#[test]
#[cfg(target_arch = "x86_64")]
fn what_the_interpreter_has_no_model_of_runs_on_the_jit() -> Result {
    let (world, shape) = world_that_runs(r#"call void asm sideeffect "nop", ""()"#)?;
    assert_eq!(shape.execute(&world, "shape")?.executions()[0].end, Ok(3));
    Ok(())
}
