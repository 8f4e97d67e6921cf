//! Rust's data as arguments and as external variables.

use std::cell::Cell;

use ir_harness::exec::Caller;
use ir_harness::prelude::*;

use crate::both::{assert_both_fail, assert_both_give};
use crate::common::{assert_contains, error_of};

#[ir_test]
fn a_string_ends_in_nul(world: &IrWorld) -> Result {
    ir!(world, fn strlen(_: ptr) -> i64; fn f(s: ptr) -> i64 { @strlen(s) });
    let jit = world.jit().compile()?;
    assert_eq!(jit.call::<i64>("f", (&"abcdef"[..3],))?, 3);
    assert_eq!(jit.call::<i64>("f", (&"ab".to_owned(),))?, 2);
    assert_eq!(jit.call::<i64>("f", (c"abcd",))?, 4);
    assert_eq!(jit.call::<i64>("f", ("",))?, 0);
    Ok(())
}

#[ir_test]
fn a_reference_leads_to_the_elements(world: &IrWorld) -> Result {
    ir!(world, fn get(a: *i64) -> i64 { a[1] } fn set(a: *i64) { a[2] = 1000; });
    let jit = world.jit().compile()?;
    let (mut list, cell) = (vec![1_i64, 2, 3], Cell::new([0_i64; 3]));
    assert_eq!(jit.call::<i64>("get", (&list,))?, 2);
    assert_eq!(jit.call::<i64>("get", (&list[1..],))?, 3);
    assert_eq!(jit.call::<i64>("get", (&list.clone().into_boxed_slice(),))?, 2);
    jit.call::<()>("set", (&mut list,))?;
    jit.call::<()>("set", (&cell,))?;
    assert_eq!((list, cell.get()), (vec![1, 2, 1000], [0, 0, 1000]));
    Ok(())
}

#[ir_test]
fn a_shared_reference_keeps_its_address_and_its_value(world: &IrWorld) -> Result {
    ir!(world, fn same(p: ptr) -> ptr { p } fn set(x: i8, p: *i8) { *p = x; });
    let (jit, list) = (world.jit().compile()?, vec![1_u8, 2]);
    assert_eq!(jit.call::<*const u8>("same", (&list,))?, list.as_ptr());
    let complaint = "`@set` wrote through argument 2, which is a shared reference";
    assert_contains(error_of(jit.call::<()>("set", (9_i8, &list))), complaint);
    assert_contains(error_of(jit.call::<()>("set", (9_i8, "text"))), complaint);
    assert_eq!(list, [1, 2]);
    Ok(())
}

#[ir_test]
fn an_external_variable_is_given_a_value(world: &IrWorld) -> Result {
    world.parse(
        "@buf = external global [2 x i16]
         define i16 @f() {
           %x = load i16, ptr getelementptr (i16, ptr @buf, i64 1)
           ret i16 %x
         }",
    )?;
    assert_contains(error_of(world.jit().compile()), "`world.jit().define_variable(");
    assert_contains(error_of(world.jit().define("buf", || 0).compile()), "use `define_variable`");
    assert_contains(
        error_of(world.jit().define_variable("buf", &1_i8).compile()),
        "of 4 bytes, but its value has 1",
    );
    assert_contains(error_of(world.jit().define_variable("f", &1).compile()), "it has: buf");
    let jit = world.jit().define_variable("buf", &[3_i16, 4]).compile()?;
    assert_eq!(jit.call::<i16>("f", ())?, 4);
    Ok(())
}

#[ir_test]
#[rstest]
#[case::recent(4, "wrote through a pointer that was kept from a reference")]
#[case::sealed(100_000, "may have used a pointer that was kept from a reference")]
fn a_kept_pointer_cannot_write_to_shared_data(
    world: &IrWorld,
    #[case] length: usize,
    #[case] complaint: &str,
) -> Result {
    world.parse(
        "@kept = global ptr null
         define void @keep(ptr %p) { store ptr %p, ptr @kept\nret void }
         define i8 @get() { %p = load ptr, ptr @kept\n%x = load i8, ptr %p\nret i8 %x }
         define void @set() { %p = load ptr, ptr @kept\nstore i8 9, ptr %p\nret void }",
    )?;
    let (jit, list) = (world.jit().compile()?, vec![1_u8; length]);
    jit.call::<()>("keep", (&list,))?;
    assert_contains(error_of(jit.call::<()>("set", ())), complaint);
    assert_eq!(list[0], 1);
    drop(list);
    assert_eq!(jit.call::<u8>("get", ())?, 1);
    jit.call::<()>("keep", (&mut vec![1_u8; length],))?;
    assert_contains(error_of(jit.call::<()>("set", ())), complaint);
    let cell = Cell::new(1_u8);
    jit.call::<()>("keep", (&cell,))?;
    jit.call::<()>("set", ())?;
    assert_eq!(cell.get(), 9);
    Ok(())
}

#[ir_test]
fn pointers_into_shared_data_keep_their_distance(world: &IrWorld) -> Result {
    world.parse(
        "define i64 @distance(ptr %from, ptr %to) {
           %a = ptrtoint ptr %from to i64
           %b = ptrtoint ptr %to to i64
           %distance = sub i64 %b, %a
           ret i64 %distance
         }
         define void @clear(ptr %from, ptr %to) { store i8 0, ptr %from\nret void }",
    )?;
    let (jit, list) = (world.jit().compile()?, vec![1_i32; 4]);
    assert_eq!(jit.call::<i64>("distance", (&list[1..2], &list))?, -4);
    assert_eq!(jit.call::<i64>("distance", (&list, &list[4..]))?, 16);
    assert_eq!(jit.call::<i64>("distance", (&list, list.as_ptr_range().end))?, 16);
    assert_contains(error_of(jit.call::<()>("clear", (&list, list.as_ptr()))), "argument 1");
    assert_eq!(list, [1; 4]);
    Ok(())
}

