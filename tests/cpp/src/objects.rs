use ir_harness::prelude::*;

use crate::common::{assert_contains, panic_of};
use crate::probes::*;

fn epitaphs() -> Vec<String> {
    let world = IrWorld::new();
    takeEpitaphs(&world, ir!(&world, fn f() {}))
}

#[ir_test]
fn an_object_keeps_its_expressions_while_the_sequence_grows(world: &IrWorld) {
    let s = ir!(world, {
        let n = proxy(i64);
        for i in 0..n {
            keep(i);
        }
    });
    let (scev, first_loop) = (world.scev(s), world.loops(s).all()[0]);
    let (n, memory) = (scev.of(s.n), Memory::new(world, s, "m"));
    memory.remember(n + 1);
    memory.remember(scev.of(s.i));
    assert!(memory.isLikeFresh());

    let t = ir!(world, {
        let next = #s.n + 1;
        for j in 0..next { for k in 0..j { keep(k); } for l in j..next { keep(l); } }
        for m in 0..7 { keep(m); }
    });
    assert!(memory.is_current() && memory.isLikeFresh());
    assert!(memory.holds(t.next) && memory.holds(s.i) && !memory.holds(t.j));
    assert_eq!(memory.recall(), [n + 1, first_loop.recurrence(n - n, 1)]);
    let loops = world.loops(s).all();
    assert_eq!(loops[0], first_loop);
    assert_eq!(loops[2].trip_count(), Some(scev.of(t.j)));

    memory.remember(scev.of(t.k));
    ir!(world, { for last in 0..#s.n { keep(last); } });
    assert!(memory.isLikeFresh() && memory.holds(t.k));
    assert_eq!(memory.recall()[2].as_add_rec().unwrap().in_loop(), loops[2]);
}

#[ir_test]
fn an_appended_try_is_an_append_too(world: &IrWorld) {
    let s = ir!(world, {
        let n = proxy(i64);
    });
    let (n, memory) = (world.scev(s).of(s.n), Memory::new(world, s, "m"));
    memory.remember(n);
    ir!(world, fn may_throw(););
    ir!(world, { try { @may_throw(); } catch (...) {} });
    assert!(memory.isLikeFresh());
    assert_eq!(memory.recall(), [n]);
}

#[ir_test]
fn the_analyses_that_it_holds_learn_from_appended_code(world: &IrWorld) {
    let s = ir!(world, {
        let x = proxy(i32);
        let y = add.nsw(x, 1);
    });
    let (scev, memory) = (world.scev(s), Memory::new(world, s, "m"));
    assert!(!scev.of(s.y).wrap_flags().nsw);
    assert_eq!(memory.assumptionCount(), 0);
    ir!(world, { udiv(1, #s.y); @llvm.assume(#s.x > 0); });
    assert!(scev.of(s.y).wrap_flags().nsw);
    assert_eq!(memory.assumptionCount(), 1);
}

#[ir_test]
#[rstest]
#[case::erase(|f: FunctionHandle| f.world().erase(f.instruction("unused")?))]
#[case::pass(|f: FunctionHandle| f.world().run("dce").map(drop))]
#[case::raw(|f: FunctionHandle| Ok(f.instruction("unused")?.set_no_signed_wrap_flag(true)?))]
#[case::triple(|f: FunctionHandle| f.world().set_triple("i686-unknown-linux-gnu"))]
fn after_any_other_edit_it_is_refused(
    world: &IrWorld,
    #[case] edit: fn(FunctionHandle) -> Result,
) -> Result {
    let s = ir!(world, {
        let n = proxy(i64);
        let unused = n + 1;
        keep(n);
    });
    let old = Memory::new(world, s, "old");
    edit(s.function())?;
    let stale = "this `Memory` is stale: `@sequence` has changed since it was made\n\
                 make a new one; only appending to a proxy sequence keeps a C++ object";
    assert!(!old.is_current());
    assert_eq!(panic_of(|| old.recall()), stale);
    let new = Memory::new(world, s, "new");
    assert_eq!(panic_of(|| new.sharesWith(old)), stale);
    assert_eq!(panic_of(|| old.recall()), stale);
    assert_eq!(epitaphs().last().unwrap(), "old: 0 loops, 0 terms");
    Ok(())
}

#[ir_test]
fn objects_of_one_function_work_together(world: &IrWorld) {
    ir!(world, fn f() {}, fn g() {});
    let (one, other) = (Memory::new(world, "f", "one"), Memory::create(world, "f", "other"));
    assert!(one.sharesWith(other.unwrap()));
    assert!(Memory::create(world, "f", "").is_none());
    let foreign = Memory::new(world, "g", "foreign");
    assert_contains(panic_of(|| one.sharesWith(foreign)), "was made for another function");
}

#[test]
fn the_newest_object_is_destroyed_first_and_all_before_the_analyses() {
    epitaphs();
    panic_of(|| {
        let world = &IrWorld::new();
        let f = ir!(
            world,
            fn f(n: i64) {
                for i in 0..n {
                    keep(i);
                }
            }
        );
        let (memory, i) = (Memory::new(world, f, "m"), world.scev(f).of(f.i));
        memory.remember(i);
        assert_eq!(memory.first().expr(), i);
        panic!("the world is dropped while unwinding");
    });
    assert_eq!(epitaphs(), ["the first of m", "m: 1 loops, 3 terms"]);
}
