use ir_harness::prelude::*;

fn main() {
    let world = IrWorld::new();
    ir!(fn f() {});
    ir!(world, fn f(n: i32) {
        let x = n +;
        let y = x as i64;
        for i in 0..=n {}
    });
}