#[ir_test]
#[rstest]
#[case::one_too_many(0, 9, 8)]
#[case::past_all_pages(0, 1 << 30, 8)]
#[case::further_on(1000, 1, 1000)]
#[case::before(-1, 1, -1)]
fn a_write_out_of_bounds_does_not_reach_rusts_memory(
    world: &IrWorld,
    #[case] from: i64,
    #[case] count: i64,
    #[case] offset: i64,
) -> Result {
    ir!(world, fn clear(a: *i8, from: i64, count: i64) { for i in 0..count { a[from + i] = 0; } });
    let mut list = [1_u8; 2000];
    let complaint = format!("out of bounds, at offset {offset} of argument 1, which has 8 bytes");
    let jit = world.jit().compile()?;
    assert_contains(error_of(jit.call::<()>("clear", (&mut list[8..16], from, count))), &complaint);
    let interpreted = world.interpret("clear").call((&mut list[8..16], from, count));
    assert_contains(error_of(interpreted), "out of bounds");
    jit.call::<()>("clear", (&mut list[8..16], 0_i64, 8_i64))?;
    assert!((0..list.len()).all(|at| (list[at] == 0) == (8..16).contains(&at)));
    Ok(())
}

#[ir_test]
fn rust_cannot_go_past_the_end_of_an_argument_or_a_variable(world: &IrWorld) -> Result {
    world.parse(
        "@pair = global [2 x i32] [i32 1, i32 2]
         declare void @fill(ptr)
         define void @argument(ptr %p) { call void @fill(ptr %p)\nret void }
         define void @variable(ptr %p) { call void @fill(ptr @pair)\nret void }
         define { ptr, i64 } @first(ptr %p, i64 %count) {
           %half = insertvalue { ptr, i64 } poison, ptr %p, 0
           %list = insertvalue { ptr, i64 } %half, i64 %count, 1
           ret { ptr, i64 } %list
         }",
    )?;
    let fill = |count| move |caller: &mut Caller, to: *mut i32| caller.write(to, &vec![7; count]);
    for name in ["argument", "variable"] {
        assert_both_give(on_both!(world, name, (&mut [0; 2],), .define("fill", fill(2))), ());
        let results = on_both!(world, name, (&mut [0; 2],), .define("fill", fill(3)));
        assert_both_fail::<()>(results, "out of bounds");
    }
    let first = |count: u64| on_both!(world, "first", (&[1, 2], count), .define("fill", fill(0)));
    assert_both_give(first(2), vec![1, 2]);
    assert_both_fail::<Vec<i32>>(first(3), "out of bounds");
    Ok(())
}

#[ir_test]
fn pointers_in_memory_lead_to_rusts_data(world: &IrWorld) -> Result {
    world.parse(
        "declare i64 @strtol(ptr, ptr, i32)
         define i64 @parse(ptr %text, ptr %end) {
           %number = call i64 @strtol(ptr %text, ptr %end, i32 10)
           ret i64 %number
         }
         define i8 @set_and_get(ptr %table, ptr %byte) {
           %p = load ptr, ptr %table
           store i8 9, ptr %p
           %x = load i8, ptr %byte
           ret i8 %x
         }",
    )?;
    let (jit, text, mut end) = (world.jit().compile()?, c"123x", std::ptr::null());
    assert_eq!(jit.call::<i64>("parse", (text, &mut end))?, 123);
    assert_eq!(end, text.as_ptr().wrapping_add(3));
    let mut byte = 1_u8;
    assert_eq!(jit.call::<u8>("set_and_get", (&[&raw mut byte], &mut byte))?, 9);
    Ok(())
}

#[ir_test]
fn a_write_to_the_original_of_a_copy_is_not_lost(world: &IrWorld) -> Result {
    ir!(world, fn other() -> ptr; fn f(p: ptr) { store(9i8, @other()); });
    let mut byte = 1_u8;
    let pointer = &raw mut byte;
    let jit = world.jit().define("other", move || pointer).compile()?;
    assert_contains(error_of(jit.call::<()>("f", (&mut byte,))), "the original was written");
    Ok(())
}

#[ir_test]
fn memory_that_is_lent_twice_is_one_object(world: &IrWorld) {
    ir!(world,
        fn distance(a: ptr, b: ptr) -> i64 { ptrtoint(b, i64) - ptrtoint(a, i64) }
        fn overwrite(a: *i32, b: *i32) -> i32 { *a = 1; *b = 2; *a }
    );
    let (list, cell) = (vec![1, 2, 3, 4], Cell::new(0));
    assert_both_give(on_both!(world, "distance", (&list, &list)), 0_i64);
    assert_both_give(on_both!(world, "distance", (&list, &list[4..])), 16_i64);
    assert_both_give(on_both!(world, "distance", (&list[2..], &list)), -8_i64);
    assert_both_give(on_both!(world, "overwrite", (&cell, &cell)), 2);
    assert_eq!(cell.get(), 2);
    assert_both_give(on_both!(world, "overwrite", (&cell, &Cell::new(0))), 1);
}
