//! Running a user's own functions on the JIT.

#[path = "../common/mod.rs"]
mod common;
#[macro_use]
mod both;
mod conventions;
mod natives;
mod other_inkwell;
mod output;
mod references;
mod stubs;
mod values;
mod variables;

use std::cell::RefCell;

use common::{assert_contains, error_of, llvm_tool, panic_of, stdout_of};
use ir_harness::prelude::*;

const CATCHES_INT: &str = "
    @_ZTIi = external constant ptr
    declare i32 @risky(i32)
    declare i32 @__gxx_personality_v0(...)
    declare ptr @__cxa_begin_catch(ptr)
    declare void @__cxa_end_catch()
    define i32 @f(i32 %x) personality ptr @__gxx_personality_v0 {
      %y = invoke i32 @risky(i32 %x) to label %ok unwind label %pad
    ok:
      ret i32 %y
    pad:
      %pair = landingpad {ptr, i32} catch ptr @_ZTIi
      %exception = extractvalue {ptr, i32} %pair, 0
      %object = call ptr @__cxa_begin_catch(ptr %exception)
      %caught = load i32, ptr %object
      call void @__cxa_end_catch()
      ret i32 %caught
    }";

#[ir_test]
fn every_scalar_crosses_in_both_directions(world: &IrWorld) -> Result {
    world.parse(
        "declare fastcc signext i8 @mix(i1 zeroext, i8 signext, i16, i32, i64, float, double, ptr)
         define internal fastcc i32 @f(i1 %a, i8 signext %b, i16 %c, i32 %d, i64 %e, float %f, double %g, ptr %p) {
           %r = call fastcc signext i8 @mix(i1 zeroext %a, i8 signext %b, i16 %c, i32 %d, i64 %e, float %f, double %g, ptr %p)
           %wide = sext i8 %r to i32
           store i32 %wide, ptr %p
           ret i32 %wide
         }
         define double @half(float %x) {
           %wide = fpext float %x to double
           %half = fmul double %wide, 0.5
           ret double %half
         }",
    )?;
    let (seen, mut cell) = (RefCell::new(None), [0_i32]);
    let mix = |a: bool, b: i8, c: u16, d: i32, e: i64, f: f32, g: f64, p: *mut i32| {
        seen.replace(Some((a, b, c, d, e, f, g, p)));
        -7_i8
    };
    let jit = world.jit().define("mix", mix).compile()?;
    assert_eq!(
        jit.call::<i32>("f", (true, -2_i8, 60_000_u16, -4, i64::MIN, 1.5_f32, -0.25, &mut cell))?,
        -7
    );
    assert_eq!(seen.take(), Some((true, -2, 60_000, -4, i64::MIN, 1.5, -0.25, cell.as_mut_ptr())));
    assert_eq!(cell, [-7]);
    assert_eq!(jit.call::<f64>("half", (3.0_f32,))?, 1.5);
    Ok(())
}

#[ir_test]
fn a_closure_throws_through_the_real_unwinder(world: &IrWorld) -> Result {
    world.parse(CATCHES_INT)?;
    let risky = |x: i32| match x {
        0 => Ok(1),
        1 => Err(Exception::I32(40)),
        _ => Err(Exception::F64(2.5)),
    };
    let jit = world.jit().define("risky", risky).compile()?;
    assert_eq!(jit.try_call("f", (0,))?, Ok(1));
    assert_eq!(jit.try_call("f", (1,))?, Ok(40));
    assert_eq!(jit.try_call::<i32>("f", (2,))?, Err(Exception::F64(2.5)));
    assert_contains(error_of(jit.call::<i32>("f", (2,))), "`@f` threw f64 2.5");
    Ok(())
}

#[ir_test]
fn a_pad_gets_its_phi_when_the_normal_path_has_the_same(world: &IrWorld) -> Result {
    world.parse(include_str!("equal_phis.ll"))?;
    let jit = world.jit().define("risky", || Err::<(), _>(Exception::I32(1))).compile()?;
    assert_eq!(jit.call::<i32>("f", (true, 11, 22))?, 11);
    assert_eq!(jit.call::<i32>("f", (false, 11, 22))?, 22);
    Ok(())
}

#[ir_test]
fn no_catch_all_swallows_a_panic(world: &IrWorld) -> Result {
    world.parse(CATCHES_INT.replace("catch ptr @_ZTIi", "catch ptr null"))?;
    let jit =
        world.jit().define("risky", |_: i32| -> i32 { panic!("from the closure") }).compile()?;
    assert_eq!(panic_of(|| jit.call::<i32>("f", (0,))), "from the closure");
    Ok(())
}

#[ir_test]
fn resuming_a_caught_exception_is_an_endless_loop(world: &IrWorld) -> Result {
    world.parse(
        CATCHES_INT.replace("%exception = ", "resume {ptr, i32} %pair\ndead:\n%exception = "),
    )?;
    let jit =
        world.jit().step_limit(10).define("risky", |x: i32| Err::<i32, _>(x.into())).compile()?;
    assert_contains(error_of(jit.call::<i32>("f", (0,))), "did not end within 10 loop iterations");
    Ok(())
}

/// Each has a weak reference to the personality function, which they must not share.
#[ir_test]
fn unloading_one_module_leaves_another_whole(world: &IrWorld) -> Result {
    world.parse(CATCHES_INT)?;
    let [first, second] =
        [(); 2].map(|()| world.jit().define("risky", |x: i32| Err::<i32, _>(x.into())).compile());
    drop(first);
    assert_eq!(second?.call::<i32>("f", (5,))?, 5);
    Ok(())
}

