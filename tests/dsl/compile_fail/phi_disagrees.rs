use ir_harness::prelude::*;

fn main() {
    let world = IrWorld::new();
    ir!(world, fn f(c: i1) {
        'entry: { br(c, 'left, 'join); }
        'left: { br('join); }
        'join: {
            let lacking = phi(i8, 'entry: 0);
            let stranger = phi(i8, 'entry: 0, 'left: 1, 'join: 2);
            let doubled = phi(i8, 'entry: 0, 'entry: 1, 'left: 2);
            ret();
        }
    });
}
