use ir_harness::prelude::*;

fn main() {
    let world = IrWorld::new();
    ir!(world,
        #[nounwnd] fn f();
        fn g(x: double);
    );
}
