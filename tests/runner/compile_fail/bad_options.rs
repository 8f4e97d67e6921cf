use ir_harness::prelude::*;

#[ir_test(isolate, cases = 3, llvm_options = ["-x"], verify)]
fn test() {}

fn main() {}
