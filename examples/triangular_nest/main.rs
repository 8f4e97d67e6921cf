//! A suite for a loop nest with symbolic sizes. Run it with `cargo test --example triangular_nest`.
#![cfg(test)]

use ir_harness::prelude::*;

/// Forward substitution with the part of `u` above the diagonal, whose rows are `stride` apart.
fn solve(world: &IrWorld) -> FunctionHandle<'_> {
    let f = ir!(world, #[flags(nsw, inbounds)] fn solve(#[noalias] u: *f64, #[noalias] x: *f64, n: i64, stride: i64) {
        for i in 0..n {
            for j in i + 1..n {
                let cell = &u[i * stride + j];
                let factor = *cell;
                x[j] -= x[i] * factor;
            }
        }
    });
    f.function()
}

#[ir_test]
fn the_inner_loop_shrinks_by_one_each_row(world: &IrWorld) -> Result {
    let f = solve(world);
    let scev = world.scev(f);
    let [outer, inner] = world.loops(f).all()[..] else { panic!("there are two loops") };
    let n = scev.of(f.value("n")?);
    assert_eq!(outer.trip_count(), Some(n));
    assert_eq!(inner.trip_count(), Some(outer.recurrence(n - 1, -1)));
    Ok(())
}

#[ir_test]
fn each_row_starts_right_of_the_diagonal(world: &IrWorld) -> Result {
    let f = solve(world);
    let scev = world.scev(f);
    let along_a_row = scev.of(f.value("cell")?).as_add_rec().unwrap();
    let first_cells = along_a_row.start().as_add_rec().unwrap();
    assert_eq!(along_a_row.step().as_constant(), Some(8));
    assert_eq!(first_cells.start(), scev.of(f.value("u")?) + 8);
    assert_eq!(first_cells.step(), (scev.of(f.value("stride")?) + 1) * 8);
    Ok(())
}

#[ir_test]
fn the_subscripts_are_recovered(world: &IrWorld) -> Result {
    let f = solve(world);
    let scev = world.scev(f);
    let access = scev.delinearize(f.value("factor")?).unwrap();
    assert_eq!(access.subscripts, [scev.of(f.value("i")?), scev.of(f.value("j")?)]);
    assert_eq!(access.sizes, [scev.of(f.value("stride")?)]);
    Ok(())
}

#[ir_test]
fn the_update_leaves_the_matrix_alone(world: &IrWorld) -> Result {
    let f = solve(world);
    let (factor, update) = (f.value("factor")?, f.with_opcode("store")[0]);
    assert_eq!(world.aliases(f).of_accesses(factor, update), Alias::No);
    assert!(world.dominators(f).dominates(factor, update));
    Ok(())
}
