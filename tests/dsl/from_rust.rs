//! `#x` and `#(expr)`.

use ir_harness::prelude::*;

use crate::assert_code;

#[ir_test]
fn a_number_takes_its_type_from_the_context_or_else_from_rust(world: &IrWorld) {
    let (small, half, yes, sizes) = (3u8, 0.5f32, true, [10usize, 20]);
    let borrowed = &small;
    let f = ir!(world, fn f(n: i64, x: f64) {
        #small + n; x * #half; x + #borrowed; n - #(sizes[1] * 2);
        #small + 1; select(#yes, #half, 2.0);
    });
    assert_code(
        f.function(),
        "
        %0 = add i64 3, %n
        %1 = fmul double %x, 5.000000e-01
        %2 = fadd double %x, 3.000000e+00
        %3 = sub i64 %n, 40
        %4 = add i8 3, 1
        %5 = select i1 true, float 5.000000e-01, float 2.000000e+00",
    );
}

#[ir_test]
fn types_and_lengths(world: &IrWorld) {
    let context = world.context();
    let (ty, lanes, point) = (context.f32_type(), 2, context.opaque_struct_type("point"));
    point.set_body(&[ty.into(), ty.into()], false);
    let f = ir!(world, fn f(a: *#ty, v: <#lanes x #ty>, p: ptr) -> #point {
        a[0] = *a * 2;
        v + v;
        gep(#point, p, 0, 1);
        return {1, 2};
    });
    assert_code(
        f.function(),
        "
        %0 = load float, ptr %a, align 4
        %1 = fmul float %0, 2.000000e+00
        %2 = getelementptr float, ptr %a, i64 0
        store float %1, ptr %2, align 4
        %3 = fadd <2 x float> %v, %v
        %4 = getelementptr %point, ptr %p, i64 0, i32 1
        ret %point { float 1.000000e+00, float 2.000000e+00 }",
    );
}

#[ir_test]
fn handles_and_inkwell_values(world: &IrWorld) {
    let g = ir!(world, fn g(_: i16) -> i16;).function();
    let (n, seven) = (
        world.proxy(world.context().i16_type(), "n"),
        world.context().i16_type().const_int(7, false),
    );
    let s = ir!(world, { let x = 1 + #n * #seven; call.tail(#g(#g(2))); let same = #n; });
    assert_code(
        s.function(),
        "
        %n = call i16 @proxy.i16()
        %0 = mul i16 %n, 7
        %x = add i16 1, %0
        %1 = call i16 @g(i16 2)
        %2 = tail call i16 @g(i16 %1)",
    );
    assert_eq!(s.same, n);
}

#[ir_test]
fn a_counter_between_numbers_is_an_i64(world: &IrWorld) {
    let (limit, step) = (0, -1);
    let s = ir!(world, { for i in 5..#limit step #step { let next = i + 1; } });
    assert_eq!(s.next.get_type().get_bit_width(), 64);
    assert_eq!(
        s.function().value("i.again").unwrap().to_string(),
        "%i.again = icmp sgt i64 %i.next, 0"
    );
}

#[ir_test]
fn each_expression_is_evaluated_once_and_sees_the_users_names(world: &IrWorld) {
    struct Names(i32);
    let (mut calls, fields) = (0, Names(4));
    let s = ir!(world, { try {} cleanup { let x = 1 + #({ calls += 1; Names(fields.0).0 }); } });
    assert_eq!((calls, s.x.to_string().as_str()), (1, "%x = add i32 1, 4"));
}
