use ir_harness::prelude::*;

use crate::probes::*;

#[ir_test]
fn the_cost_model_follows_the_triple_and_the_functions_attributes(world: &IrWorld) -> Result {
    ir!(world, fn plain() {} #["target-features" = "+avx2"] fn wide() {});
    assert_eq!([vectorBits(world, "plain"), vectorBits(world, "wide")], [32, 32]);
    world.set_triple("x86_64-unknown-linux-gnu")?;
    assert_eq!([vectorBits(world, "plain"), vectorBits(world, "wide")], [128, 256]);
    Ok(())
}

#[ir_test]
fn the_library_and_the_layout_follow_the_triple(world: &IrWorld) -> Result {
    let f =
        ir!(world, fn free(_: ptr); fn release(_: ptr); fn f(p: ptr) { @release(p); @free(p); });
    let calls = f.function().with_opcode("call");
    world.set_triple("i686-unknown-linux-gnu")?;
    assert!(!isLibraryCall(world, f, calls[0]) && isLibraryCall(world, f, calls[1]));
    assert_eq!(pointerBits(world, f), 32);
    world.set_triple("amdgcn-amd-amdhsa")?;
    assert!(!isLibraryCall(world, f, calls[1]));
    assert_eq!(pointerBits(world, f), 64);
    Ok(())
}

#[ir_test]
fn aliases_assumptions_and_both_trees_are_lent(world: &IrWorld) {
    let f = ir!(world, fn f(#[noalias] a: ptr, b: ptr, c: ptr) {
        let differ = b != c;
        if differ { let x = load(i1, a); @llvm.assume(x); }
        let y = load(i8, b);
    });
    assert!(areSeparate(world, f, f.a, f.b) && !areSeparate(world, f, f.b, f.c));
    assert_eq!(assumptions(world, f), f.function().with_opcode("call"));
    assert_eq!(dominate(world, f, f.differ, f.x), [true, false]);
    assert_eq!(dominate(world, f, f.y, f.x), [false, true]);
}
