//! The analysis facade.

#[path = "../../examples/plugin_pass/build_plugin.rs"]
mod build_plugin;
#[path = "../common/mod.rs"]
mod common;

mod aliases;
mod checked_edits;
mod dominators;
mod expressions;
mod long_functions;
mod loops;
mod own_cpp;
mod random_edits;
mod scale;
mod staleness;

use ir_harness::prelude::*;

/// Counts `%i` from 0 while `%next < 100`, and stores it in `%a[%i]`.
const COUNTED: &str = "
    define void @f(ptr %a, i64 %n) {
    entry:
      br label %body
    body:
      %i = phi i64 [ 0, %entry ], [ %next, %body ]
      %p = getelementptr i64, ptr %a, i64 %i
      store i64 %i, ptr %p
      %twice = mul i64 %n, 2
      %next = add i64 %i, 1
      %again = icmp ult i64 %next, 100
      br i1 %again, label %body, label %exit
    exit:
      ret void
    }";

#[track_caller]
fn function_f<'w>(world: &'w IrWorld, text: &str) -> FunctionHandle<'w> {
    world.parse(text).unwrap();
    world.function("f").unwrap()
}

fn names(blocks: Vec<BlockHandle>) -> Vec<String> {
    blocks.iter().map(BlockHandle::name).collect()
}
