use ir_harness::prelude::*;

fn main() {
    let world = IrWorld::new();
    ir!(world, fn f(n: i8, x: f16) {
        n + 256;
        n - -129;
        x * 1e9;
        n < 200;
        for i in n..128 {}
    });
}
