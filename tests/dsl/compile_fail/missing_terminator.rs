use ir_harness::prelude::*;

fn main() {
    let world = IrWorld::new();
    ir!(world,
        fn f() { 'entry: { keep(1); } }
        fn g(c: i1) -> i32 { if c { return 1; } }
    );
}
