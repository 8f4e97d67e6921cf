use ir_harness::prelude::*;

fn main() {
    let world = IrWorld::new();
    ir!(world, fn g(_: i32); fn f(n: i32) {
        add(n);
        freeze(n, n);
        @g(n, n);
    });
}
