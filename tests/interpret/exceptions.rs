//! Landing pads under each personality, and funclets.

use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of};

/// `@f` gives 1 for the selector of `int`, 2 for another positive one, and else the selector.
fn selector(personality: &str, clauses: &str, exception: Exception) -> Result<String> {
    let world = IrWorld::new();
    world.parse(format!(
        "@_ZTIi = external constant ptr
         declare void @risky()
         declare i32 @{personality}(...)
         declare i32 @llvm.eh.typeid.for(ptr)
         define i8 @f() personality ptr @{personality} {{
           invoke void @risky() to label %done unwind label %pad
         pad:
           %pair = landingpad {{ ptr, i32 }} {clauses}
           %selector = extractvalue {{ ptr, i32 }} %pair, 1
           %int = call i32 @llvm.eh.typeid.for(ptr @_ZTIi)
           %is_int = icmp eq i32 %selector, %int
           %is_positive = icmp sgt i32 %selector, 0
           %plain = trunc i32 %selector to i8
           %other = select i1 %is_positive, i8 2, i8 %plain
           %r = select i1 %is_int, i8 1, i8 %other
           ret i8 %r
         done:
           unreachable
         }}"
    ))?;
    let risky = move || Err::<(), _>(exception.clone());
    Ok(world.interpret("f").define("risky", risky).try_call(())?.to_string())
}

#[rstest]
#[case::matches("__gxx_personality_v0", "catch ptr @_ZTIi", Exception::I32(1), "i8 1")]
#[case::is_skipped("__gxx_personality_v0", "catch ptr @_ZTIi", Exception::I8(1), "throws i8 1")]
#[case::cleans_up("__gxx_personality_v0", "cleanup catch ptr @_ZTIi", Exception::I8(1), "i8 0")]
#[case::catches_all(
    "__gxx_personality_v0",
    "catch ptr @_ZTIi catch ptr null",
    Exception::I8(1),
    "i8 2"
)]
#[case::passes_a_filter(
    "__gxx_personality_v0",
    "filter [1 x ptr] [ptr @_ZTIi]",
    Exception::I32(1),
    "throws i32 1"
)]
#[case::breaks_a_filter(
    "__gxx_personality_v0",
    "filter [1 x ptr] [ptr @_ZTIi]",
    Exception::I8(1),
    "i8 -1"
)]
#[case::c_ignores_clauses("__gcc_personality_v0", "catch ptr @_ZTIi", Exception::I8(1), "i8 0")]
#[case::rust_ignores_types("rust_eh_personality", "catch ptr @_ZTIi", Exception::I8(1), "i8 0")]
fn a_landing_pad(
    #[case] personality: &str,
    #[case] clauses: &str,
    #[case] exception: Exception,
    #[case] expected: &str,
) -> Result {
    assert_eq!(selector(personality, clauses, exception)?, expected);
    Ok(())
}

#[rstest]
#[case("", "", "throws i32 1")]
#[case("nounwind", "", "leaves a `nounwind`")]
#[case("", "nounwind", "leaves a `nounwind`")]
fn nounwind(#[case] function: &str, #[case] call: &str, #[case] expected: &str) -> Result {
    let world = IrWorld::new();
    world.parse(format!("declare void @risky()\ndefine void @f() {function} {{ call void @risky() {call}\nret void }}"))?;
    let run = world.interpret("f").define("risky", || Err::<(), _>(Exception::I32(1))).try_call(());
    assert_contains(run.map_or_else(|error| error.to_string(), |run| run.to_string()), expected);
    Ok(())
}

#[test]
fn a_call_in_a_funclet_names_its_pad() -> Result {
    let run = |bundle: &str| {
        let world = IrWorld::new();
        world.parse(format!(
            "declare void @risky()
             declare void @note()
             declare i32 @__CxxFrameHandler3(...)
             define void @f() personality ptr @__CxxFrameHandler3 {{
               invoke void @risky() to label %done unwind label %pad
             pad:
               %token = cleanuppad within none []
               call void @note() {bundle}
               cleanupret from %token unwind to caller
             done:
               ret void
             }}"
        ))?;
        let interpreter =
            world.interpret("f").define("risky", || Err::<(), _>(Exception::F64(0.5)));
        interpreter.define("note", || ()).try_call(()).map(|run| run.exception().cloned())
    };
    assert_eq!(run(r#"["funclet"(token %token)]"#)?, Some(Exception::F64(0.5)));
    assert_contains(error_of(run("")), "lacks the `funclet` bundle");
    Ok(())
}

/// What it notes is what the C++ standard says that it must.
#[rstest]
fn classes_are_thrown_copied_and_destroyed_with_funclets(
    #[values("x86_64-pc-windows-msvc", "i686-pc-windows-msvc")] triple: &str,
    #[values("-O0", "-O2")] level: &str,
) -> Result {
    let source = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/interpret/funclets.cpp");

    let mut clang = crate::common::llvm_tool("clang++");
    clang.args(["-S", "-emit-llvm", "-o-", &format!("--target={triple}"), level, source]);
    let (world, mut notes) = (IrWorld::new(), Vec::new());
    world.parse(crate::common::stdout_of(&mut clang))?;
    world.interpret("f").define("note", |number: i32| notes.push(number)).call(())?;
    assert_eq!(notes, [1, 20, 107, 8, 208, 7, 207, 3, 4]);
    Ok(())
}

#[ir_test]
fn an_exception_of_another_language_is_caught_only_by_a_catch_all(world: &IrWorld) -> Result {
    world.parse(
        "@_ZTIi = external constant ptr
         @header = global [4 x i64] zeroinitializer
         declare i32 @_Unwind_RaiseException(ptr)
         declare i32 @__gxx_personality_v0(...)
         define void @panics() personality ptr @__gxx_personality_v0 {
           invoke i32 @_Unwind_RaiseException(ptr @header) to label %never unwind label %pad
         pad:
           landingpad { ptr, i32 } catch ptr @_ZTIi
           br label %never
         never:
           unreachable
         }
         define ptr @f() personality ptr @__gxx_personality_v0 {
           invoke void @panics() to label %done unwind label %pad
         pad:
           %pair = landingpad { ptr, i32 } catch ptr null
           %header = extractvalue { ptr, i32 } %pair, 0
           ret ptr %header
         done:
           ret ptr null
         }",
    )?;
    assert_eq!(world.interpret("f").call(())?.to_string(), "ptr @header");
    assert_contains(error_of(world.interpret("panics").call(())), "threw a `foreign exception`");
    Ok(())
}
