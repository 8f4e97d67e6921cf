use ir_harness::ErrorKind;
use ir_harness::oracle::Comparison;

use super::*;

#[track_caller]
fn compare(refinement: Refinement, before: &str, after: &str) -> Comparison {
    let worlds = [before, after].map(|text| {
        let world = IrWorld::new();
        world.parse(text).unwrap();
        world
    });
    refinement.compare(&worlds[0], &worlds[1]).unwrap()
}

#[track_caller]
fn counts(before: &str, after: &str) -> [usize; 3] {
    let comparison = compare(Refinement::new(), before, after);
    [comparison.passed(), comparison.failed(), comparison.undecided()]
}

#[test]
fn only_functions_that_differ_count() {
    let module = |name, entry| {
        format!(
            "@table = internal constant i8 {entry}
            define i8 @same(i8 %{name}) {{ ret i8 %{name} }}
            define i8 @reads() {{ %v = load i8, ptr @table  ret i8 %v }}
            define i8 @calls() {{ %v = call i8 @reads()  ret i8 %v }}"
        )
    };
    assert_eq!(counts(&module("x", 1), &module("y", 1)), [0, 0, 0]);
    assert_eq!(counts(&module("x", 1), &module("x", 2)), [0, 2, 0]);
    assert_eq!(
        compare(Refinement::new().only("calls"), &module("x", 1), &module("x", 2)).failed(),
        1
    );
}

#[test]
fn an_internal_function_is_judged_through_its_callers() {
    let before = "define internal i8 @g(i8 %x) { %r = add i8 %x, 1  ret i8 %r }
        define i8 @f() { %r = call i8 @g(i8 4)  ret i8 %r }";
    let specialised =
        |result| before.replace("%r = add i8 %x, 1  ret i8 %r", &format!("ret i8 {result}"));
    assert_eq!(counts(before, &specialised(5)), [2, 0, 0]);
    assert_eq!(counts(before, &specialised(6)), [0, 2, 0]);
    assert_eq!(
        compare(Refinement::new().function_by_function(), before, &specialised(5)).failed(),
        1
    );
    let without_parameter =
        "define internal i8 @g() { ret i8 5 }  define i8 @f() { %r = call i8 @g()  ret i8 %r }";
    assert_eq!(counts(before, without_parameter), [2, 0, 0]);
    assert_eq!(counts(before, "define i8 @f() { ret i8 5 }"), [1, 0, 0]);
}

#[test]
fn a_store_to_an_internal_variable_counts_while_it_is_loaded() {
    let module = |store, get| {
        format!("@n = internal global i8 0  define void @set() {{ {store}  ret void }}  {get}")
    };
    let (store, get) =
        ("store i8 1, ptr @n", "define i8 @get() { %v = load i8, ptr @n  ret i8 %v }");
    assert_eq!(counts(&module(store, ""), &module("", "")), [1, 0, 0]);
    assert_eq!(counts(&module(store, get), &module("", get)), [0, 1, 0]);
}

#[test]
fn hooks_are_left_out_and_the_rest_is_checked() {
    let before = "define i8 @f() { ret i8 1 }";
    let instrumented = |result| {
        format!(
            "@count = global i64 0  declare void @enter(ptr)
            define i8 @f() {{ call void @enter(ptr @f)  store i64 1, ptr @count  ret i8 {result} }}"
        )
    };
    let hooks = || Refinement::new().hook("enter").hook("count");
    assert_eq!(compare(hooks(), before, &instrumented(1)).passed(), 1);
    assert_eq!(compare(hooks(), before, &instrumented(2)).failed(), 1);
    let unnamed = compare(Refinement::new(), before, &instrumented(1)).check().unwrap_err();
    assert!(unnamed.to_string().contains("name it as a hook"), "{unnamed}");
}

#[test]
fn deciding_nothing_is_an_error() {
    let comparison =
        compare(Refinement::new(), "define void @f() { ret void }", "define i8 @f() { ret i8 0 }");
    assert!(
        comparison.to_string().ends_with("its signature changed\n0 passed, 0 failed, 1 undecided")
    );
    assert_eq!(comparison.check().unwrap_err().kind(), ErrorKind::Undecided);
}

#[test]
fn a_comparison_that_both_modules_have_does_not_use_up_the_inputs() {
    let module = |result| {
        format!(
            "define i1 @f(double %x, double %y) {{ %c = fcmp olt double %x, %y  %r = {result}  ret i1 %r }}"
        )
    };
    assert_eq!(counts(&module("xor i1 %c, true"), &module("fcmp oge double %x, %y")), [0, 1, 0]);
}

#[test]
fn a_pass_may_move_blocks_whose_addresses_leave_the_function() {
    let module = |uses: &str, between: &str, result: u8| {
        format!(
            "define i8 @f(ptr noalias %p, ptr noalias %q) {{ {uses}  br label %one
             one: {between} br label %two
             two: ret i8 {result} }}"
        )
    };
    let one = "store ptr blockaddress(@f, %one), ptr %p";
    let both = format!("{one}  store ptr blockaddress(@f, %two), ptr %q");
    let bits = "store i64 ptrtoint (ptr blockaddress(@f, %two) to i64), ptr %p";
    let byte =
        "store ptr blockaddress(@f, %two), ptr %p  %low = load i8, ptr %p  store i8 %low, ptr %q";
    for uses in [&both, bits, byte] {
        assert_eq!(
            counts(&module(uses, "", 0), &module(uses, "br label %new  new:", 0))[1],
            0,
            "{uses}"
        );
    }
    assert_eq!(counts(&module(one, "", 0), &module(one, "br label %new  new:", 0)), [1, 0, 0]);
    assert_eq!(counts(&module(one, "", 0), &module(one, "", 1)), [0, 1, 0]);
}
