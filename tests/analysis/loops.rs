use ir_harness::prelude::*;

use crate::common::{assert_contains, panic_of};
use crate::{COUNTED, function_f, names};

#[ir_test]
fn nesting(world: &IrWorld) {
    let f = ir!(
        world,
        fn f(n: i32) {
            'outer: for i in 0..n {
                'left: for j in 0..n {}
                'right: for k in 0..n {
                    let x = k + 1;
                }
            }
            'last: while n > 0 {}
        }
    );
    let loops = world.loops(f);
    let [outer, left, right, last] = loops.all()[..] else { panic!("there are four loops") };
    assert_eq!(loops.outermost(), [outer, last]);
    assert_eq!((outer.children(), outer.parent()), (vec![left, right], None));
    assert_eq!((right.depth(), right.parent()), (2, Some(outer)));
    assert_eq!([loops.containing(f.x), loops.containing(f.last)], [Some(right), Some(last)]);
    assert!(outer.contains(f.x) && !left.contains(f.x));
    assert_eq!(loops.containing(f.function().blocks()[0]), None);
    assert!(outer.is_rotated() && !last.is_rotated());
    assert_ir_snapshot!(loops);
}

#[ir_test]
fn the_blocks_of_a_loop_with_two_exits(world: &IrWorld) {
    let f = ir!(world, fn f(n: i32, m: i32) {
        'entry: { br('head); }
        'head: { let i = phi(i32, 'entry: 0, 'latch: next); br(i != n, 'latch, 'early); }
        'latch: { let next = i + 1; br(i != m, 'head, 'late); }
        'early: { keep(i); ret(); }
        'late: { ret(); }
    });
    let (scev, each) = (world.scev(f), world.loops(f).all()[0]);
    assert_eq!(
        (each.header(), each.latch(), each.preheader()),
        (f.head, Some(f.latch), Some(f.entry))
    );
    assert_eq!([each.blocks(), each.exiting_blocks()], [[f.head, f.latch]; 2]);
    assert_eq!(each.exit_blocks(), [f.early, f.late]);
    assert!(each.is_simplified() && !each.is_lcssa() && each.guard().is_none());

    let (n, m) = (scev.of(f.n), scev.of(f.m));
    assert_eq!([each.exit_count(f.head), each.max_exit_count(f.latch)], [Some(n), Some(m)]);
    assert_eq!(each.backedge_taken_count(), Some(n.umin_seq(m)));
    assert_contains(panic_of(|| each.exit_count(f.entry)), "does not leave from `%entry`");
}

#[ir_test]
fn two_latches_and_no_preheader(world: &IrWorld) {
    let f = ir!(world, fn f(c: i1) {
        'entry: { br(c, 'head, 'exit); }
        'head: { br(c, 'head, 'other); }
        'other: { br(c, 'head, 'exit); }
        'exit: { ret(); }
    });
    let each = world.loops(f).all()[0];
    assert_eq!((each.latch(), each.preheader(), each.bounds()), (None, None, None));
    assert_eq!(names(each.latches()), ["head", "other"]);
}

#[ir_test]
fn a_cycle_with_two_entries_is_no_loop(world: &IrWorld) {
    let f = ir!(world, fn f(c: i1) { br(c, 'a, 'b); 'a: { br('b); } 'b: { br('a); } });
    assert_eq!(world.loops(f).all(), []);
}

#[ir_test]
fn bounds_and_guard_of_a_for_loop(world: &IrWorld) {
    let f = ir!(world, fn f(from: i64, to: i64) { for i in from..to step 4 {} });
    let (scev, each) = (world.scev(f), world.loops(f).all()[0]);
    let bounds = each.bounds().unwrap();
    assert_eq!(each.induction_variable().unwrap(), f.i);
    assert_eq!([bounds.start, bounds.end], [scev.of(f.from), scev.of(f.to)]);
    assert_eq!((bounds.step.as_constant(), bounds.tests_next), (Some(4), true));
    assert_eq!(bounds.predicate, IntPredicate::SLT);
    assert_eq!(each.guard(), f.function().blocks()[0].terminator());
}

#[ir_test]
fn bounds_put_the_variable_left_and_say_when_it_goes_on(world: &IrWorld) {
    let f = ir!(world, fn f(n: i8) {
        'entry: { br('head); }
        'head: { let i = phi(i8, 'entry: n, 'body: next); br(3 >= i, 'exit, 'body); }
        'body: { let next = i - 1; br('head); }
        'exit: { ret(); }
    });
    let bounds = world.loops(f).all()[0].bounds().unwrap();
    assert_eq!((bounds.predicate, bounds.tests_next), (IntPredicate::SGT, false));
    assert_eq!([bounds.step, bounds.end].map(Expr::as_constant), [Some(-1), Some(3)]);
}

#[ir_test]
fn a_trip_count_keeps_its_type(world: &IrWorld) {
    let each = world.loops(function_f(world, COUNTED)).all()[0];
    assert_eq!(each.trip_count().unwrap().ty(), world.context().i64_type().into());
    assert_eq!((each.trip_count().unwrap().as_constant(), each.trip_multiple()), (Some(100), 100));
    assert_eq!(each.backedge_taken_count().unwrap().as_constant(), Some(99));
}

#[ir_test]
fn an_uncomputable_count_is_none_and_may_have_a_maximum(world: &IrWorld) {
    let f = ir!(world, fn f(a: *i1, n: i8) {
        for i in 0..n { if a[i] { break; } }
        while *a {}
    });
    let [bounded, unbounded] = world.loops(f).all()[..] else { panic!("there are two loops") };
    assert_eq!([bounded.trip_count(), bounded.backedge_taken_count()], [None; 2]);
    assert_eq!(bounded.max_backedge_taken_count(), Some(world.scev(f).of(f.n) - 1));
    assert_eq!(bounded.constant_max_backedge_taken_count().unwrap().as_unsigned(), Some(126));
    assert_eq!([unbounded.trip_count(), unbounded.max_backedge_taken_count()], [None; 2]);
}
