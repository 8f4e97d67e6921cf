use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of};
use crate::{CXX, balance, function, parsed};

/// A call under a pad that has these clauses, and that calls the exit hook.
fn under_pad(clauses: &str) -> String {
    format!(
        "entry: call void @enter()  invoke void @g() to label %ok unwind label %pad
         ok:    call void @leave()  ret void
         pad:   %e = landingpad {{ptr, i32}} {clauses}  call void @leave()  resume {{ptr, i32}} %e"
    )
}

#[rstest]
#[case::plain("call void @enter()  call void @quiet()  call void @leave()  ret void")]
#[case::call_marked_nounwind(
    "call void @enter()  call void @g() nounwind  call void @leave()  ret void"
)]
#[case::assembly(r#"call void @enter()  call void asm "", ""()  call void @leave()  ret void"#)]
#[case::unreachable("call void @enter()  unreachable")]
#[case::noreturn("call void @enter()  call void @stop()  ret void")]
#[case::musttail("call void @enter()  call void @leave()  musttail call void @f(i1 %c)  ret void")]
#[case::endless_loop("call void @enter()  br label %l  l: br label %l")]
#[case::dead_block(
    "call void @enter()  call void @leave()  ret void  dead: call void @leave()  ret void"
)]
#[case::constant_branch(
    "call void @enter()  br i1 true, label %a, label %b  a: call void @leave()  ret void  b: ret void"
)]
#[case::invoked_hooks(
    "invoke void @enter() to label %a unwind label %pad
     a: invoke void @leave() to label %b unwind label %pad
     b: ret void
     pad: %e = landingpad {ptr, i32} cleanup  resume {ptr, i32} %e"
)]
#[case::invoke_that_cannot_throw(&under_pad("catch ptr @_ZTIi").replace("@g", "@quiet"))]
#[case::cleanup(&under_pad("cleanup catch ptr @_ZTIi"))]
#[case::catch_all(&under_pad("catch ptr @_ZTIi catch ptr null"))]
#[case::empty_filter(&under_pad("filter [0 x ptr] zeroinitializer"))]
fn right_code_passes(#[case] body: &str) -> Result {
    balance(CXX, body)
}

#[rstest]
#[case::missing_exit("call void @enter()  ret void", "it returns here")]
#[case::missing_entry("call void @leave()  ret void", "no entry is open")]
#[case::swapped("call void @leave()  call void @enter()  ret void", "no entry is open")]
#[case::doubled_exit(
    "call void @enter() call void @leave() call void @leave() ret void",
    "more often"
)]
#[case::doubled_exit_before_dead_end(
    "call void @enter()  call void @leave()  call void @leave()  unreachable",
    "more often"
)]
#[case::one_arm(
    "call void @enter()  br i1 %c, label %a, label %b  a: call void @leave()  br label %b  b: ret void",
    "it returns here"
)]
#[case::throwing_call(
    "call void @enter()  call void @g()  call void @leave()  ret void",
    "`@g` throws"
)]
#[case::throwing_noreturn("call void @enter()  call void @g() noreturn  unreachable", "may throw")]
#[case::throwing_assembly(
    r#"call void @enter()  call void asm unwind "", ""()  call void @leave()  ret void"#,
    "a call throws"
)]
#[case::musttail("call void @enter()  musttail call void @f(i1 %c) nounwind  ret void", "returns")]
#[case::resume(&under_pad("cleanup").replace("call void @leave()  resume", "resume"), "goes on to the caller")]
#[case::typed_catch(&under_pad("catch ptr @_ZTIi"), "skips it")]
#[case::filter(&under_pad("filter [1 x ptr] [ptr @_ZTIi]"), "skips it")]
fn wrong_code_fails(#[case] body: &str, #[case] reason: &str) {
    assert_contains(error_of(balance(CXX, body)), reason);
}

#[test]
fn a_failure_shows_the_path_and_why_it_leaves() {
    assert_eq!(
        error_of(balance(CXX, &under_pad("catch ptr @_ZTIi"))),
        "`@f` can be left without a call of `@leave` to answer `@enter`
on this path:
  %entry  calls `@enter`, `@g` throws
  %pad    is skipped
this pad has no `cleanup` flag, so an exception that matches no clause skips it:
  %e = landingpad { ptr, i32 } catch ptr @_ZTIi"
    );
}

#[test]
fn the_personality_of_c_skips_no_pad() -> Result {
    balance("personality ptr @__gcc_personality_v0", &under_pad("catch ptr @_ZTIi"))
}

#[test]
fn nothing_unwinds_out_of_a_nounwind_function() -> Result {
    balance("nounwind", "call void @enter()  call void @g()  call void @leave()  ret void")
}

#[rstest]
#[case::entry("entr", "leave", "no function `@entr`\nit has: enter")]
#[case::exit("enter", "leav", "no function `@leav`\nit has: leave")]
#[case::both("entr", "leav", "calls neither")]
#[case::other_functions("g", "quiet", "calls neither")]
#[case::one_for_both("enter", "@enter", "two different hooks")]
fn wrong_hook_names_fail(#[case] entry: &str, #[case] exit: &str, #[case] reason: &str) {
    let world = parsed(&function("", "call void @enter()  call void @leave()  ret void"));
    assert_contains(error_of(world.check_balance("f", entry, exit)), reason);
    assert!(world.check_module_balance(entry, exit).is_err());
}

#[test]
fn a_module_is_checked_in_each_function_that_calls_a_hook() -> Result {
    let world = parsed(
        "define void @a() { call void @enter()  call void @leave()  ret void }
         define void @plain() { ret void }",
    );
    assert_eq!(world.check_module_balance("enter", "leave")?, 1);
    world.parse("define void @b() { call void @leave()  ret void }")?;
    assert_contains(error_of(world.check_module_balance("enter", "leave")), "in 1 of 2 functions");
    Ok(())
}

#[test]
fn tsan_is_caught_at_a_typed_catch_and_nowhere_else() -> Result {
    let check = |clauses| {
        let body = under_pad(clauses).replace("@enter", "@g").replace("@leave", "@quiet");
        let world = parsed(&function(&format!("sanitize_thread {CXX}"), &body));
        world.run("function(tsan)")?;
        world.check_balance("f", "__tsan_func_entry", "__tsan_func_exit")
    };
    assert_contains(error_of(check("catch ptr @_ZTIi")), "skips it");
    check("cleanup catch ptr @_ZTIi")
}
