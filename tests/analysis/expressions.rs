use ir_harness::analysis::WrapFlags;
use ir_harness::prelude::IntPredicate::*;
use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of, panic_of};
use crate::{COUNTED, function_f};

#[ir_test]
fn an_expression_is_matched_by_kind(world: &IrWorld) {
    let f = ir!(
        world,
        fn f(n: i32, m: i64) {
            let x = udiv(zext(n, i64) * 6 + m, 4);
        }
    );
    let x = world.scev(f).of(f.x);
    let [sum, four] = x.operands()[..] else { panic!("a quotient has two operands") };
    assert_eq!(
        (x.kind(), sum.kind(), four.as_constant()),
        (ExprKind::UDiv, ExprKind::Add, Some(4))
    );
    let [product, m] = sum.operands()[..] else { panic!("the sum has two terms") };
    assert_eq!(m.as_unknown().unwrap(), f.m);
    assert_eq!(product.operands()[1].kind(), ExprKind::ZeroExtend);
    assert_eq!(product.wrap_flags(), WrapFlags { nuw: true, nsw: true, nw: false });
    assert_eq!(sum.wrap_flags(), WrapFlags::default());
    assert!(x.contains(m) && !product.contains(m));
    assert!(x.as_add_rec().is_none() && x.as_constant().is_none() && x.as_unknown().is_none());
    assert_eq!(x.ty(), world.context().i64_type().into());
}

#[ir_test]
fn a_built_expression_equals_that_of_the_same_code(world: &IrWorld) {
    let f = ir!(world, fn f(a: i32, b: i32, p: ptr) {
        let polynomial = 7 - a * b;
        let negated = -a;
        let rest = urem(a, b);
        let smax = @llvm.smax(a, b);
        let smin = @llvm.smin(a, 3);
        let umax = @llvm.umax(a, b);
        let umin = @llvm.umin(a, b);
        let wide = sext(a, i64);
        let narrow = trunc(a, i8);
        let field = gep(i16, p, zext(b, i64));
        let address = ptrtoint(p, i64);
    });
    let scev = world.scev(f);
    let (a, b, p) = (scev.of(f.a), scev.of(f.b), scev.of(f.p));
    assert_eq!(scev.of(f.polynomial), 7 - b * a);
    assert_ne!(scev.of(f.polynomial), a * b - 7);
    assert_eq!([scev.of(f.negated), scev.of(f.rest)], [-a, a.urem(b)]);
    assert_eq!([scev.of(f.smax), scev.of(f.smin)], [b.smax(a), a.smin(3)]);
    assert_eq!([scev.of(f.umax), scev.of(f.umin)], [a.umax(b), a.umin(b)]);
    assert_eq!([scev.of(f.wide), scev.of(f.narrow)], [a.sext(64), a.trunc(8)]);
    assert_eq!([scev.of(f.field), scev.of(f.address)], [p + b.zext(64) * 2, p.ptr_to_int()]);
    assert_eq!([scev.of(f.field).pointer_base(), scev.of(f.field) - p], [p, b.zext(64) * 2]);
    assert_eq!(scev.of(f.field).pointer_offset(), b.zext(64) * 2);
    let minus_one = scev.constant(world.context().i8_type(), 255);
    assert_eq!((minus_one.as_constant(), minus_one.as_unsigned()), (Some(-1), Some(255)));
}

#[ir_test]
fn sums_of_proxies_commute(world: &IrWorld) {
    let s = ir!(world, {
        let a = proxy(i64);
        let b = proxy(i64);
        let sum = a + b;
    });
    let scev = world.scev(s);
    assert_eq!(scev.of(s.sum), scev.of(s.b) + scev.of(s.a));
    assert_ne!(scev.of(s.a), scev.of(s.b));
}

#[ir_test]
fn recurrences(world: &IrWorld) {
    let f = ir!(
        world,
        fn f(n: i64) {
            let mut sum = 0;
            for i in 0..10 {
                let square = i * i;
                sum += n;
            }
        }
    );
    let scev = world.scev(f);
    let (i, n) = (scev.of(f.i).as_add_rec().unwrap(), scev.of(f.n));
    let (each, square) = (i.in_loop(), scev.of(f.square).as_add_rec().unwrap());
    assert_eq!(scev.of(f.sum), each.recurrence(i.start(), n));
    assert_eq!(square, each.recurrence(i.start(), each.recurrence(i.step(), 2)));
    assert_eq!(i + 1, each.recurrence(i.step(), 1).as_add_rec().unwrap());
    assert!(i.is_affine() && !square.is_affine());
    assert_eq!(square.at_iteration(7).as_constant(), Some(49));
    assert_eq!([scev.of(f.sum).at_scope(None), i.at_scope(each)], [n * 9, *i]);
    assert!(n.is_invariant_in(each) && !i.is_invariant_in(each));
    assert!(i.is_computable_in(each) && !n.is_computable_in(each));
    assert_contains(panic_of(|| each.recurrence(*i, 1)), "not fixed before the loop is entered");
}

