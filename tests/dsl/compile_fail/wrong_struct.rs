use ir_harness::prelude::*;

fn main() {
    let world = IrWorld::new();
    ir!(world, struct Pair { key: i8, key: i8 } struct Ring { inner: [2 x Ring] } struct Bare;);
    ir!(world, struct Pair { key: i8 } fn f(p: *Piar); fn g(p: *Elsewhere););
    ir!(world, struct Pair { key: i8, next: ptr } fn f(p: *Pair, s: Pair, t: {i8}) {
        p.kee;
        p.next.key;
        p.key.low;
        t.key;
        s[0];
        s.key = 1;
        keep(&s.key);
        keep(Pair { key: 1 });
        keep(Pair { key: 1.5, key: 1, next: null });
        *p = {1, null};
    });
    ir!(world, { struct Local { key: i8 } });
}
