//! Attributes that the hooks make untrue.

use ir_harness::prelude::*;

use crate::{cleanup, instrumented};

const HOOKS: &str = "
    define void @enter() {
      %old = load i32, ptr @entries  %new = add i32 %old, 1  store i32 %new, ptr @entries
      ret void }
    define void @leave() { ret void }";

const PURE: &str = "noinline nounwind willreturn memory(none)";

#[rstest]
#[case::direct("call void @pure()")]
#[case::call_site("call void @pure() memory(none)")]
#[case::alias("call void @alias() memory(none)")]
#[case::indirect(
    "%to = load volatile ptr, ptr @table  call void %to() nounwind willreturn memory(none)"
)]
#[case::through_functions_left_alone("call void @outer() memory(none)")]
#[case::through_another_module("call void @elsewhere()")]
fn the_optimiser_still_sees_the_hooks_count(
    #[case] call: &str,
    #[values(true, false)] hooks_are_defined: bool,
) -> Result {
    let exempt = format!("{PURE} disable_sanitizer_instrumentation");
    let world = IrWorld::new();
    world.parse(format!(
        "@entries = global i32 0
         @table = global ptr @pure
         @alias = alias void (), ptr @pure
         declare void @elsewhere() {PURE}
         define void @pure() {PURE} {{ ret void }}
         define void @outer() {exempt} {{ call void @inner() memory(none)  ret void }}
         define void @inner() {exempt} {{ call void @pure()  ret void }}
         define i32 @f() nounwind {{
           store i32 0, ptr @entries  {call}  %n = load i32, ptr @entries  ret i32 %n }}
         {}",
        if hooks_are_defined { HOOKS } else { "" }
    ))?;
    world.run(cleanup())?;
    world.run("default<O2>")?;
    // As after linking with the module that has the rest.
    let text = world.to_string();
    let kept = text.lines().filter(|line| !line.starts_with("declare void"));
    let rest = if hooks_are_defined { "" } else { HOOKS };
    let elsewhere = "define void @elsewhere() { call void @pure()  ret void }";
    let world = IrWorld::new();
    world.parse(kept.chain([rest, elsewhere]).collect::<Vec<_>>().join("\n"))?;
    assert_eq!(world.jit().compile()?.call::<i32>("f", ())?, 1);
    Ok(())
}

#[test]
fn each_limit_on_effects_goes() {
    let limits = "memory(argmem: read) speculatable nosync nofree norecurse nocallback willreturn";
    let text = instrumented(&format!(
        "define void @f() cold {limits} {{ ret void }}
         define void @caller() nounwind {{ call void @f() {limits}, !tbaa !0  ret void }}
         !0 = !{{!1, !1, i64 0}}  !1 = !{{!\"int\", !{{!\"root\"}}, i64 0}}"
    ));
    let text = text.to_string();
    let ours = text.lines().filter(|line| line.starts_with("attributes") && line.contains("cold"));
    assert_eq!(ours.map(|line| line.split_once('=').unwrap().1).collect::<Vec<_>>(), [" { cold }"]);
    assert!(text.contains("  call void @f()\n"), "{text}");
}

#[test]
fn a_call_leaves_its_alias_scopes() -> Result {
    let world = instrumented(
        "@count = external global i32
         declare void @opaque() nounwind
         define i32 @f() nounwind {
           store i32 0, ptr @count, !noalias !0
           call void @opaque(), !alias.scope !0
           %a = load i32, ptr @count, !noalias !0
           store i32 0, ptr @count, !alias.scope !0
           call void @opaque(), !noalias !0
           %b = load i32, ptr @count, !alias.scope !0
           %sum = add i32 %a, %b
           ret i32 %sum }
         !0 = !{!1}  !1 = distinct !{!1, !2}  !2 = distinct !{!2}",
    );
    world.run("gvn")?;
    world.filecheck("CHECK: %sum = add i32 %a, %b")
}

#[test]
fn what_reaches_no_hook_keeps_its_attributes() -> Result {
    instrumented(
        "declare i32 @abs(i32) memory(none)
         define i32 @leaf() memory(none) disable_sanitizer_instrumentation {
           %r = call i32 @abs(i32 1) memory(none)  ret i32 %r }
         define void @f() nounwind { call i32 @leaf() memory(none)  ret void }",
    )
    .filecheck(
        "CHECK: @abs(i32) #[[PURE:[0-9]+]]
         CHECK: Function Attrs: {{.*}}memory(none)
         CHECK: call i32 @abs(i32 1) #[[PURE]]
         CHECK: call i32 @leaf() #[[PURE]]
         CHECK: attributes #[[PURE]] = { memory(none) }",
    )
}
