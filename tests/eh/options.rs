//! Hooks, personalities, and the functions that are left alone or refused.

use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of};
use crate::{CXX, cleanup, function, instrumented, parsed};

const THROWS: &str = "define void @throws() { call void @g()  ret void }";

#[rstest]
#[case("x86_64-unknown-linux-gnu", "__gcc_personality_v0", "landingpad")]
#[case("x86_64-pc-windows-msvc", "__CxxFrameHandler3", "cleanuppad")]
#[case("x86_64-w64-windows-gnu", "__gcc_personality_seh0", "landingpad")]
#[case("i686-w64-windows-gnu", "__gcc_personality_v0", "landingpad")]
#[case("armv7-apple-ios", "__gcc_personality_sj0", "landingpad")]
#[case("x86_64-unknown-uefi", "__CxxFrameHandler3", "cleanuppad")]
#[case("x86_64-pc-windows-msvc-elf", "__gcc_personality_v0", "landingpad")]
#[case("wasm32-unknown-emscripten", "__gxx_personality_v0", "landingpad")]
#[case("wasm32-unknown-unknown", "__gxx_wasm_personality_v0", "cleanuppad")]
fn the_personality_suits_the_target(
    #[case] triple: &str,
    #[case] personality: &str,
    #[case] pad: &str,
) -> Result {
    instrumented(&format!("target triple = \"{triple}\"\n{THROWS}"))
        .filecheck(format!("CHECK: personality ptr @{personality}\nCHECK: = {pad}"))
}

#[test]
fn the_personality_is_the_one_in_use_unless_it_is_set() -> Result {
    let text = format!("{THROWS}\n{}", function(CXX, "ret void"));
    instrumented(&text).filecheck("CHECK: @throws() personality ptr @__gxx_personality_v0")?;
    let world = parsed(&text);
    world.run(cleanup().with_personality("mine"))?;
    world.filecheck("CHECK: @throws() personality ptr @mine\nCHECK: @f({{.*}}@__gxx_personality_v0")
}

#[rstest]
#[case::the_model_in_use("__gcc_personality_sj0", "__gcc_personality_sj0")]
#[case::not_an_unknown_one("mine", "__gcc_personality_v0")]
#[case::nor_one_with_funclets("__gxx_wasm_personality_v0", "__gcc_personality_v0")]
fn the_default_personality_follows(#[case] in_use: &str, #[case] chosen: &str) -> Result {
    let user = function(&format!("personality ptr @{in_use}"), "ret void");
    let target = r#"target triple = "x86_64-linux-gnu""#;
    instrumented(&format!("{target}\n{THROWS}\n{user}\ndeclare i32 @{in_use}(...)"))
        .filecheck(format!("CHECK: @throws() personality ptr @{chosen}"))
}

