//! A suite for a pass written in Rust. Run it with `cargo test --example rust_pass`.
#![cfg(test)]

use ir_harness::prelude::*;

/// The pass under test: a load that follows a store to the same place takes the stored value.
fn forward_stores(f: FunctionHandle) -> Result {
    let world = f.world();
    for block in f.blocks() {
        for pair in block.instructions().windows(2) {
            let [store, load] = [pair[0], pair[1]];
            if !store.is_alive()
                || store.opcode() != "store"
                || load.opcode() != "load"
                || load.get_volatile()?
            {
                continue;
            }
            let (value, place) = (store.operands()[0], store.operands()[1]);
            if world.scev(f).of(place) == world.scev(f).of(load.operands()[0])
                && value.get_type() == load.get_type()
            {
                world.replace_uses(load, value)?;
                world.erase(load)?;
            }
        }
    }
    Ok(())
}

#[ir_test]
fn equal_addresses_are_seen_through_arithmetic(world: &IrWorld) -> Result {
    let f = ir!(world, fn f(a: *i32, i: i64, x: i32) -> i32 {
        let there = &a[i + 1];
        let again = &a[1 + i];
        store(x, there);
        let y = load(i32, again);
        return y;
    });
    assert_ir_snapshot!(world.diff(function_pass(forward_stores))?);
    assert!(!f.y.is_alive());
    Ok(())
}

#[ir_test]
fn another_place_is_left_alone(world: &IrWorld) -> Result {
    ir!(
        world,
        fn f(p: ptr, q: ptr) -> i32 {
            store(1i32, p);
            return load(i32, q);
        }
    );
    world.expect_no_change(function_pass(forward_stores)).map(drop)
}

#[ir_test]
fn behaviour_is_kept(world: &IrWorld, #[strategy = programs()] program: Program) -> Result {
    program.build(world)?;
    world.check_pass(function_pass(forward_stores)).map(drop)
}
