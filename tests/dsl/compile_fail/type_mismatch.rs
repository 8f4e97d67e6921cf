use ir_harness::prelude::*;

fn main() {
    let world = IrWorld::new();
    ir!(world, fn f(narrow: i32, wide: i64, x: f64) -> i1 {
        narrow + wide;
        udiv(x, x);
        zext(wide, i32);
        if narrow {}
        return x;
    });
}
