use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of};

#[ir_test]
fn what_a_loop_computes(world: &IrWorld) -> Result {
    let f = ir!(
        world,
        fn square(n: i8) -> i8 {
            let mut sum = 0;
            for i in 0..n {
                let odd = 2 * i + 1;
                sum += odd;
            }
            sum
        }
    );
    let run = world.interpret(f).watch(f.odd).call((4i8,))?;
    assert_eq!(run.result::<i8>()?, 16);
    assert_eq!(run.values::<i8>(f.odd)?, [1, 3, 5, 7]);
    assert_eq!(world.interpret(f).call((11i8,))?.result::<i8>()?, 121);
    Ok(())
}

#[ir_test]
fn undefined_behaviour_is_an_error(world: &IrWorld) {
    let f = ir!(world, fn f(i: i64) {
        let a = alloca([4 x i32]);
        store(1i32, gep(i32, a, i));
    });
    world.interpret(f).call((3i64,)).unwrap();
    let error = world.interpret(f).call((4i64,)).unwrap_err();
    assert!(error.to_string().contains("out of bounds"), "{error}");
}

#[ir_test]
fn an_error_has_the_rule_the_values_the_origin_and_the_calls(world: &IrWorld) -> Result {
    world.parse(
        "define i32 @divide(i32 %a, i32 %b) {
           %q = udiv i32 %a, %b
           ret i32 %q
         }
         define i32 @f(i32 %x) {
           %r = add nsw i32 %x, 2
           %s = call i32 @divide(i32 12, i32 %r)
           ret i32 %s
         }",
    )?;
    assert_eq!(world.interpret("f").call((2,))?.result::<i32>()?, 3);
    insta::assert_snapshot!(world.interpret("f").call((i32::MAX,)).unwrap_err(), @r"
    undefined behaviour: division by poison
      at `%q = udiv i32 %a, %b` in `@divide`
      with %a = i32 12, %b = i32 poison
      the poison came from the signed overflow of `%r = add nsw i32 %x, 2`
      called by `%s = call i32 @divide(i32 12, i32 %r)` in `@f`
    ");
    Ok(())
}

#[ir_test]
fn a_mutable_reference_gets_what_was_written(world: &IrWorld) -> Result {
    let f = ir!(world, fn f(to: *i32, from: *i32, n: i64) {
        for i in 0..n { to[i] = from[i] * 2; }
    });
    let mut doubled = [0; 3];
    world.interpret(f).call((&mut doubled, &[1, 2, 3], 3i64))?;
    assert_eq!(doubled, [2, 4, 6]);
    Ok(())
}

#[ir_test]
fn an_exception_reaches_the_pad_that_catches_its_type(world: &IrWorld) -> Result {
    world.parse(
        "@_ZTIi = external constant ptr
         @_ZTId = external constant ptr
         declare i32 @__gxx_personality_v0(...)
         declare ptr @__cxa_allocate_exception(i64)
         declare void @__cxa_throw(ptr, ptr, ptr)
         declare ptr @__cxa_begin_catch(ptr)
         declare void @__cxa_end_catch()
         define void @throws() personality ptr @__gxx_personality_v0 {
           %e = call ptr @__cxa_allocate_exception(i64 4)
           store i32 41, ptr %e
           invoke void @__cxa_throw(ptr %e, ptr @_ZTIi, ptr null) to label %never unwind label %pad
         pad:
           landingpad { ptr, i32 } catch ptr @_ZTId
           br label %never
         never:
           unreachable
         }
         define i32 @f() personality ptr @__gxx_personality_v0 {
           invoke void @throws() to label %done unwind label %pad
         pad:
           %pair = landingpad { ptr, i32 } catch ptr @_ZTIi
           %handle = extractvalue { ptr, i32 } %pair, 0
           %object = call ptr @__cxa_begin_catch(ptr %handle)
           %value = load i32, ptr %object
           call void @__cxa_end_catch()
           ret i32 %value
         done:
           ret i32 0
         }",
    )?;
    assert_eq!(world.interpret("f").call(())?.result::<i32>()?, 41);
    Ok(())
}

#[ir_test]
fn a_watched_store_gives_its_addresses(world: &IrWorld) -> Result {
    ir!(world, fn f(a: *i32) { for i in 0i64..3 { a[i + 1] = a[i]; } });
    let f = world.function("f")?;
    let (load, store) = (f.with_opcode("load")[0], f.with_opcode("store")[0]);
    let run = world.interpret(f).watch(load).watch(store).call((&mut [7, 0, 0, 0],))?;
    assert_eq!(run.addresses(load)?[1..], run.addresses(store)?[..2]);
    let (read, written) = (run.accesses(load)?[1], run.accesses(store)?[0]);
    assert!(written.is_write && !read.is_write && written.time < read.time && read.size == 4);
    assert_contains(
        error_of(world.interpret(f).call((&mut [0; 4],))?.addresses(load)),
        "was not watched",
    );
    Ok(())
}