#[ir_test]
fn ranges_and_predicates(world: &IrWorld) {
    let f = ir!(
        world,
        fn f(byte: i8, n: i32) {
            let x = sext(byte, i32);
            if icmp.ult(n, 50) {
                for i in 0..10i32 {
                    let inside = i + 5;
                }
            }
            let after = n + 1;
        }
    );
    let scev = world.scev(f);
    let (x, n, inside) = (scev.of(f.x), scev.of(f.n), scev.of(f.inside));
    assert_eq!((x.signed_range(), inside.unsigned_range()), (-128..=127, 5..=14));
    assert!(x.is_known(SLT, 128) && !x.is_known(SLT, 127) && !x.is_known(SGE, 127));
    assert!(n.is_known_at(ULT, 50, f.inside) && !n.is_known_at(ULT, 50, f.after));
    let guarded = n.with_guards_of(world.loops(f).all()[0]);
    assert_eq!((guarded.unsigned_range(), n.unsigned_range()), (0..=49, 0..=u32::MAX.into()));
}

#[ir_test]
fn an_address_is_delinearised(world: &IrWorld) {
    let f = ir!(world, #[flags(nsw, inbounds)] fn f(a: *f32, rows: i64, cols: i64) {
        for i in 0..rows { for j in 0..cols { let x = a[i * cols + j]; } }
        let plain = *a;
    });
    let scev = world.scev(f);
    let access = scev.delinearize(f.x).unwrap();
    assert_eq!(access.subscripts, [scev.of(f.i), scev.of(f.j)]);
    assert_eq!((access.base, access.sizes), (scev.of(f.a), vec![scev.of(f.cols)]));
    assert_eq!(access.element_size.as_constant(), Some(4));
    assert_eq!(scev.delinearize(f.plain), None);
    assert_contains(panic_of(|| scev.delinearize(f.i)), "`%i` is neither a load nor a store");
}

#[ir_test]
fn nothing_ill_typed_is_built(world: &IrWorld) {
    let f = ir!(world, fn f(small: i8, large: i64, p: ptr, q: ptr, x: f64, wide: i256) {});
    let g = ir!(world, fn g(other: i8) {});
    let scev = world.scev(f);
    let [small, large, p, q] = [scev.of(f.small), scev.of(f.large), scev.of(f.p), scev.of(f.q)];
    assert_eq!(
        panic_of(|| small + large),
        "cannot add `%small` of type `i8` and `%large` of type `i64`: their widths differ\n\
         use `zext`, `sext` or `trunc` on one"
    );
    for (message, part) in [
        (error_of(scev.try_of(f.x)), "`%x` has no expression: its type is `double`"),
        (error_of(scev.try_of(g.other)), "`%other` is in `@g`, and this analysis is of `@f`"),
        (panic_of(|| small + world.scev(g).of(g.other)), "belongs to `@g`"),
        (panic_of(|| p * 2), "cannot multiply `%p` of type `ptr`, which is a pointer"),
        (panic_of(|| p + q), "at most one may be a pointer"),
        (panic_of(|| p - q), "only from a pointer with the same base"),
        (panic_of(|| p.umax(large)), "their types differ"),
        (panic_of(|| small.is_known(EQ, large)), "their types differ"),
        (panic_of(|| small + 256), "256 does not fit the type `i8`"),
        (panic_of(|| small.udiv(0)), "by zero"),
        (panic_of(|| large.zext(8)), "cannot extend `%large` of type `i64` to 8 bits"),
        (panic_of(|| small.trunc(0)), "cannot truncate"),
        (panic_of(|| large.pointer_base()), "is not a pointer"),
        (panic_of(|| scev.of(f.wide).signed_range()), "does not fit 128 bits"),
    ] {
        assert_contains(message, part);
    }
}

#[ir_test]
fn recurrences_on_different_paths_do_not_combine(world: &IrWorld) {
    let f = ir!(
        world,
        fn f(c: i1) {
            if c { for i in 0..3 {} } else { for j in 0..3 {} }
        }
    );
    let scev = world.scev(f);
    assert_contains(panic_of(|| scev.of(f.i) + scev.of(f.j)), "on different paths");
}

#[ir_test]
fn all_lists_each_integer_and_pointer(world: &IrWorld) {
    let f = function_f(world, COUNTED);
    let names: Vec<String> = world.scev(f).all().iter().map(|(value, _)| value.name()).collect();
    assert_eq!(names, ["a", "n", "i", "p", "twice", "next", "again"]);
}

#[ir_test]
fn unnamed_values_print_as_in_the_ir_and_stay_unnamed(world: &IrWorld) -> Result {
    let f = function_f(world, "define i8 @f(i8, i8) {\n  %3 = mul i8 %1, %0\n  ret i8 %3\n}");
    let before = world.to_string();
    assert_eq!(world.scev(f).of(f.value("3")?).to_string(), "(%0 * %1)");
    assert_contains(world.scev(f).report()?, "%3 = mul i8 %1, %0\n  -->  (%0 * %1)");
    assert_eq!(world.to_string(), before);
    Ok(())
}

#[cfg(feature = "llvm22-1")]
#[ir_test]
fn the_report_is_fit_for_a_snapshot(world: &IrWorld) {
    assert_ir_snapshot!(world.scev(function_f(world, COUNTED)));
}
