//! What the transform must not disturb.

use ir_harness::prelude::*;

use crate::{CXX, function, instrumented};

#[rstest]
#[case::all_that_a_call_has(
    r#"declare fastcc i32 @h(i32)
       define i32 @f() { %r = call fastcc noundef i32 @h(i32 signext 1) cold ["deopt"(i32 2)], !kept !{}
       ret i32 %r }"#,
    r#"CHECK: %r = invoke fastcc noundef i32 @h(i32 signext 1) #[[A:[0-9]+]] [ "deopt"(i32 2) ]
       CHECK-NEXT: unwind label %eh.exit, !kept
       CHECK: ret i32 %r
       CHECK: attributes #[[A]] = { cold }"#
)]
#[case::but_no_metadata_that_an_invoke_may_not_have(
    r#"define void @f() { call void @g(), !tbaa !0  ret void }
       !0 = !{!1, !1, i64 0}  !1 = !{!"int", !{!"root"}, i64 0}"#,
    "CHECK: invoke void @g()\nCHECK-NOT: !tbaa"
)]
#[case::fast_math_flags(
    "declare float @h()
     define float @f() { %r = call nnan nsz float @h()  call void @g()  ret float %r }",
    "CHECK: [[R:%.*]] = phi nnan nsz float [ %r,\nCHECK: ret float [[R]]"
)]
#[case::static_allocas_and_their_escape(
    "declare void @llvm.localescape(...)
     define void @f(i32 %n) {
       %a = alloca i8  call void @g()  %dynamic = alloca i8, i32 %n  %b = alloca i8
       %cast = bitcast ptr %b to ptr  call void (...) @llvm.localescape(ptr %cast)  ret void }",
    "CHECK: %a = alloca
     CHECK-NEXT: %b = alloca
     CHECK-NEXT: call void @enter()
     CHECK-NEXT: @llvm.localescape(ptr %b)
     CHECK-NEXT: invoke void @g()
     CHECK: %dynamic = alloca"
)]
#[case::convergence_token(
    "declare token @llvm.experimental.convergence.entry()
     define void @f() convergent {
       call void @g()  %t = call token @llvm.experimental.convergence.entry()  ret void }",
    "CHECK: %t = call token\nCHECK-NEXT: invoke void @g()"
)]
#[case::musttail(
    &function("", "musttail call void @f(i1 %c)  ret void"),
    "CHECK: call void @leave()\nCHECK-NEXT: musttail call\nCHECK-NEXT: ret void"
)]
#[case::promised_tail_call(
    "define tailcc void @f() { tail call tailcc void @f()  ret void }",
    "CHECK: call void @leave()\nCHECK-NEXT: tail call tailcc\nCHECK-NEXT: ret void"
)]
#[case::promised_swift_tail_call(
    "define swifttailcc void @f() { tail call swifttailcc void @f()  ret void }",
    "CHECK: call void @leave()\nCHECK-NEXT: tail call swifttailcc\nCHECK-NEXT: ret void"
)]
#[case::deoptimise(
    r#"declare i32 @llvm.experimental.deoptimize.i32(...)
       define i32 @f() { %r = call i32 (...) @llvm.experimental.deoptimize.i32() ["deopt"()]
       ret i32 %r }"#,
    "CHECK: call void @leave()\nCHECK-NEXT: %r = call"
)]
#[case::calls_that_cannot_be_invoked(
    r#"declare void @llvm.experimental.guard(i1, ...)
       define void @f(i1 %c) {
         call void asm "", ""()  call void (i1, ...) @llvm.experimental.guard(i1 %c) ["deopt"()]
         ret void }"#,
    "CHECK: define void @f(i1 %c) {\nCHECK-NOT: invoke"
)]
#[case::but_not_those_that_can(
    r#"declare void @llvm.coro.resume(ptr)
       define void @f(ptr %p) { call void asm unwind "", ""()  call void @llvm.coro.resume(ptr %p)
       ret void }"#,
    "CHECK: invoke void asm unwind\nCHECK: invoke void @llvm.coro.resume"
)]
#[case::callbr_indirectbr_and_phis(
    &function("", r#"
        entry: call void @g()  callbr void asm "", "!i"() to label %jump [label %end]
        jump:  %n = phi i32 [0, %entry], [1, %jump]  call void @g()  call void @g()
               indirectbr ptr blockaddress(@f, %jump), [label %jump, label %end]
        end:   %p = phi i32 [2, %entry], [%n, %jump]  ret void"#),
    "CHECK: jump:\nCHECK-NEXT: %n = phi\nCHECK: indirectbr ptr blockaddress(@f, %jump)"
)]
#[case::personality_and_pad_type(
    &function(CXX, "
        entry: call void @g()  invoke void @g() to label %ok unwind label %pad
        ok:    %p = phi i32 [0, %entry], [%q, %pad]  ret void
        pad:   %q = phi i32 [1, %entry]  landingpad {ptr, i64} catch ptr @_ZTIi
               call void @g()  br label %ok"),
    "CHECK: personality ptr @__gxx_personality_v0\nCHECK: eh.exit:\nCHECK-NEXT: landingpad { ptr, i64 }"
)]
#[case::nounwind_function(
    &function("nounwind", "call void @g()  ret void"),
    "CHECK: call void @g()\nCHECK-NEXT: call void @leave()"
)]
#[case::function_attributes(
    &function("cold mustprogress", "ret void"),
    "CHECK: Function Attrs: cold mustprogress\nCHECK-NEXT: define void @f"
)]
fn is_kept(#[case] text: &str, #[case] expected: &str) -> Result {
    instrumented(text).filecheck(expected)
}

#[test]
fn inserted_calls_have_locations_and_a_result_keeps_its_variable() -> Result {
    let world = instrumented(
        r#"declare i32 @h()
        declare void @llvm.dbg.value(metadata, metadata, metadata)
        define void @f() !dbg !2 {
          call void @llvm.dbg.value(metadata i32 0, metadata !3, metadata !DIExpression()), !dbg !4
          %r = call i32 @h(), !dbg !4
          call void @llvm.dbg.value(metadata i32 %r, metadata !3, metadata !DIExpression()), !dbg !4
          ret void
        }
        !llvm.dbg.cu = !{!0}
        !llvm.module.flags = !{!5}
        !0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
        !1 = !DIFile(filename: "a.c", directory: "/")
        !2 = distinct !DISubprogram(name: "f", file: !1, line: 1, spFlags: DISPFlagDefinition, unit: !0)
        !3 = !DILocalVariable(name: "r", scope: !2)
        !4 = !DILocation(line: 2, scope: !2)
        !5 = !{i32 2, !"Debug Info Version", i32 3}"#,
    );
    world.filecheck(
        "CHECK-DAG: call void @enter() {{.*}} !dbg
         CHECK-DAG: {{dbg.value.*}}i32 0
         CHECK: %r = invoke
         CHECK-NEXT: !dbg
         CHECK: {{dbg.value.*}}i32 %r
         CHECK-COUNT-2: call void @leave() {{.*}} !dbg",
    )
}

#[ir_test]
fn a_try_block_invokes_the_intrinsics_that_throw(world: &IrWorld) -> Result {
    ir!(world, fn f(p: ptr) { try { @llvm.coro.resume(p); @llvm.debugtrap(); } catch (i32) {} });
    world.filecheck("CHECK: invoke void @llvm.coro.resume\nCHECK: call void @llvm.debugtrap")
}
