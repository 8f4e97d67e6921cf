use ir_harness::prelude::*;

fn main() {
    let world = IrWorld::new();
    ir!(world, fn f(p: ptr) {
        laod(i32, p);
        helper(p);
        cleanuppad(p);
    });
}
