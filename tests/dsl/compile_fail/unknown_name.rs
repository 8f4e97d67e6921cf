use ir_harness::prelude::*;

fn main() {
    let world = IrWorld::new();
    let limit = 3;
    ir!(world, fn f(count: i32) {
        let x = cuont + limit;
        for i in 0..x {}
        keep(i);
    });
}