#[ir_test]
fn a_closure_stands_for_a_declared_function(world: &IrWorld) -> Result {
    world.parse("declare i8 @g(i8)\ndefine i8 @f(i8 %x) { %y = add nsw i8 %x, 1\n%r = call i8 @g(i8 %y)\nret i8 %r }")?;
    let with_g = || world.interpret("f").define("g", |x: i8| x * 2);
    assert_eq!(with_g().call((-4i8,))?.result::<i8>()?, -6);
    assert_contains(error_of(with_g().call((127i8,))), "`@g` is called with poison");
    assert_contains(error_of(with_g().call((1i32,))), "is called with (i32)");
    assert_contains(error_of(with_g().call((1i8,))?.result::<f32>()), "is read as `f32`");
    assert_contains(
        error_of(world.interpret("f").define("g", |x: i64| x).call((1i8,))),
        "has the type `i64 (i64)`",
    );
    assert_contains(
        error_of(with_g().define("h", || ()).call((1i8,))),
        "declares no function `@h`",
    );
    assert_contains(error_of(world.interpret("f").call((1i8,))), "give it a closure");
    Ok(())
}

#[ir_test]
fn a_seed_makes_the_free_choices(world: &IrWorld) -> Result {
    world.parse("define i64 @f() { %r = freeze i64 poison\nret i64 %r }")?;
    let with_seed = |seed| world.interpret("f").seed(seed).call(())?.result::<i64>();
    assert_eq!(world.interpret("f").call(())?.result::<i64>()?, 0);
    assert_eq!(with_seed(1)?, with_seed(1)?);
    assert_ne!(with_seed(1)?, with_seed(2)?);
    Ok(())
}

#[ir_test]
fn each_limit_ends_a_run(world: &IrWorld) -> Result {
    world.parse(
        "define void @spins() { br label %again\nagain: br label %again }
         define void @recurses() { call void @recurses()\nret void }
         define void @allocates(i64 %size) { alloca i8, i64 %size\nret void }",
    )?;
    assert_contains(
        error_of(world.interpret("spins").step_limit(1000).call(())),
        "within 1000 instructions",
    );
    assert_contains(error_of(world.interpret("recurses").call(())), "more than 100000 calls");
    world.interpret("allocates").memory_limit(1000).call((1000i64,))?;
    assert_contains(
        error_of(world.interpret("allocates").memory_limit(1000).call((1001i64,))),
        "1000 bytes",
    );
    assert_contains(error_of(world.interpret("allocates").call((-1i64,))), "raise `memory_limit`");
    Ok(())
}

#[ir_test]
fn an_error_has_source_lines_and_the_owner_of_a_stack_object(world: &IrWorld) -> Result {
    world.parse(
        r#"define void @clear(ptr %p) !dbg !3 {
             store i16 0, ptr %p, align 1, !dbg !4
             ret void
           }
           define void @f() {
             %cell = alloca i8
             call void @clear(ptr %cell)
             ret void
           }
           !llvm.dbg.cu = !{!0}
           !llvm.module.flags = !{!2}
           !0 = distinct !DICompileUnit(language: DW_LANG_C99, file: !1, emissionKind: FullDebug)
           !1 = !DIFile(filename: "clear.c", directory: "")
           !2 = !{i32 2, !"Debug Info Version", i32 3}
           !3 = distinct !DISubprogram(name: "clear", file: !1, unit: !0, type: !5, spFlags: DISPFlagDefinition)
           !4 = !DILocation(line: 7, scope: !3)
           !5 = !DISubroutineType(types: !{})"#,
    )?;
    insta::assert_snapshot!(world.interpret("f").call(()).unwrap_err(), @r"
    undefined behaviour: access out of bounds: 2 bytes at offset 0, in an object of 1 bytes
      at `store i16 0, ptr %p, align 1` in `@clear` (clear.c:7)
      with %p = ptr %cell in `@f`
      called by `call void @clear(ptr %cell)` in `@f`
    ");
    Ok(())
}

#[ir_test]
fn an_error_names_the_variadic_arguments(world: &IrWorld) -> Result {
    world.parse(crate::boundary::with_declarations(
        r#"target triple = "x86_64-pc-windows-msvc"
           define i64 @first(...) {
             %list = alloca ptr
             call void @llvm.va_start(ptr %list)
             %next = load ptr, ptr %list
             %r = load i64, ptr %next
             ret i64 %r
           }"#,
    ))?;
    let error = world.interpret("first").call(()).unwrap_err().to_string();
    assert!(error.contains("%next = ptr the variadic arguments"), "{error}");
    Ok(())
}

#[ir_test]
fn a_chain_of_musttail_calls_is_not_nested(world: &IrWorld) -> Result {
    for (name, marker) in [("chained", "musttail"), ("nested", "")] {
        world.parse(format!(
            "define i32 @{name}(i32 %n, i32 %sum) {{
               %own = alloca i32
               %done = icmp eq i32 %n, 0
               br i1 %done, label %end, label %again
             end:
               ret i32 %sum
             again:
               %m = sub i32 %n, 1
               %more = add i32 %sum, %n
               %r = {marker} call i32 @{name}(i32 %m, i32 %more)
               ret i32 %r
             }}"
        ))?;
    }
    let run = |name: &str| world.interpret(name).depth_limit(100).call((1000, 0));
    assert_eq!(run("chained")?.result::<i32>()?, 500_500);
    assert!(run("nested").unwrap_err().to_string().contains("more than 100 calls"));
    Ok(())
}
