use ir_harness::prelude::*;

fn main() {
    let world = IrWorld::new();
    let f = ir!(world, fn f(c: i1) { let x = proxy(i8); });
    ir!(world, befor(f.x), { keep(1); });
    ir!(world, after(f.x), {
        let a = phi(i8, 'entry: 0);
        if #f.c { keep(1); }
        keep(#f.c && #f.c);
        let b = phi(i8, _: 0);
        unreachable();
    });
}
