use ir_harness::prelude::*;

use super::{Peer, side_by_side, time};

/// The test of `loop_test.h`.
fn loop_test(world: &IrWorld) {
    let f = ir!(
        world,
        fn fill(a: ptr, n: i64) {
            for i in 0..n {
                let k = i * 3;
                let p = gep(i64, a, k);
                store(i, p);
            }
        }
    );
    let p = world.scev(f).of(f.p).as_add_rec().unwrap();
    assert!(p.in_loop().backedge_taken_count().is_some());
    assert_eq!(p.step().as_constant(), Some(24));
}

pub fn compare() -> Result {
    const REPETITIONS: u32 = 2000;
    let peer = Peer::build("unit_test")?;
    let mut ours = || {
        time(REPETITIONS, || {
            IrWorld::scope(loop_test);
            Ok(())
        })
    };
    side_by_side("one unit test", 9, &mut ours, "C++ that parses", &mut || {
        peer.time(REPETITIONS, &["parse"])
    })?;
    side_by_side("one unit test", 9, &mut ours, "C++ with IRBuilder", &mut || {
        peer.time(REPETITIONS, &["build"])
    })
}
