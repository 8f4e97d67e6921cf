//! What executed code prints.

use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of};

const PRINTS: &str = r#"
    @stdout = external global ptr
    @stderr = external global ptr
    @format = constant [9 x i8] c"%d %.1f\0A\00"
    @text = constant [3 x i8] c"ab\00"
    declare i32 @printf(ptr, ...)
    declare i32 @__printf_chk(i32, ptr, ...)
    declare i32 @fprintf(ptr, ptr, ...)
    declare i32 @dprintf(i32, ptr, ...)
    declare i32 @puts(ptr)
    declare i32 @putchar(i32)
    declare i32 @setvbuf(ptr, ptr, i32, i64)
    declare i64 @fwrite(ptr, i64, i64, ptr)
    declare i64 @write(i32, ptr, i64)
    define i32 @f(i32 %n) {
      %out = load ptr, ptr @stdout
      %err = load ptr, ptr @stderr
      call i32 @setvbuf(ptr %out, ptr null, i32 0, i64 4096)
      %length = call i32 (ptr, ...) @printf(ptr @format, i32 %n, double 0.5)
      call i32 @puts(ptr @text)
      call i32 @putchar(i32 33)
      call i64 @write(i32 1, ptr @text, i64 3)
      call i64 @fwrite(ptr @text, i64 1, i64 1, ptr %out)
      call i32 (i32, ptr, ...) @__printf_chk(i32 1, ptr @text)
      call i32 (i32, ptr, ...) @dprintf(i32 1, ptr @format, i32 2, double 1.0)
      call i32 (ptr, ptr, ...) @fprintf(ptr %err, ptr @format, i32 3, double 4.0)
      call i64 @write(i32 2, ptr @text, i64 2)
      ret i32 %length
    }"#;

fn expected(number: i32) -> String {
    format!("{number} 0.5\nab\n!ab\0aab2 1.0\n")
}

#[ir_test]
fn each_way_to_print_is_captured_in_order(world: &IrWorld) -> Result {
    world.parse(PRINTS)?;
    let (jit, run) = (world.jit().compile()?, world.interpret("f").call((7,))?);
    assert_eq!((jit.call::<i32>("f", (7,))?, run.result::<i32>()?), (6, 6));
    assert_eq!([jit.printed(), run.printed()], [expected(7), expected(7)]);
    assert_eq!([&jit.stderr(), run.stderr()], [b"3 4.0\nab"; 2]);
    jit.call::<i32>("f", (8,))?;
    assert_eq!(jit.printed(), expected(7) + &expected(8));
    jit.clear_output();
    assert_eq!((jit.stdout(), jit.stderr()), (vec![], vec![]));
    Ok(())
}

#[test]
fn threads_do_not_mix_their_output() {
    let start = std::sync::Barrier::new(3);
    let print = |number: i32| -> Result {
        let world = IrWorld::new();
        world.parse(PRINTS)?;
        let jit = world.jit().compile()?;
        start.wait();
        (0..2000).try_for_each(|_| jit.call::<i32>("f", (number,)).map(drop))?;
        assert!(jit.printed() == expected(number).repeat(2000));
        Ok(())
    };
    std::thread::scope(|scope| {
        (0..3).for_each(|number| _ = scope.spawn(move || print(number).unwrap()));
    });
}

#[ir_test]
fn output_survives_a_crash_inside_printf(world: &IrWorld) -> Result {
    ir!(world, fn puts(_: ptr) -> i32; fn say(text: ptr) { @puts(text); });
    let jit = world.jit().compile()?;
    jit.call::<()>("say", ("before",))?;
    assert_contains(error_of(jit.call::<()>("say", (64 as *const u8,))), "SIGSEGV");
    jit.call::<()>("say", ("after",))?;
    assert_eq!(jit.printed(), "before\nafter\n");
    Ok(())
}

#[ir_test]
fn inherited_output_is_not_kept(world: &IrWorld) -> Result {
    world.parse(PRINTS)?;
    let jit = world.jit().inherit_output().compile()?;
    assert_eq!(jit.call::<i32>("f", (7,))?, 6);
    assert_eq!(jit.printed(), "");
    Ok(())
}

#[ir_test]
fn the_jit_keeps_what_goes_straight_to_a_descriptor(world: &IrWorld) -> Result {
    world.parse(
        r#"@mode = constant [2 x i8] c"w\00"
           @parts = constant [2 x { ptr, i64 }] [{ ptr, i64 } { ptr @mode, i64 1 }, { ptr, i64 } { ptr @mode, i64 1 }]
           declare i64 @writev(i32, ptr, i32)
           declare ptr @fdopen(i32, ptr)
           declare i32 @fputc(i32, ptr)
           declare i32 @close(i32)
           declare void @perror(ptr)
           define i64 @f() {
             %size = call i64 @writev(i32 1, ptr @parts, i32 2)
             %file = call ptr @fdopen(i32 1, ptr @mode)
             call i32 @fputc(i32 33, ptr %file)
             call i32 @close(i32 -1)
             call void @perror(ptr @mode)
             call void @perror(ptr null)
             ret i64 %size
           }"#,
    )?;
    let jit = world.jit().compile()?;
    assert_eq!((jit.call::<i64>("f", ())?, jit.printed()), (2, "ww!".to_owned()));
    assert_eq!(jit.stderr(), b"w: Bad file descriptor\nBad file descriptor\n");
    Ok(())
}
