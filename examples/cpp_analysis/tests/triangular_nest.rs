//! Tests of the C++ in `cpp/`. Run them with `cargo test -p cpp-analysis-example`.

use ir_harness::prelude::*;

ir_harness::include_cpp!(dependences);

/// Forward substitution, over the part of `u` that starts `offset` columns right of the diagonal.
fn solve(world: &IrWorld, offset: i64) -> FunctionHandle<'_> {
    let f = ir!(world, #[flags(nsw, inbounds)] fn solve(#[noalias] u: *f64, #[noalias] x: *f64, n: i64) {
        for i in 0..n {
            for j in i + #offset..n {
                let factor = u[i * n + j];
                let pivot = x[i];
                let cell = &x[j];
                let old = *cell;
                let update = store(old - factor * pivot, cell);
            }
        }
    });
    f.function()
}

#[ir_test]
fn above_the_diagonal_only_the_outer_loop_carries_a_dependence(world: &IrWorld) {
    let f = solve(world, 1);
    let [outer, inner] = world.loops(f).all()[..] else { panic!("there are two loops") };
    let analysis = dependences::Dependences::new(world, f);
    assert_eq!(analysis.print(outer), "store to %cell -> %pivot\nstore to %cell -> %old\n");
    assert_eq!(analysis.print(inner), "");
}

#[ir_test]
fn with_the_diagonal_the_inner_loop_overwrites_its_pivot(world: &IrWorld) {
    let f = solve(world, 0);
    let inner = world.loops(f).all()[1];
    assert_eq!(dependences::Dependences::new(world, f).print(inner), "store to %cell -> %pivot\n");
}

#[ir_test]
fn a_distance_can_be_symbolic(world: &IrWorld) {
    let s = ir!(world, {
        let a = proxy(ptr);
        let k = proxy(i64);
    });
    let analysis = dependences::Dependences::new(world, s);

    let appended = ir!(world, #[flags(nsw, inbounds)] {
        for i in 0..100 {
            let read = load(i32, gep(i32, #s.a, i));
            let write = store(read, gep(i32, #s.a, i + #s.k));
        }
    });
    let distance = analysis.distance(appended.write, appended.read, world.loops(s).all()[0]);
    assert_eq!(distance, Some(world.scev(s).of(s.k)));
}
