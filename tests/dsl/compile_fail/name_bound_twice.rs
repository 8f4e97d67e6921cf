use ir_harness::prelude::*;

fn main() {
    let world = IrWorld::new();
    let f = ir!(world, fn f() {
        for i in 0..2 {}
        for i in 0..3 {}
    });
    f.i;
}
