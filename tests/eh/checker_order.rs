//! One entry, first, and one exit, last; or with nesting, pairs like brackets.

use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of};
use crate::{function, nested, parsed};

/// `(` and `)` as words of their own are calls of the hooks.
fn world_with(body: &str) -> IrWorld {
    let words = body.split_whitespace().map(|word| match word {
        "(" => "call void @enter()",
        ")" => "call void @leave()",
        _ => word,
    });
    parsed(&format!(
        "@shared = global i32 0
         declare void @llvm.trap()
         declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
         declare void @llvm.lifetime.end.p0(i64, ptr)
         declare i32 @llvm.ctpop.i32(i32)
         {}",
        function("", &words.collect::<Vec<_>>().join(" "))
    ))
}

#[rstest]
#[case::doubled("( ( ) ) ret void", "`@enter` twice")]
#[case::one_pair_after_another("( ) ( ) ret void", "`@enter` twice")]
#[case::pair_in_a_loop("br label %l l: ( ) br i1 %c, label %l, label %b b: ret void", "twice")]
#[case::dead_end_at_two_depths(
    "( br i1 %c, label %die, label %a a: ( br label %die die: call void @stop() unreachable",
    "twice"
)]
#[case::path_without_hooks(
    "br i1 %c, label %a, label %b a: ( ) ret void b: ret void",
    "without a call of `@enter` or `@leave`"
)]
#[case::call_before("call void @quiet() ( ) ret void", "work before")]
#[case::call_after("( ) call void @g() ret void", "work after")]
#[case::optional_tail_call("( ) tail call void @f(i1 %c) ret void", "work after")]
#[case::store_before("store i32 1, ptr @shared ( ) ret void", "work before")]
#[case::load_after("( ) load i32, ptr @shared ret void", "work after")]
#[case::atomic_after("( ) atomicrmw add ptr @shared, i32 1 seq_cst ret void", "work after")]
#[case::assembly_after(r#"( ) call void asm sideeffect "", ""() ret void"#, "work after")]
#[case::intrinsic_after(
    "( ) call void @llvm.memset.p0.i64(ptr @shared, i8 0, i64 4, i1 false) ret void",
    "work after"
)]
#[case::trap_before(
    "br i1 %c, label %a, label %b a: ( ) ret void b: call void @llvm.trap() unreachable",
    "work before"
)]
fn passes_only_as_nested(#[case] body: &str, #[case] reason: &str) -> Result {
    let world = world_with(body);
    assert_contains(error_of(world.check_balance("f", "enter", "leave")), reason);
    assert_contains(error_of(world.check_module_balance("enter", "leave")), reason);
    nested().check(&world, "f")
}

#[rstest]
#[case::dead_block("ret void dead: ( ret void", "never calls `@enter`")]
#[case::dead_pair("br label %l l: br label %l dead: ( ) ret void", "never calls `@enter`")]
#[case::doubled_entry("( ( ) ret void", "it returns here")]
#[case::entry_in_loop("br label %l l: ( br i1 %c, label %l, label %b b: ) ret void", "returns")]
#[case::entry_in_endless_loop("br label %l l: ( br label %l", "out of step")]
fn fails_even_as_nested(#[case] body: &str, #[case] reason: &str) {
    let world = world_with(body);
    assert!(world.check_balance("f", "enter", "leave").is_err());
    assert_contains(error_of(nested().check(&world, "f")), reason);
}

#[rstest]
#[case::own_memory("%a = alloca i32 store i32 1, ptr %a ( ) load i32, ptr %a ret void")]
#[case::end_of_life("%a = alloca i32 ( ) call void @llvm.lifetime.end.p0(i64 4, ptr %a) ret void")]
#[case::constant("( ) load ptr, ptr @_ZTIi ret void")]
#[case::arithmetic("%x = zext i1 %c to i32 ( ) call i32 @llvm.ctpop.i32(i32 %x) ret void")]
#[case::entry_on_each_arm(
    "br i1 %c, label %a, label %b a: ( br label %e b: ( br label %e e: ) ret void"
)]
fn what_no_hook_can_see_may_lie_outside(#[case] body: &str) -> Result {
    world_with(body).check_balance("f", "enter", "leave")
}

#[rstest]
#[case("byval(i32)", true)]
#[case("noalias", false)]
fn a_copied_argument_is_own_memory(#[case] attribute: &str, #[case] passes: bool) {
    let world = parsed(&format!(
        "define void @f(ptr {attribute} %p) {{
           store i32 1, ptr %p  call void @enter()  call void @leave()  ret void }}"
    ));
    assert_eq!(world.check_balance("f", "enter", "leave").is_ok(), passes);
}
