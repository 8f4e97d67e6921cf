use ir_harness::prelude::*;

use crate::common::{assert_contains, own_program, panic_of};
use crate::probes::*;

#[ir_test]
fn numbers_and_text_cross(world: &IrWorld) {
    let f = ir!(world, fn f(x: i64) {});
    assert_eq!(scale(world, f, -7, 200), -1399);
    assert_eq!(halve(world, f, 3.0), 1.5);
    assert_eq!(swapped(world, f, 40), 38, "slt becomes sgt");
    assert_eq!(total(world, f, [i64::MAX, -2]), Some(i64::MAX - 2));
    assert_eq!(total(world, f, []), None);
    assert_eq!(digits(world, f, 1204), [1, 2, 0, 4]);
    assert_eq!(greet(world, f, "Zoë", "\0!"), "hello Zoë\0!");
    assert_eq!(words(world, f, " a bc "), ["a", "bc"]);
    assert_eq!(words(world, f, ""), [""; 0]);
    assert_eq!(nameOf(world, f, Some(&f.x)).as_deref(), Some("x"));
    assert_eq!(
        nameOf(world, f, Some(&world.context().i8_type().const_zero())).as_deref(),
        Some("")
    );
    assert_eq!(nameOf(world, f, None), None);
}

#[ir_test]
fn an_overload_prints_to_a_stream(world: &IrWorld) {
    let f = ir!(world, fn f(x: i64) {});
    assert_eq!(describe_value(world, f, f.x), "value x\u{fffd}");
    assert_eq!(describe_expr(world, f, world.scev(f).of(f.x) + 1), "expression (1 + %x)");
}

#[ir_test]
fn expressions_loops_and_values_cross(world: &IrWorld) {
    let f = ir!(world, fn f(a: *i32, b: ptr, n: i64) {
        let early = load(i8, b);
        for i in 0..n {
            let p = &a[i * n];
            let write = store(0i32, p);
        }
    });
    let (scev, each) = (world.scev(f), world.loops(f).all()[0]);
    let [a, b, n, p] = [scev.of(f.a), scev.of(f.b), scev.of(f.n), scev.of(f.p)];
    assert_eq!(stride(world, f, p), n * 4);
    assert_eq!(stride(world, f, p.as_add_rec().unwrap()), n * 4);
    assert_eq!(difference(world, f, a + n, a), Some(n));
    assert_eq!(difference(world, f, a, b), None);
    assert_eq!(sum(world, f, [n, n, a]), a + n * 2);
    assert_eq!(operands(world, f, p), [a, n * 4]);
    assert_eq!(pointerOf(world, f, f.write), f.p);
    assert_eq!(loopOf(world, f, f.write), Some(each));
    assert_eq!(loopOf(world, f, f.early), None);
    assert_eq!(headers(world, f, [each]), [each.header()]);
    assert_eq!([depthOf(world, f, Some(each)), depthOf(world, f, None)], [1, 0]);
    assert_eq!(countLoads(world, f, f.function().instructions()), 1);
    let g = ir!(world, fn g(_: i8););
    assert_eq!(argumentCount(world, f, g.g), [3, 1]);
}

#[ir_test]
fn an_argument_that_does_not_fit_never_reaches_the_cpp(world: &IrWorld) -> Result {
    let f = ir!(
        world,
        fn f(p: ptr, n: i64) {
            let x = load(i8, p);
        }
    );
    let g = ir!(world, fn g(m: i64) {});
    let n = world.scev(f).of(f.n);
    assert_eq!(
        panic_of(|| pointerOf(world, f, f.x)),
        "`pointerOf` takes an `llvm::StoreInst`, and `%x` is not one"
    );
    assert_eq!(
        panic_of(|| stride(world, f, n)),
        "`stride` takes an `llvm::SCEVAddRecExpr`, and `%n` of type `i64` is not one"
    );
    assert_contains(panic_of(|| operands(world, f, 3)), "the number 3 has no type");
    assert_contains(panic_of(|| describe_value(world, f, g.m)), "`%m` is in `@g`");
    assert_contains(panic_of(|| operands(world, g, n)), "belongs to `@f`");
    let other = IrWorld::new();
    let h = ir!(&other, fn h(k: i64) {});
    assert_contains(panic_of(|| describe_value(world, f, h.k)), "belongs to another world");
    world.erase(f.x)?;
    assert_contains(panic_of(|| describe_value(world, f, f.x)), "`%x` was deleted");
    assert_contains(panic_of(|| sum(world, f, [n])), "stale");
    Ok(())
}

