use ir_harness::prelude::*;

fn main() {
    let world = IrWorld::new();
    ir!(world, fn f() {
        'entry: { br('exti); }
        'exit: { ret(); }
    });
}
