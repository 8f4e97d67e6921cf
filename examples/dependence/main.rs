//! Checks a dependence analysis, written in Rust, against what generated loops really touch. Run it
//! with `cargo test --example dependence`.
#![cfg(test)]

mod analysis;

use std::collections::BTreeSet;

use ir_harness::prelude::*;

use self::analysis::Dependence;

/// A stride and an offset.
type Subscript = (i64, i64);

/// Runs `a[write] = a[read]`. Gives the analysis's answer, and each distance in iterations from a
/// write to a read of the same cell.
fn claimed_and_seen(
    world: &IrWorld,
    (write_stride, write_offset): Subscript,
    (read_stride, read_offset): Subscript,
) -> Result<(Dependence, BTreeSet<i64>)> {
    let f = ir!(world, #[flags(nsw, inbounds)] fn copy(a: *i32, n: i64) {
        for i in 0..n {
            let from = gep(i32, a, i * #read_stride + #read_offset);
            let to = gep(i32, a, i * #write_stride + #write_offset);
            let read = load(i32, from);
            let write = store(read, to);
        }
    });
    let scev = world.scev(f);
    let claimed = analysis::between(scev.of(f.to), scev.of(f.from));

    let watching = world.interpret(f).watch(f.i).watch(f.write).watch(f.read);
    let run = watching.call((&mut [0i32; 64], 12i64))?;
    let (iterations, reads) = (run.values::<i64>(f.i)?, run.addresses(f.read)?);
    let mut seen = BTreeSet::new();
    for (written, i) in run.addresses(f.write)?.iter().zip(&iterations) {
        let meetings = reads.iter().zip(&iterations).filter(|(read, _)| *read == written);
        seen.extend(meetings.map(|(_, j)| j - i));
    }
    Ok((claimed, seen))
}

#[ir_test(cases = 64)]
fn no_run_contradicts_the_analysis(
    world: &IrWorld,
    #[strategy = (1i64..=4, 0i64..8)] write: Subscript,
    #[strategy = (1i64..=4, 0i64..8)] read: Subscript,
) -> Result {
    match claimed_and_seen(world, write, read)? {
        (Dependence::None, seen) => assert_eq!(seen, BTreeSet::new()),
        (Dependence::Distance(distance), seen) => assert_eq!(seen, BTreeSet::from([distance])),
        // It may give up only where the strides differ.
        (Dependence::Unknown, _) => assert_ne!(write.0, read.0),
    }
    Ok(())
}

#[ir_test]
fn even_cells_never_meet_odd_ones(world: &IrWorld) -> Result {
    assert_eq!(claimed_and_seen(world, (2, 0), (4, 1))?, (Dependence::None, BTreeSet::new()));
    Ok(())
}

#[ir_test]
fn a_write_reaches_a_read_three_iterations_on(world: &IrWorld) -> Result {
    let expected = (Dependence::Distance(3), BTreeSet::from([3]));
    assert_eq!(claimed_and_seen(world, (2, 6), (2, 0))?, expected);
    // The answers of LLVM that the analysis stands on hold too.
    world.check_analyses("copy")
}
