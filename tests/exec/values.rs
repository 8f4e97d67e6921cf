//! Structs, vectors, slices and strings, as arguments and results.

use std::ffi::CString;

use ir_harness::exec::{Caller, Datum};
use ir_harness::prelude::*;

use crate::both::{assert_both_fail, assert_both_give, lay_out_as_rust_does};
use crate::common::{assert_contains, error_of};

#[derive(Clone, Copy, Datum, Debug, PartialEq)]
#[repr(C)]
pub struct Padded {
    pub tag: i8,
    pub count: i64,
}

#[derive(Clone, Datum, Debug, PartialEq)]
#[repr(C)]
struct Nested<T> {
    flag: bool,
    inner: Padded,
    name: String,
    rest: T,
}

/// Through a function, a closure and both results.
#[track_caller]
fn assert_round_trip<T>(ty: &str, value: T)
where
    T: Datum + Clone + PartialEq + std::fmt::Debug + 'static,
{
    let world = IrWorld::new();
    let text = format!(
        "declare {ty} @same(i8, {ty})
         define {ty} @f({ty} %x, i8 %after) {{
           %y = call {ty} @same(i8 %after, {ty} %x)
           ret {ty} %y
         }}"
    );
    world.parse(text).unwrap();
    let same = |after: i8, seen: T| {
        assert_eq!((after, &seen), (7, &value));
        seen
    };
    assert_both_give(
        on_both!(world, "f", (value.clone(), 7_i8), .define("same", same)),
        value.clone(),
    );
}

#[test]
fn each_type_crosses_in_both_directions() {
    assert_round_trip("i128", i128::MIN + 5);
    assert_round_trip("i13", -5_i16);
    assert_round_trip("i13", 8000_u16);
    assert_round_trip("{ i32, double }", (-1, 2.5));
    assert_round_trip("{ i8, i64, i32, i64, i16, i64 }", (1_i8, 2_i64, 3, 4_i64, 5_i16, 6_i64));
    assert_round_trip("<{ i8, i64, i8, i64, i64 }>", (1_i8, 2_i64, 3_i8, 4_i64, 5_i64));
    assert_round_trip("<4 x float>", [1.0_f32, 2.0, 3.0, 4.0]);
    assert_round_trip("<3 x i1>", [true, false, true]);
    assert_round_trip("<16 x i32>", std::array::from_fn::<i32, 16, _>(|it| it as i32));
    assert_round_trip("[2 x [2 x i16]]", [[1_u16, 2], [3, 4]]);
    assert_round_trip("ptr", "héllo".to_owned());
    assert_round_trip("ptr", CString::from(c"\xff"));
    assert_round_trip("{ ptr, i64 }", vec![1.5, 2.5]);
    assert_round_trip("{ ptr, i64 }", Vec::<u8>::new());
    let inner = Padded { tag: -1, count: 1 << 40 };
    let nested = Nested { flag: true, inner, name: "n".to_owned(), rest: [1, 2] };
    assert_round_trip("{ i1, { i8, i64 }, ptr, <2 x i32> }", nested);
}

#[ir_test]
fn the_code_sees_each_field_where_it_belongs(world: &IrWorld) -> Result {
    world.parse(
        "define { i64, i32 } @f({ i8, i64 } %s, <2 x i32> %v, { ptr, i64 } %slice) {
           %count = extractvalue { i8, i64 } %s, 1
           %lane = extractelement <2 x i32> %v, i32 1
           %start = extractvalue { ptr, i64 } %slice, 0
           %length = extractvalue { ptr, i64 } %slice, 1
           %end = getelementptr i32, ptr %start, i64 %length
           %at = getelementptr i32, ptr %end, i64 -1
           %last = load i32, ptr %at
           %sum = add i32 %lane, %last
           %a = insertvalue { i64, i32 } poison, i64 %count, 0
           %b = insertvalue { i64, i32 } %a, i32 %sum, 1
           ret { i64, i32 } %b
         }",
    )?;
    let (padded, list) = (Padded { tag: 1, count: 2 }, [100, 200, 300]);
    assert_both_give(on_both!(world, "f", (padded, [10, 20], (&list, list.len()))), (2_i64, 320));
    let swapped = on_both!(world, "f", ((2_i64, 1_i8), [10, 20], vec![1]));
    assert_both_fail::<(i64, i32)>(swapped, "({ i64, i8 }, [2 x i32], { ptr, i64 })");
    let three_lanes = on_both!(world, "f", (padded, [1, 2, 3], vec![1]));
    assert_both_fail::<(i64, i32)>(three_lanes, "[3 x i32]");
    let read_wrongly = on_both!(world, "f", (padded, [1, 2], vec![1]));
    assert_both_fail::<(i64, f32)>(read_wrongly, "has the type `{ i64, i32 }");
    Ok(())
}