#[ir_test]
fn a_missing_result_needs_an_option(world: &IrWorld) {
    let f = ir!(world, fn f(a: ptr, b: ptr) {});
    let scev = world.scev(f);
    assert_eq!(
        panic_of(|| required_difference(world, f, scev.of(f.a), scev.of(f.b))),
        "`required_difference` returned null or `SCEVCouldNotCompute` in the place of a `SCEV`\n\
         if it may do that, declare `Option<SCEV>`"
    );
    assert_eq!(yesOrNull(world, f, true).as_deref(), Some("yes"));
    assert_eq!(yesOrNull(world, f, false), None);
    assert_eq!(required_yes(world, f, true), "yes");
    assert_contains(
        panic_of(|| required_yes(world, f, false)),
        "returned null in the place of a `String`",
    );
    assert_contains(panic_of(|| withGap(world, f, f.a)), "a list has no gaps");
}

#[ir_test]
fn a_result_of_other_analyses_is_refused_unread(world: &IrWorld) {
    let f = ir!(
        world,
        fn f(n: i64) {
            for i in 0..n {
                for j in 0..i {}
            }
        }
    );
    let g = ir!(
        world,
        fn g(m: i64) {
            for k in 0..m {}
        }
    );
    let (n, inner) = (world.scev(f).of(f.n), world.loops(f).all()[1]);
    assert_eq!((firstExpr(world, f, n), firstLoop(world, f, inner)), (n, inner));
    assert_contains(
        panic_of(|| fromOwnEvolution(world, f, f.n)),
        "`fromOwnEvolution` returned an expression that is not from the `ScalarEvolution` of `@f`",
    );
    assert_contains(
        panic_of(|| firstExpr(world, g, world.scev(g).of(g.m))),
        "not from the `ScalarEvolution` of `@g`",
    );
    assert_contains(
        panic_of(|| firstLoop(world, g, world.loops(g).all()[0])),
        "returned a loop that is not from the `LoopInfo` of `@g`",
    );
}

#[ir_test]
fn an_exception_is_a_panic_that_leaves_the_world_usable(world: &IrWorld) {
    let f = ir!(world, fn f() {});
    assert_eq!(
        panic_of(|| giveUp(world, f, true)),
        "`giveUp` threw `std::out_of_range`: no such loop"
    );
    assert_eq!(panic_of(|| giveUp(world, f, false)), "`giveUp` threw `int`");
    assert_eq!(halve(world, f, 1.0), 0.5);
}

#[ir_test]
fn an_edit_by_the_cpp_is_noticed(world: &IrWorld) {
    let f = ir!(
        world,
        fn f(n: i64) {
            let unused = n + 1;
        }
    );
    let n = world.scev(f).of(f.n);
    erase(world, f, f.unused);
    assert!(!f.unused.is_alive() && !n.is_current());
}

#[ir_test]
fn a_crash_names_the_function(_world: &IrWorld) {
    let doomed = IrWorld::new();
    let f = ir!(&doomed, fn f() {});
    assert_contains(panic_of(|| crash(&doomed, f)), "`crash` crashed with SIGABRT");
}

#[ir_test(time_limit = std::time::Duration::from_secs(1))]
#[ignore = "the next test runs it"]
fn hangs(world: &IrWorld) {
    hang(world, ir!(world, fn f() {}));
}

#[ir_test]
#[ignore = "the next test runs it"]
fn crashes_at_its_end(world: &IrWorld) {
    Doomed::new(world, ir!(world, fn f() {}));
}

#[rstest]
#[case::hang("calls::hangs", "`hang` ")]
#[case::destructor("calls::crashes_at_its_end", "the destructor of `Doomed` crashed")]
fn the_end_of_a_worker_names_the_culprit(#[case] test: &str, #[case] expected: &str) {
    let mut own_tests = own_program(std::env::current_exe().unwrap());
    let output = own_tests.args(["--ignored", test]).output().unwrap();
    assert!(!output.status.success());
    assert_contains(String::from_utf8_lossy(&output.stdout), expected);
}
