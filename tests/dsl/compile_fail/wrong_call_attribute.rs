use ir_harness::prelude::*;

fn main() {
    let world = IrWorld::new();
    ir!(world, fn g(_: i8); fn f(x: i8) {
        #[nounwnd] @g(x);
        #[noundef] @g(x);
        #[byval(i8)] @g(x);
        @g(#[nonnull] x);
        #[cold] x + 1;
    });
}