#[ir_test]
fn signatures_and_names_are_checked(world: &IrWorld) -> Result {
    world.parse(CATCHES_INT)?;
    assert_contains(
        error_of(world.jit().compile()),
        "the module uses `@risky`, which nothing defines",
    );
    assert_contains(error_of(world.jit().define("risk", || ()).compile()), "it has: risky");
    assert_eq!(
        error_of(world.jit().define("risky", |x: i64| x).compile()),
        "`@risky` has the type `i32 (i32)`, but its closure has the type `i64 (i64)`"
    );
    let jit = world.jit().define("risky", |x: i32| x).compile()?;
    assert_eq!(
        error_of(jit.call::<()>("f", (1.0,))),
        "`@f` has the type `i32 (i32)`, but is called as `void (double)`"
    );
    assert_eq!(error_of(jit.call::<()>("g", ())), "the module defines no function `@g`\nit has: f");
    Ok(())
}

#[ir_test]
#[rstest]
#[case::endless_loop(
    "br label %spin\nspin: br label %spin",
    "did not end within 1000 loop iterations"
)]
#[case::endless_tail_call("musttail call void @f(i32 %x)\nret void", "did not end within 1000")]
#[case::endless_recursion(
    "call void @f(i32 %x)\nfence seq_cst\nret void",
    "did not end within 1000"
)]
#[case::unreachable("br label %bad\nbad: unreachable", "reached `unreachable` in `%bad` of `@f`")]
#[case::null("store volatile i32 1, ptr null\nret void", "crashed with SIGSEGV")]
#[case::endless_longjmp(
    "%b = alloca [64 x i64]\ncall i32 @_setjmp(ptr %b) returns_twice\ncall void @longjmp(ptr %b, i32 1)\nunreachable",
    "did not end within 1000"
)]
#[case::endless_longjmp_that_may_return(
    "%b = alloca [64 x i64]\ncall i32 @_setjmp(ptr %b) returns_twice\ncall void @longjmp(ptr %b, i32 1)\nfence seq_cst\nret void",
    "did not end within 1000"
)]
#[case::thread("call i32 @pthread_create()\nret void", "tried to start a thread")]
#[case::abort("call void @abort()\nret void", "SIGABRT")]
#[case::exit("call void @exit(i32 3)\nret void", "tried to end the process with status 3")]
fn code_that_does_not_return_is_an_error(
    world: &IrWorld,
    #[case] body: &str,
    #[case] message: &str,
) -> Result {
    world.parse(format!(
        "declare i32 @_setjmp(ptr)\ndeclare void @longjmp(ptr, i32)\ndeclare i32 @pthread_create()\n\
         declare void @abort()\ndeclare void @exit(i32)\ndefine void @f(i32 %x) {{\n{body}\n}}\ndefine i8 @g() {{ ret i8 7 }}"
    ))?;
    let jit = world.jit().step_limit(1000).compile()?;
    assert_contains(error_of(jit.call::<()>("f", (0,))), message);
    assert_eq!(jit.call::<i8>("g", ())?, 7);
    Ok(())
}

#[ir_test]
fn recursion_counts_against_the_step_limit(world: &IrWorld) -> Result {
    ir!(world, fn fib(n: i32) -> i32 {
        if n < 2 { return n; }
        @fib(n - 1) + @fib(n - 2)
    });
    let jit = world.jit().step_limit(1000).compile()?;
    assert_eq!(jit.call::<i32>("fib", (10,))?, 55);
    assert_contains(error_of(jit.call::<i32>("fib", (90,))), "1000 loop iterations and calls");
    Ok(())
}

#[ir_test]
fn code_is_a_copy_and_copies_live_together(world: &IrWorld) -> Result {
    world.parse("@n = global i32 0\ndefine i32 @f() {\n  %old = atomicrmw add ptr @n, i32 1 monotonic\n  ret i32 %old\n}")?;
    let (text, first) = (world.to_string(), world.jit().compile()?);
    assert_eq!(world.to_string(), text);
    world.set_operand(
        world.function("f")?.value("old")?,
        1,
        world.context().i32_type().const_int(10, false),
    )?;
    let second = world.jit().compile()?;
    let results = [&first, &second, &first, &second].map(|jit| jit.call::<i32>("f", ()).unwrap());
    assert_eq!(results, [0, 0, 1, 10]);
    Ok(())
}

#[ir_test]
fn another_target_is_refused(world: &IrWorld) -> Result {
    world.set_triple("x86_64-pc-windows-msvc")?;
    assert_contains(error_of(world.jit().compile()), "cannot run on this machine");
    Ok(())
}

#[ir_test]
#[rstest]
fn cpp_from_clang_runs(world: &IrWorld, #[values("-O0", "-O2")] level: &str) -> Result {
    let folder = tempfile::tempdir()?;
    let source = folder.path().join("a.cpp");
    std::fs::write(
        &source,
        r#"#include <stdexcept>
           extern "C" int seed();
           struct Global { int value = seed(); ~Global() { seed(); } } global;
           thread_local int calls;
           extern "C" int f(int x) {
             if (x < 0) throw std::runtime_error("negative");
             try { throw std::out_of_range("abc"); } catch (std::logic_error &e) { return global.value + ++calls + e.what()[x]; }
           }"#,
    )?;
    world.parse(stdout_of(
        llvm_tool("clang++").args([level, "-g", "-S", "-emit-llvm", "-o", "-"]).arg(source),
    ))?;
    let jit = world.jit().define("seed", || 1000).compile()?;
    assert_eq!(jit.call::<i32>("f", (1,))?, 1000 + 1 + i32::from(b'b'));
    assert_eq!(
        jit.try_call::<i32>("f", (-1,))?,
        Err(Exception::Other("St13runtime_error".to_owned()))
    );
    Ok(())
}
