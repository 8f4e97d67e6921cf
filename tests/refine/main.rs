//! Refinement, on pairs of functions `@src` and `@tgt` and on pairs of modules.

mod attributes;
mod calls;
mod choices;
mod memory;
mod modules;
mod values;

use ir_harness::oracle::{Evidence, Refinement, Verdict};
use ir_harness::prelude::*;

/// Each line of `common` is in the module too. A function is written without `define` and its name.
#[track_caller]
fn verdict(common: &str, before: &str, after: &str) -> Verdict {
    let define = |name: &str, text: &str| {
        format!("define {}\n", text.replacen("@(", &format!("@{name}("), 1))
    };
    let world = IrWorld::new();
    world.parse([common, "\n", &define("src", before), &define("tgt", after)].concat()).unwrap();
    Refinement::new().compare_functions(&world, "src", "tgt").unwrap().functions.remove(0).1
}

#[track_caller]
fn refines(common: &str, before: &str, after: &str) -> Evidence {
    match verdict(common, before, after) {
        Verdict::Refines(evidence) => evidence,
        other => panic!("it {other}"),
    }
}

#[track_caller]
fn fails(common: &str, before: &str, after: &str, expected: &str) {
    match verdict(common, before, after) {
        Verdict::Fails(text) => assert!(text.contains(expected), "{text}"),
        other => panic!("it {other}"),
    }
}

#[track_caller]
fn undecided(common: &str, before: &str, after: &str, expected: &str) {
    match verdict(common, before, after) {
        Verdict::Undecided(reason) => assert!(reason.contains(expected), "{reason}"),
        other => panic!("it {other}"),
    }
}

/// The change is wrong, and its reverse is right.
#[track_caller]
fn only_backwards(common: &str, before: &str, after: &str, expected: &str) {
    fails(common, before, after, expected);
    refines(common, after, before);
}
