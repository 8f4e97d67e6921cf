#[path = "../common/mod.rs"]
mod common;

mod filecheck;
mod graph_and_diff;
mod names;
mod normal_form;
mod review;
mod stability;

use ir_harness::prelude::*;

#[track_caller]
fn parsed(text: &str) -> IrWorld {
    let world = IrWorld::new();
    world.parse(text).unwrap();
    world
}
