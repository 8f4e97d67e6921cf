//! The data layout that code runs under, and how calls pass their arguments.

use std::cell::Cell;

use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of};

#[ir_test]
#[rstest]
#[case::default("", 4)]
#[case::packed("e-i64:8-i32:8", 4)]
#[case::natural("e-i64:64", 8)]
#[case::wide("e-m:o-i64:128-S32", 16)]
fn code_runs_under_the_layout_that_passes_saw(
    world: &IrWorld,
    #[case] layout: &str,
    #[case] offset: i64,
) -> Result {
    world.parse(format!(
        "target datalayout = \"{layout}\"
         @g = global {{ i32, i64 }} {{ i32 1, i64 42 }}
         define i64 @field() {{
           %p = getelementptr {{ i32, i64 }}, ptr @g, i32 0, i32 1
           %v = load i64, ptr %p
           ret i64 %v
         }}
         define ptr @offset(ptr %base) {{
           %p = getelementptr {{ i32, i64 }}, ptr %base, i32 0, i32 1
           ret ptr %p
         }}"
    ))?;
    for pipeline in ["verify", "instcombine"] {
        world.run(pipeline)?;
        let jit = world.jit().compile()?;
        assert_eq!(jit.call::<i64>("field", ())?, 42);
        assert_eq!(jit.call::<*const u8>("offset", (std::ptr::null::<u8>(),))? as i64, offset);
    }
    Ok(())
}

#[ir_test]
#[rstest]
fn a_layout_that_the_machine_lacks_is_refused(
    world: &IrWorld,
    #[values("E", "p:32:32", "p:64:64:64:32", "p1:16:16", "A5", "P1", "Fi64")] part: &str,
) -> Result {
    world.set_data_layout(part)?;
    assert_contains(error_of(world.jit().compile()), &format!("because its `{part}`"));
    Ok(())
}

#[ir_test]
#[rstest]
#[case("swiftcc", "swiftself")]
#[case("swiftcc", "swiftasync")]
#[cfg(not(feature = "llvm18-1"))]
#[case("swiftcc", "swifterror")]
#[case("ccc", "nest")]
#[case("ccc", "inreg")]
#[case("ccc", "sret(%pair)")]
#[case("ccc", "byval(%pair)")]
#[case("ccc", "byval(%pair) align 16")]
#[case("ccc", "byref(%pair)")]
fn a_special_parameter_shifts_no_other(
    world: &IrWorld,
    #[case] convention: &str,
    #[case] attribute: &str,
) -> Result {
    world.parse(format!(
        "%pair = type {{ i64, i32, i64 }}
         declare {convention} void @report(ptr {attribute}, i64)
         define {convention} void @f(ptr {attribute} %s, i64 %x) {{
           call {convention} void @report(ptr {attribute} %s, i64 %x)
           ret void
         }}"
    ))?;
    let seen = Cell::new((0, 0));
    // SAFETY: the pointer leads to the array below, or to a copy of its start.
    let report = |s: *const i64, x: i64| seen.set((unsafe { *s }, x));
    world.jit().define("report", report).compile()?.call::<()>("f", (&mut [7_u128; 2], 42_i64))?;
    assert_eq!(seen.get(), (7, 42));
    Ok(())
}

#[ir_test]
fn a_copied_argument_keeps_its_size_and_alignment(world: &IrWorld) -> Result {
    world.parse(
        "define i32 @f(ptr byval({ i32, i64, i32 }) %a, ptr byval(i8) %b, ptr byval(i32) align 16 %c) {
           %first = load i32, ptr %c
           store i32 0, ptr %c
           ret i32 %first
         }",
    )?;
    assert_eq!(world.jit().compile()?.call::<i32>("f", (&[0_u128; 2], &0_i64, &9_u128))?, 9);
    Ok(())
}

/// LLVM 18 cannot compile an `invoke` with a `swifterror` argument at `-O0`.
#[cfg(not(feature = "llvm18-1"))]
#[ir_test]
fn a_swift_error_comes_back(world: &IrWorld) -> Result {
    world.parse(
        "define swiftcc void @f(ptr swifterror %error) {
           store ptr inttoptr (i64 5 to ptr), ptr %error
           ret void
         }",
    )?;
    let mut error = 0_usize;
    world.jit().compile()?.call::<()>("f", (&mut error,))?;
    assert_eq!(error, 5);
    Ok(())
}

