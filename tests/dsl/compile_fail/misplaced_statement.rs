use ir_harness::prelude::*;

fn main() {
    let world = IrWorld::new();
    ir!(world, fn f(n: i32, p: ptr) {
        n = 1;
        break;
        p[0];
        try {} cleanup { return; }
    });
}
