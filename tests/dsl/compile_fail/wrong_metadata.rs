use ir_harness::prelude::*;

fn main() {
    let world = IrWorld::new();
    ir!(world, fn f(p: *i8, x: f32, c: i1) {
        #[!rnage(0..2)] *p;
        #[range(0, 2)] *p;
        load(i8, p, !noundef);
        #[!range(0..300)] *p;
        #[!range(1..1)] *p;
        #[!range(1)] *p;
        #[!nonnull] *p;
        #[!noundef] *p = 1;
        #[!noundef] *p + 1;
        #[!tbaa(int)] *p;
        let y = #[!fpmath(1)] x;
        #[!prof(1)] if c {}
        #[!llvm.loop(unrol.count(2), vectorize.width)] loop {}
    });
}