const BUMP: &str = "
    declare void @see(ptr, i64)
    define void @bump(ptr %list) {
      %at = getelementptr { i8, i64 }, ptr %list, i64 1
      %old = load { i8, i64 }, ptr %at
      %new = insertvalue { i8, i64 } %old, i64 9, 1
      store { i8, i64 } %new, ptr %at
      call void @see(ptr %list, i64 2)
      ret void
    }";

#[ir_test]
fn a_struct_with_padding_crosses_by_reference(world: &IrWorld) -> Result {
    lay_out_as_rust_does(world)?;
    world.parse(BUMP)?;
    let [old, new] = [2, 9].map(|count| Padded { tag: 1, count });
    let see = |caller: &mut Caller, list: *mut Padded, length: usize| {
        assert_eq!(caller.slice(list, length)?, [old, new]);
        caller.write(list, &Padded { tag: 3, count: 4 })
    };
    let (mut native, mut interpreted) = ([old; 2], vec![old; 2]);
    world.jit().define("see", see).compile()?.call::<()>("bump", (&mut native,))?;
    world.interpret("bump").define("see", see).call((&mut interpreted,))?;
    assert_eq!(native, [Padded { tag: 3, count: 4 }, new]);
    assert_eq!(interpreted, native);
    Ok(())
}

#[ir_test]
fn a_struct_that_the_module_lays_out_otherwise_is_refused(world: &IrWorld) -> Result {
    world.parse(BUMP)?;
    let mut list = [Padded { tag: 1, count: 2 }; 2];
    let results = on_both!(world, "bump", (&mut list,), .define("see", |_: *mut u8, _: u64| ()));
    assert_both_fail::<()>(results, "`[2 x { i8, i64 }]` has 24 with fields at [0, 4, 12, 16]");
    Ok(())
}

#[ir_test]
fn a_bad_string_is_an_error(world: &IrWorld) -> Result {
    ir!(
        world,
        fn same(p: ptr) -> ptr {
            p
        }
    );
    assert_both_fail::<String>(on_both!(world, "same", (std::ptr::null::<u8>(),)), "is null");
    assert_both_fail::<String>(on_both!(world, "same", (64 as *const u8,)), "0x40");
    assert_both_fail::<String>(on_both!(world, "same", (c"\xff",)), "is not UTF-8");
    let unterminated = world.interpret("same").call((b"abc",))?.result::<String>();
    assert_contains(error_of(unterminated), "out of bounds");
    Ok(())
}

#[ir_test]
fn a_poison_field_is_an_error(world: &IrWorld) -> Result {
    world.parse(
        "define { i8, i8 } @f(i8 %x) {
           %y = add nsw i8 %x, 1
           %r = insertvalue { i8, i8 } zeroinitializer, i8 %y, 1
           ret { i8, i8 } %r
         }",
    )?;
    let run = world.interpret("f").call((127_i8,))?;
    assert_contains(error_of(run.result::<(i8, i8)>()), "poison, from the signed overflow");
    Ok(())
}

#[ir_test]
fn a_reference_that_is_too_small_for_its_attributes_is_refused(world: &IrWorld) -> Result {
    world.parse("define void @f(ptr sret([4 x i32]) %out) { store [4 x i32] zeroinitializer, ptr %out\nret void }")?;
    let error = error_of(world.jit().compile()?.call::<()>("f", (&mut [1; 3],)));
    assert_contains(error, "has 12 bytes, but its attributes need 16");
    Ok(())
}

#[ir_test]
fn a_string_does_not_run_on_into_the_next_variable(world: &IrWorld) -> Result {
    world.parse(
        r#"@unended = constant [2 x i8] c"ab"
           @next = constant [3 x i8] c"cd\00"
           define ptr @f() { ret ptr @unended }"#,
    )?;
    assert_both_fail::<String>(on_both!(world, "f", ()), "out of bounds");
    Ok(())
}