#[ir_test]
fn a_call_has_the_attributes_of_the_declaration(world: &IrWorld) -> Result {
    world.parse(
        "declare i64 @second(ptr nest, i64)
         define i64 @f() {
           %r = call i64 @second(ptr null, i64 42)
           ret i64 %r
         }",
    )?;
    let jit = world.jit().define("second", |_: *const u8, x: i64| x).compile()?;
    assert_eq!(jit.call::<i64>("f", ())?, 42);
    Ok(())
}

#[ir_test]
fn an_argument_on_the_callers_stack_is_refused(world: &IrWorld) -> Result {
    world.parse("define void @f(ptr inalloca(i32) %p) { ret void }")?;
    let refusal = error_of(world.jit().compile().and_then(|jit| jit.call::<()>("f", (&mut 0,))));
    assert_contains(refusal, "inalloca");
    Ok(())
}

#[cfg(target_arch = "x86_64")]
#[ir_test]
fn soft_floats_cross_in_integer_registers(world: &IrWorld) -> Result {
    world.parse(
        "define double @f(double %x, double %y) \"use-soft-float\"=\"true\" { ret double %y }",
    )?;
    assert_eq!(world.jit().compile()?.call::<f64>("f", (1.5, 2.5))?, 2.5);
    Ok(())
}

#[cfg(target_arch = "x86_64")]
#[ir_test]
fn a_naked_function_is_not_touched(world: &IrWorld) -> Result {
    world.parse(
        "define i64 @id(i64) naked noinline {
           call void asm sideeffect \"movq %rdi, %rax; ret\", \"\"()
           unreachable
         }
         define i64 @f() {
           %r = call i64 @id(i64 7)
           ret i64 %r
         }",
    )?;
    let jit = world.jit().compile()?;
    assert_eq!((jit.call::<i64>("id", (42_i64,))?, jit.call::<i64>("f", ())?), (42, 7));
    Ok(())
}

#[ir_test]
#[rstest]
#[case::missing("i32 @g(i32 %x, i32 %y) { ret i32 %y }", Some("its type is `i32 (i32, i32)`"))]
#[case::wider("i32 @g(i64 %x) { %y = trunc i64 %x to i32 ret i32 %y }", Some("as `i32 (i32)`"))]
#[case::float("i32 @g(float %x) { %y = fptosi float %x to i32 ret i32 %y }", Some("`@g` as"))]
#[case::no_result("void @g(i32 %x) { ret void }", Some("its type is `void (i32)`"))]
#[case::convention("fastcc i32 @g(i32 %x) { ret i32 %x }", Some("calling convention"))]
#[case::unread("i32 @g(i32 %x, i32 %y) { ret i32 %x }", None)]
#[case::spare("i64 @g() { ret i64 1 }", None)]
fn a_call_that_does_not_fit_the_linked_callee_fails_when_it_is_reached(
    world: &IrWorld,
    #[case] definition: &str,
    #[case] problem: Option<&str>,
) -> Result {
    ir!(world, fn g(_: i32) -> i32; fn f(calls: i1) -> i32 { if calls { @g(1) } else { 0 } });
    world.link(format!("define {definition}"))?;
    let jit = world.jit().compile()?;
    assert_eq!(jit.call::<i32>("f", (false,))?, 0);
    match problem {
        Some(problem) => assert_contains(error_of(jit.call::<i32>("f", (true,))), problem),
        None => assert_eq!(jit.call::<i32>("f", (true,))?, 1),
    }
    Ok(())
}

#[ir_test]
fn a_call_that_does_not_fit_a_closure_fails(world: &IrWorld) -> Result {
    world
        .parse("declare i32 @g(i32) define i32 @f() { %r = call i32 @g(double 1.0) ret i32 %r }")?;
    let jit = world.jit().define("g", |x: i32| x).compile()?;
    assert_contains(error_of(jit.call::<i32>("f", ())), "as `i32 (double)`");
    Ok(())
}