#[test]
fn both_reports_name_each_function_that_jumps() -> Result {
    let world = parsed(
        "declare i32 @_setjmp(ptr) returns_twice
         declare i32 @own_setjmp(ptr) returns_twice
         declare void @__longjmp_chk(ptr, i32)
         declare void @llvm.eh.sjlj.longjmp(ptr)
         declare void @\"\\01_siglongjmp\"(ptr, i32)
         declare void @llvm.eh.return.i64(i64, ptr)
         define void @labelled(ptr %p) { call void @\"\\01_siglongjmp\"(ptr %p, i32 1)  unreachable }
         define void @unwinder(ptr %p) { call void @llvm.eh.return.i64(i64 0, ptr %p)  unreachable }
         define void @mark(ptr %p) { call i32 @_setjmp(ptr %p)  call i32 @_setjmp(ptr %p)  ret void }
         define ptr @plain() { ret ptr @_setjmp }
         define void @own(ptr %p) { call i32 @own_setjmp(ptr %p)  ret void }
         define void @jump(ptr %p) { call void @__longjmp_chk(ptr %p, i32 1)  unreachable }
         define void @builtin(ptr %p) { call void @llvm.eh.sjlj.longjmp(ptr %p)  unreachable }",
    );
    let report = world.run(cleanup())?.output;
    let names: Vec<&str> = report.jumps.iter().map(|jump| &*jump.function).collect();
    assert_eq!(names, ["labelled", "unwinder", "mark", "own", "jump", "builtin"]);
    let proof = Balance::new("enter", "leave").check_module(&world)?;
    assert_eq!(proof.jumps, report.jumps);
    for text in [report.to_string(), proof.to_string()] {
        assert_contains(text, "`@jump` calls `@__longjmp_chk`");
    }
    Ok(())
}

#[test]
fn the_entry_hook_can_take_the_return_address() -> Result {
    let world = parsed(&format!("{THROWS}\ndeclare preserve_mostcc void @out()"));
    world.run(EhCleanup::new("in", "out").with_return_address())?;
    world.filecheck(
        "CHECK: [[ADDRESS:%.*]] = call ptr @llvm.returnaddress{{.*}}(i32 0)
         CHECK-NEXT: call void @in(ptr [[ADDRESS]])
         CHECK: call preserve_mostcc void @out()",
    )
}

#[test]
fn what_is_left_alone_is_listed() -> Result {
    let world = parsed(
        "define void @in() { call void @helper()  ret void }
         define void @helper() { call void @deeper()  ret void }
         define void @deeper() { ret void }
         define void @bare() naked { unreachable }
         define void @coroutine() presplitcoroutine { ret void }
         define void @raw() disable_sanitizer_instrumentation { ret void }
         @chosen = ifunc void (), ptr @choose
         define ptr @choose() { ret ptr @plain }
         define void @done() { call void @in()  call void @out()  ret void }
         define void @plain() { ret void }
         declare void @out()",
    );
    let report = world.run(EhCleanup::new("in", "out"))?.output;
    assert_eq!(report.instrumented, 1);
    let expected = [
        ("in", LeftAlone::Hook),
        ("helper", LeftAlone::CalledByHook),
        ("deeper", LeftAlone::CalledByHook),
        ("bare", LeftAlone::Naked),
        ("coroutine", LeftAlone::UnsplitCoroutine),
        ("raw", LeftAlone::DeclinesSanitizers),
        ("choose", LeftAlone::Resolver),
        ("done", LeftAlone::AlreadyInstrumented),
    ];
    assert_eq!(report.left_alone, expected.map(|(name, reason)| (name.to_owned(), reason)));
    assert_eq!(world.check_module_balance("in", "out")?, 2);
    Ok(())
}

#[test]
#[cfg(not(feature = "llvm18-1"))]
fn type_info_may_be_in_another_address_space() -> Result {
    let pad = with_pad("{ptr, i32} catch ptr addrspace(1) @far");
    instrumented(&format!("@far = external addrspace(1) constant ptr\n{pad}"))
        .filecheck("CHECK: @llvm.eh.typeid.for.p1(ptr addrspace(1) @far)")
}

fn with_pad(pad: &str) -> String {
    let body = "call void @g()  invoke void @g() to label %ok unwind label %pad  ok: ret void";
    function(CXX, &format!("{body}  pad: %e = landingpad {pad}  ret void"))
}

#[rstest]
#[case::no_selector(&with_pad("i8 catch ptr @_ZTIi"), cleanup(), "`@f`: exceptions can skip")]
#[case::token_pad(&with_pad("token cleanup"), cleanup(), "`@f`: a call may throw")]
#[case::stray_exit(&function("", "call void @leave()  ret void"), cleanup(), "`@f`: it calls the exit")]
#[case::one_hook("", EhCleanup::new("hook", "@hook"), "both `@hook`")]
#[case::variable("", EhCleanup::new("new", "_ZTIi"), "exit hook `@_ZTIi` is not a function")]
#[case::intrinsic("", EhCleanup::new("llvm.trap", "new"), "cannot name the entry hook")]
#[case::no_name("", EhCleanup::new("new", ""), "cannot name the exit hook")]
#[case::wrong_type("", cleanup().with_return_address(), "would be called as `void (ptr)`")]
#[case::hook_as_personality("", cleanup().with_personality("enter"), "cannot be both")]
fn a_refusal_gives_the_reason_and_changes_nothing(
    #[case] text: &str,
    #[case] pass: EhCleanup,
    #[case] reason: &str,
) {
    let world = parsed(&format!("{THROWS}\n{text}"));
    let before = world.to_string();
    assert_contains(error_of(world.run(pass)), reason);
    assert_eq!(world.to_string(), before);
}
