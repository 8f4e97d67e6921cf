use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of};
use crate::{MSVC, balance};

const RIGHT: &str = r#"
    entry:    call void @enter()  invoke void @g() to label %ok unwind label %dtor
    ok:       call void @leave()  ret void
    dtor:     %d = cleanuppad within none []
              call void @g() ["funclet"(token %d)]
              cleanupret from %d unwind label %dispatch
    dispatch: %s = catchswitch within none [label %handler] unwind label %exit
    handler:  %h = catchpad within %s [ptr @_ZTIi, i32 0, ptr null]
              call void @quiet() ["funclet"(token %h)]
              catchret from %h to label %ok
    exit:     %x = cleanuppad within none []
              call void @leave() ["funclet"(token %x)]
              cleanupret from %x unwind to caller"#;

#[test]
fn right_code_passes() -> Result {
    balance(MSVC, RIGHT)
}

#[rstest]
#[case::cleanup("%d unwind label %dispatch", "%d unwind to caller", "no `invoke`")]
#[case::no_handler("unwind label %exit", "unwind to caller", "no handler here")]
#[case::call_in_handler("@quiet()", "@g()", "edge of its `catchswitch`")]
#[case::no_hook(r#"call void @leave() ["funclet"(token %x)]"#, "", "this cleanup unwinds")]
#[case::no_bundle(r#"["funclet"(token %x)]"#, "", "needs a `funclet` bundle")]
#[case::hook_in_handler("@quiet()", "@leave()", "more often")]
fn one_change_makes_it_fail(#[case] old: &str, #[case] new: &str, #[case] reason: &str) {
    assert_contains(error_of(balance(MSVC, &RIGHT.replace(old, new))), reason);
}

#[test]
fn nothing_passes_a_catch_all() -> Result {
    let body = RIGHT.replace("unwind label %exit", "unwind to caller");
    balance(MSVC, &body.replace("ptr @_ZTIi, i32 0", "ptr null, i32 64"))
}

#[test]
fn under_seh_a_call_that_throws_nothing_may_fault() -> Result {
    let body = "call void @enter()  invoke void @quiet() to label %ok unwind label %pad
        ok:  call void @leave()  ret void
        pad: %p = cleanuppad within none []  cleanupret from %p unwind to caller";
    assert!(balance("personality ptr @__C_specific_handler", body).is_err());
    balance(MSVC, body)
}
