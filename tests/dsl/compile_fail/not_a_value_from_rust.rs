use ir_harness::prelude::*;

fn main() {
    let world = IrWorld::new();
    let name = "three";
    ir!(world, { keep(#name); });
}
