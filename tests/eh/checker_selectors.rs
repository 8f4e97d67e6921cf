//! Code whose only exit without a hook lies behind a test of the selector.

use ir_harness::prelude::*;

use crate::{CXX, balance};

/// `test` starts with the exception `%e` and the ids `%int` and `%double`, and ends in a branch.
fn check(clauses: &str, test: &str) -> Result {
    let body = format!(
        "entry:
           %slot = alloca i32
           call void @enter()
           %int = call i32 @llvm.eh.typeid.for(ptr @_ZTIi)
           %double = call i32 @llvm.eh.typeid.for(ptr @_ZTId)
           invoke void @g() to label %hooked unwind label %pad
         hooked: call void @leave()  ret void
         bare:   ret void
         pad:
           %e = landingpad {{ptr, i32}} {clauses}
           %s = extractvalue {{ptr, i32}} %e, 1
           {test}"
    );
    balance(CXX, &body)
}

/// Sends all but `int` and cleanups to a hook, so that `%next` knows the type.
const ONLY_INT: &str = "%is = icmp eq i32 %s, %int  br i1 %is, label %next, label %hooked  next:";

#[rstest]
#[case::again("%t = icmp ne i32 %s, %int")]
#[case::other_type("%t = icmp eq i32 %double, %s")]
#[case::filter("%t = icmp slt i32 %s, 0")]
#[case::zero("%t = icmp eq i32 %s, 0")]
#[case::with_unknown("%u = xor i1 %is, true  %t = and i1 %c, %u")]
#[case::phi("br label %n  n: %p = phi i32 [%s, %next]  %t = icmp ne i32 %p, %int")]
#[case::slot("store i32 %s, ptr %slot  %l = load i32, ptr %slot  %t = icmp ne i32 %l, %int")]
#[case::rebuilt(
    "%a = insertvalue {ptr, i32} poison, i32 %s, 1  %x = extractvalue {ptr, i32} %a, 1
     %t = icmp ne i32 %x, %int"
)]
fn a_test_that_is_known_to_fail_takes_one_edge(#[case] test: &str) -> Result {
    let clauses = "cleanup catch ptr @_ZTIi catch ptr @_ZTId filter [1 x ptr] [ptr @_ZTIi]";
    let branch = |to| format!("{ONLY_INT} {test}  br i1 %t, {to}");
    assert!(check(clauses, &branch("label %hooked, label %bare")).is_err());
    check(clauses, &branch("label %bare, label %hooked"))
}

#[rstest]
#[case::overwritten("store i32 %s, ptr %slot  store i32 7, ptr %slot  %x = load i32, ptr %slot")]
#[case::escaped("store i32 %s, ptr %slot  call void @quiet(ptr %slot)  %x = load i32, ptr %slot")]
#[case::merged(
    "br i1 %c, label %a, label %b  a: br label %b  b: %x = phi i32 [%s, %next], [7, %a]"
)]
#[case::changed_in_a_loop(
    "br label %l  l: %x = phi i32 [%s, %next], [7, %l]  br i1 %c, label %l, label %b  b:"
)]
fn a_value_that_may_not_be_the_selector_takes_both(#[case] value: &str) {
    let test = format!(
        "{ONLY_INT} {value}  %t = icmp eq i32 %x, %int  br i1 %t, label %hooked, label %bare"
    );
    assert!(check("cleanup catch ptr @_ZTIi", &test).is_err());
}

#[test]
fn an_older_selector_says_nothing_of_a_newer_exception() {
    let test = "invoke void @g() to label %hooked unwind label %second
        second: landingpad {ptr, i32} cleanup
        %t = icmp eq i32 %s, 0  br i1 %t, label %hooked, label %bare";
    assert!(check("cleanup catch ptr @_ZTIi", test).is_err());
}

#[test]
fn a_catch_all_leaves_no_exception_to_a_cleanup() -> Result {
    let test = "switch i32 %s, label %hooked [i32 0, label %bare]";
    assert!(check("cleanup catch ptr @_ZTIi", test).is_err());
    check("cleanup catch ptr null", test)
}
