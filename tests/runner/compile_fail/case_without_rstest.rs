use ir_harness::prelude::*;

#[ir_test]
fn test(world: &IrWorld, #[case] pipeline: &str, limit: u32) {}

fn main() {}
