//! Analyses, held against execution.

use ir_harness::ErrorKind;
use ir_harness::prelude::*;
use rstest::rstest;

use crate::common::assert_contains;

#[track_caller]
fn check_fails(result: Result, kind: ErrorKind, part: &str) {
    let error = result.unwrap_err();
    assert_contains(error.to_string(), part);
    assert_eq!(error.kind(), kind);
}

#[ir_test]
#[rstest]
fn llvm_is_right_about_a_nest(
    world: &IrWorld,
    #[values("verify", "loop(loop-rotate)", "default<O2>")] pipeline: &str,
) -> Result {
    ir!(world, #[flags(nsw, inbounds)] fn f(#[noalias] a: *i32, b: *i32, n: i64) -> i64 {
        let mut sum = 0;
        for i in 0..n {
            for j in i..n {
                a[2 * j] = b[j] + a[2 * j + 1];
                sum += j;
            }
        }
        sum
    });
    world.run(pipeline)?;
    world.check_analyses("f")
}

#[ir_test(cases = 24)]
fn llvm_is_right_about_generated_programs(
    world: &IrWorld,
    #[strategy = programs()] program: Program,
) -> Result {
    program.build(world)?;
    // A case that is undecided is set aside, and the property fails if all are.
    world.check_analyses(*world.functions().last().expect("a program has a function"))
}

#[ir_test]
fn a_wrong_expression_range_or_count_is_a_fault(world: &IrWorld) -> Result {
    let f = ir!(
        world,
        fn square(n: i8) -> i8 {
            let mut sum = 0;
            for i in 0..n {
                let odd = 2 * i + 1;
                let next = sum + odd;
                sum = next;
            }
            sum
        }
    );
    let (scev, each) = (world.scev(f), world.loops(f).all()[0]);
    let (i, n, claims) = (scev.of(f.i), scev.of(f.n), || world.claims(f));
    (claims().equals(f.next, (i + 1) * (i + 1)).signed_range(f.i, 0..=126))
        .unsigned_range(f.odd, 1..=253)
        .trip_count(each, n)
        .max_backedge_taken_count(each, n - 1)
        .check()?;
    for (wrong, seen) in [
        (claims().equals(f.next, i * 3 + 1), "it is 9, and the expression is 7"),
        (claims().signed_range(f.odd, 1..=127), "it is -127"),
        (claims().unsigned_range(f.i, 0..=100), "it is 101"),
        (claims().trip_count(each, n + 1), "its header ran"),
        (claims().max_backedge_taken_count(each, n.udiv(2)), "its header ran"),
    ] {
        check_fails(wrong.check(), ErrorKind::Fault, seen);
    }
    Ok(())
}

#[ir_test]
fn pointers_that_may_alias_are_made_to(world: &IrWorld) {
    let f = ir!(world, fn f(a: *i32, b: *i32) {
        let read = load(i32, a);
        let write = store(read, b);
    });
    let claim = world.claims(f).no_alias(f.read, f.write);
    check_fails(claim.check(), ErrorKind::Fault, "they touch 4 and 4 bytes");
}

#[ir_test]
fn accesses_of_different_iterations_may_meet(world: &IrWorld) -> Result {
    let f = ir!(world, fn shift(a: *i32, n: i64) {
        for i in 0..n {
            let read = load(i32, gep(i32, a, i));
            let write = store(read, gep(i32, a, i + 1));
        }
    });
    world.claims(f).no_alias(f.read, f.write).check()
}

#[ir_test]
#[rstest]
#[case::no_answer("ret i8 %x", "no claim about `@f` that a run could test")]
#[case::undefined("%y = add i8 %x, 1 \n unreachable", "every run had undefined behaviour")]
#[case::no_model(r#"%y = add i8 %x, 1 call void asm "nop", ""() ret i8 %y"#, "inline assembly")]
#[case::poison("%y = add nuw i8 255, 255 \n ret i8 %y", "no run of `@f` tested")]
fn checking_nothing_is_no_pass(world: &IrWorld, #[case] body: &str, #[case] why: &str) -> Result {
    world.parse(format!("define i8 @f(i8 %x) {{ {body} }}"))?;
    check_fails(world.check_analyses("f"), ErrorKind::Undecided, why);
    Ok(())
}

#[ir_test]
fn each_of_your_own_claims_must_be_tested(world: &IrWorld) -> Result {
    world.parse("define i8 @f(i8 %x) { ret i8 %x \n dead: %y = and i8 %x, 1 \n ret i8 %y }")?;
    let f = world.function("f")?;
    let claims = world.claims(f).signed_range(f.value("x")?, -128..=127);
    let result = claims.signed_range(f.value("y")?, 0..=1).check();
    check_fails(result, ErrorKind::Undecided, "tested the claim that `%y` is in 0..=1");
    Ok(())
}
