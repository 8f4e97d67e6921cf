//! Sizes at which quadratic time or recursion would not finish.

use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of};
use crate::{CXX, cleanup, function, nested, parsed};

fn repeated(count: usize, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect()
}

#[track_caller]
fn check(body: &str) -> Result {
    let world = parsed(&function(CXX, body));
    cleanup().apply(&world)?;
    world.check_balance("f", "enter", "leave")
}

#[test]
fn a_hundred_thousand_calls() -> Result {
    check(&format!("{}ret void", "call void @g()\n".repeat(100_000)))
}

#[test]
fn many_blocks_with_calls_meet_in_one_phi() -> Result {
    const COUNT: usize = 20_000;
    let blocks = repeated(COUNT, |n| {
        format!("b{n}: call void @g()  br i1 %c, label %end, label %b{}\n", n + 1)
    });
    let edges = repeated(COUNT, |n| format!(", [{n}, %b{n}]"));
    check(&format!(
        "{blocks} b{COUNT}: br label %end  end: phi i32 [0, %b{COUNT}]{edges}  ret void"
    ))
}

#[test]
fn a_fault_behind_many_choices_is_found_and_its_path_is_cut_short() {
    const COUNT: usize = 10_000;
    let choices = repeated(COUNT, |n| {
        let next = n + 1;
        format!(
            "b{n}: br i1 %c, label %b{next}, label %e{n}  e{n}: call void @enter()  br label %b{next}\n"
        )
    });
    let message = error_of(
        nested().check(&parsed(&function("", &format!("{choices} b{COUNT}: ret void"))), "f"),
    );
    assert_contains(&message, "more blocks");
    assert!(message.lines().count() < 60);
}
