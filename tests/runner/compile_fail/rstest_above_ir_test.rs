use ir_harness::prelude::*;

#[rstest]
#[ir_test]
fn test(world: &IrWorld) {}

fn main() {}
