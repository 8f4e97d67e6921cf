//! Named structs, and fields.

use ir_harness::prelude::*;

use crate::assert_code;
use crate::common::{assert_contains, panic_of};

const THROUGH_A_POINTER: &str = "
    %0 = getelementptr %Node, ptr %p, i32 0, i32 2
    %1 = load ptr, ptr %0, align 8
    %2 = getelementptr %Node, ptr %1, i32 0, i32 1
    %3 = getelementptr %Cell, ptr %2, i32 0, i32 1
    %4 = getelementptr [4 x float], ptr %3, i64 0, i64 2
    %x = load float, ptr %4, align 4
    %5 = getelementptr %Node, ptr %p, i32 0, i32 0
    store i8 7, ptr %5, align 1";

#[ir_test]
fn the_dot_follows_pointers_and_nested_structs(world: &IrWorld) {
    let f = ir!(world,
        fn f(p: *Node) { let x = p.next.cell.weights[2]; (*p).key = 7; }
        struct Node { key: i8, cell: Cell, next: *Node }
        struct Cell { count: i32, weights: [4 x f32] }
    );
    assert_code(f.function(), THROUGH_A_POINTER);
    assert_contains(world.to_string(), "%Node = type { i8, %Cell, ptr }");
}

#[ir_test]
fn a_later_call_knows_the_fields(world: &IrWorld) {
    ir!(world, struct Node { key: i8, cell: Cell, next: *Node } struct Cell { count: i32, weights: [4 x f32] });
    let f = ir!(world, fn f(p: *%Node) { let x = p.next.cell.weights[2]; (*p).key = 7; });
    assert_code(f.function(), THROUGH_A_POINTER);
    let made = ir!(world, { let cell = %Cell { weights: zeroinitializer, count: proxy(i32) }; });
    assert_contains(
        made.cell.to_string(),
        "%cell = insertvalue %Cell { i32 poison, [4 x float] zeroinitializer }",
    );
}

#[ir_test]
fn fields_have_numbers_too(world: &IrWorld) {
    let f = ir!(world, fn f(p: *{i8, {i16, i32}}, s: {i8, i16}) { p.1.0 = s.1; });
    assert_code(
        f.function(),
        "%0 = extractvalue { i8, i16 } %s, 1
         %1 = getelementptr { i8, { i16, i32 } }, ptr %p, i32 0, i32 1
         %2 = getelementptr { i16, i32 }, ptr %1, i32 0, i32 0
         store i16 %0, ptr %2, align 2",
    );
}

#[ir_test]
fn values_are_made_read_and_changed(world: &IrWorld) -> Result {
    let f = ir!(world,
        struct Point { x: i32, y: i32 }
        #[packed] struct Line { tag: i8, from: Point, to: Point }
        static ORIGIN: Point = Point { y: 2, x: 1 };
        fn f(x: i32) -> i32 {
            let mut line = Line { tag: 0, from: *@ORIGIN, to: Point { x, y: 5 } };
            for _ in 0..3 { line.to.y += line.from.y; }
            @ORIGIN.x += 100;
            let copies = alloca([2 x Line]);
            copies[1] = line;
            let to = &copies[1].to;
            if to.x > @ORIGIN.y { to.x * 1000 + to.y + @ORIGIN.x } else { extractvalue(line, 1, 0) }
        }
    );
    assert_contains(world.to_string(), "%Line = type <{ i8, %Point, %Point }>");
    assert_eq!(world.interpret(f).call((7,))?.result::<i32>()?, 7000 + 11 + 101);
    assert_eq!(world.interpret(f).call((0,))?.result::<i32>()?, 1);
    Ok(())
}

#[ir_test]
fn a_struct_of_parsed_text_is_used_and_given_names(world: &IrWorld) -> Result {
    world.parse("%struct.Pair = type { i8, i16 }\ndeclare %struct.Pair @make()")?;
    let by_number = ir!(world, fn f(p: *%struct.Pair) -> i16 { *p = @make(); p.1 });
    ir!(world, struct struct.Pair { key: i8, value: i16 });
    let by_name = ir!(world, fn g(p: *%struct.Pair) -> i16 { *p = @make(); p.value });
    assert_eq!(by_number.to_string().replace("@f", "@g"), by_name.to_string());
    Ok(())
}

#[ir_test]
fn later_text_uses_a_struct_without_defining_it(world: &IrWorld) -> Result {
    ir!(world, struct Outer { key: i8, inner: [1 x Inner] } struct Inner { value: i16 });
    let invalid = "define void @broken(%Outer %s) {\n  %x = add i8 %x, 1\n  ret void\n}";
    assert_contains(world.parse(invalid).unwrap_err().to_string(), "does not verify");
    assert_contains(
        world.parse("@g = external global %Other").unwrap_err().to_string(),
        "<text>:1:22",
    );
    world.parse(
        "define i16 @value(%Outer %s) {\n  %v = extractvalue %Outer %s, 1, 0, 0\n  ret i16 %v\n}",
    )?;
    let f = ir!(world, fn f() -> i16 { @value(%Outer { key: 1, inner: [%Inner { value: 5 }] }) });
    assert_eq!(world.interpret(f).call(())?.result::<i16>()?, 5);
    Ok(())
}

#[ir_test]
fn a_struct_by_value_in_memory(world: &IrWorld) {
    let f = ir!(world, struct Big { cells: [9 x i8] } fn f(#[byval(Big)] p: *Big););
    assert_contains(f.to_string(), "(ptr byval(%Big))");
}

#[test]
fn what_only_the_run_can_know() {
    let world = &IrWorld::new();
    world.parse("%T = type { i8 }\n@t = external global %T").unwrap();
    ir!(world, struct Pair { key: i8, cells: *i8 });
    let messages = [
        (panic_of(|| ir!(world, { alloca(%Piar); })), "no struct `%Piar`\nit has: Pair, T"),
        (panic_of(|| ir!(world, { alloca(%Pair).kee; })), "no field `kee`\nit has: key, cells"),
        (panic_of(|| ir!(world, { alloca(%T).key; })), "its fields have numbers"),
        (panic_of(|| ir!(world, { alloca(%T).1; })), "has no field `1`"),
        (panic_of(|| ir!(world, { alloca(%Pair).key.x; })), "`i8` is no struct"),
        (panic_of(|| ir!(world, { alloca(%Pair).cells[1]; })), "to index a pointer, name it first"),
        (panic_of(|| ir!(world, { keep(%Pair { key: 1 }); })), "lacks the field `cells`"),
        (
            panic_of(|| {
                ir!(
                    world,
                    struct Pair {
                        key: i16,
                    }
                )
            }),
            "already, with other fields",
        ),
    ];
    for (message, expected) in messages {
        assert_contains(message, expected);
    }
}

#[ir_test]
fn a_second_definition_cannot_move_a_field(world: &IrWorld) {
    ir!(
        world,
        struct Point {
            x: i32,
            y: i32,
        },
        fn f() {}
    );
    let swapped = panic_of(|| {
        ir!(
            world,
            struct Point {
                y: i32,
                x: i32,
            },
            fn g() {}
        )
    });
    assert_contains(swapped, "`x` is field 0 and not 1");
}
