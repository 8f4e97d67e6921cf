//! The stored files have these names whichever runner runs the tests, and in whatever order.

use ir_harness::prelude::*;

#[rstest]
#[case::one(1)]
#[case::two(2)]
fn cases(#[case] number: u32) {
    assert_ir_snapshot!(format!("first of {number}"));
    assert_ir_snapshot!(format!("second of {number}"));
    assert_ir_snapshot!("named", format!("named of {number}"));
    assert_ir_snapshot!(number > 0, @"true");
}

fn helper(text: &str) {
    assert_ir_snapshot!(text);
}

#[test]
fn first_caller() {
    helper("from the first");
}

#[test]
fn second_caller() {
    helper("from the second");
}
