use ir_harness::prelude::*;

fn main() {
    let world = IrWorld::new();
    ir!(world, #[flags(fats)] fn f(n: i32) {
        add.nws(n, 1);
        icmp(n, 1);
    });
}
