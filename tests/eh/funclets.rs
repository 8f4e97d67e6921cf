use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of};
use crate::{MSVC, function, instrumented, parsed};

#[track_caller]
fn check(body: &str, expected: &str) -> Result {
    instrumented(&function(MSVC, body)).filecheck(expected)
}

#[test]
fn every_edge_to_the_caller_goes_through_one_pad() -> Result {
    check(
        r#"entry:   invoke void @g() to label %ok unwind label %dispatch
           ok:      ret void
           dispatch: %s = catchswitch within none [label %handler] unwind to caller, !kept !{}
           handler: %h = catchpad within %s [ptr @_ZTIi, i32 0, ptr null]
                    call void @g() ["funclet"(token %h)]
                    invoke void @g() ["funclet"(token %h)] to label %done unwind label %dtor
           done:    catchret from %h to label %ok
           dtor:    %d = cleanuppad within %h []  cleanupret from %d unwind to caller"#,
        r#"CHECK: %s = catchswitch within none [label %handler] unwind label %eh.exit, !kept
           CHECK: invoke void @g() [ "funclet"(token %h) ]
           CHECK-NEXT: unwind label %eh.exit
           CHECK: cleanupret from %d unwind label %eh.exit
           CHECK: [[PAD:%.*]] = cleanuppad within none []
           CHECK-NEXT: call void @leave() {{.*}} [ "funclet"(token [[PAD]]) ]
           CHECK-NEXT: cleanupret from [[PAD]] unwind to caller"#,
    )
}

#[test]
fn a_funclet_that_unwinds_to_a_pad_gets_no_second_destination() -> Result {
    check(
        r#"entry: invoke void @g() to label %ok unwind label %outer
           ok:    ret void
           outer: %o = cleanuppad within none []
                  call void @g() ["funclet"(token %o)]
                  invoke void @g() ["funclet"(token %o)] to label %dead unwind label %dispatch
           dead:  unreachable
           dispatch: %s = catchswitch within %o [label %handler] unwind to caller
           handler: %h = catchpad within %s [ptr @_ZTIi, i32 0, ptr null]
                  call void @g() ["funclet"(token %h)]
                  catchret from %h to label %more
           more:  invoke void @g() ["funclet"(token %o)] to label %dead unwind label %inner
           inner: %i = cleanuppad within %o []  cleanupret from %i unwind label %last
           last:  %l = cleanuppad within none []  cleanupret from %l unwind to caller"#,
        r#"CHECK: call void @g() [ "funclet"(token %o) ]
           CHECK: catchswitch within %o [label %handler] unwind to caller
           CHECK: call void @g() [ "funclet"(token %h) ]
           CHECK: cleanupret from %l unwind label %eh.exit"#,
    )
}

#[test]
fn a_call_in_a_handler_unwinds_as_its_catchswitch_does() -> Result {
    check(
        r#"entry:   invoke void @g() to label %ok unwind label %dispatch
           ok:      ret void
           dispatch: %s = catchswitch within none [label %handler] unwind label %dtor
           handler: %h = catchpad within %s [ptr @_ZTIi, i32 0, ptr null]
                    call void @g() ["funclet"(token %h)]
                    call void @g() ["funclet"(token %h)]
                    catchret from %h to label %ok
           dtor:    %p = phi i32 [7, %dispatch]
                    %d = cleanuppad within none []  cleanupret from %d unwind to caller"#,
        "CHECK: handler:
         CHECK-COUNT-2: unwind label %dtor
         CHECK: %p = phi i32 [ 7, %dispatch ], [ 7, {{.*}} ], [ 7, {{.*}} ]",
    )
}

/// clang marks each C function so.
#[test]
fn seh_unwinds_through_a_nounwind_function() -> Result {
    let attributes = "nounwind personality ptr @__C_specific_handler";
    let finally = "invoke void @g() to label %ok unwind label %finally
         finally: %c0 = cleanuppad within none []  cleanupret from %c0 unwind to caller";
    let only_on_return = format!("call void @enter()  {finally}  ok: call void @leave()  ret void");
    assert!(crate::balance(attributes, &only_on_return).is_err());
    instrumented(&function(attributes, &format!("{finally}  ok: ret void")))
        .filecheck("CHECK: cleanupret from %c0 unwind label %eh.exit")
}

#[rstest]
#[case::seh("personality ptr @__C_specific_handler", "")]
#[case::cxx_with_asynchronous_exceptions(
    MSVC,
    r#"!llvm.module.flags = !{!0}  !0 = !{i32 2, !"eh-asynch", i32 1}"#
)]
fn a_nounwind_callee_may_fault(
    #[case] personality: &str,
    #[case] flags: &str,
    #[values("@quiet()", "@g() nounwind")] callee: &str,
) -> Result {
    let text =
        |body: &str| format!("{}\n{flags}", function(&format!("nounwind {personality}"), body));
    let by_hand =
        text(&format!("call void @enter()  call void {callee}  call void @leave()  ret void"));
    let fault = error_of(parsed(&by_hand).check_balance("f", "enter", "leave"));
    assert_contains(fault, "in spite of `nounwind`");

    let world = instrumented(&text(&format!("call void {callee}  ret void")));
    world.run("function(simplifycfg,instcombine)")?;
    world.filecheck("CHECK: invoke void @{{quiet|g}}()\nCHECK: cleanuppad")
}
