//! Tests of the C++ in `cpp/`. Run them with `cargo test -p cpp-analysis-example`.

use std::collections::BTreeSet;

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
                *cell = old - factor * pivot;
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
#[rstest]
fn the_answers_are_what_execution_shows(world: &IrWorld, #[values(0, 1, 2)] offset: i64) -> Result {
    const N: i64 = 6;
    let f = solve(world, offset);
    let [outer, inner] = world.loops(f).all()[..] else { panic!("there are two loops") };
    let analysis = dependences::Dependences::new(world, f);
    let update = f.with_opcode("store")[0];
    let iterations: Vec<_> = (0..N).flat_map(|i| (i + offset..N).map(move |j| (i, j))).collect();

    for other in f.with_opcode("load").into_iter().chain([update]) {
        let (u, mut x) = ([0.5f64; (N * N) as usize], [1.0f64; N as usize]);
        let run = world.interpret(f).watch(update).watch(other).call((&u, &mut x, N))?;
        let (written, touched) = (run.addresses(update)?, run.addresses(other)?);
        assert_eq!([written.len(), touched.len()], [iterations.len(); 2]);

        // How many rows and columns lie between two iterations that meet at one address.
        let mut gaps = Vec::new();
        for (address, (i, j)) in written.iter().zip(&iterations) {
            let meetings = touched.iter().zip(&iterations).filter(|(at, _)| *at == address);
            gaps.extend(meetings.map(|(_, (other_i, other_j))| (other_i - i, other_j - j)));
        }
        let across_rows = gaps.iter().any(|gap| gap.0 != 0);
        let in_a_row: BTreeSet<i64> =
            gaps.iter().filter(|gap| gap.0 == 0).map(|gap| gap.1).collect();

        assert_eq!(analysis.isCarriedBy(update, other, outer), across_rows, "{other}");
        let across_columns = in_a_row.iter().any(|columns| *columns != 0);
        assert_eq!(analysis.isCarriedBy(update, other, inner), across_columns, "{other}");
        let distance = analysis.distance(update, other, inner).and_then(Expr::as_constant);
        assert_eq!(distance, in_a_row.first().copied().filter(|_| in_a_row.len() == 1), "{other}");
    }
    Ok(())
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
