use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of};
use crate::parsed;

#[test]
fn a_graph_lists_each_edge_in_order() -> Result {
    let world = parsed(include_str!("every_rule.ll"));
    assert_ir_snapshot!(world.cfg("f")?, @"
    %bb#0: br -> %bb#1
    %bb#1: switch -> %bb#1, %next
    %next: invoke -> %next#1, %bb#2
    %next#1: ret
    %bb#2: unreachable
    ");
    assert_contains(error_of(world.cfg("d")), "`@d` is only declared");
    Ok(())
}

#[test]
fn a_graph_keeps_odd_names_apart() -> Result {
    let world = parsed(
        "define void @f() {\n\"a: b;\":\n  br label %\"1\"\n\"1\":\n  br label %0\n0:\n  ret void\n}",
    );
    assert_ir_snapshot!(world.cfg("f")?, @r#"
    %"a: b;": br -> %"1"
    %"1": br -> %bb#1
    %bb#1: ret
    "#);
    Ok(())
}

fn function_with_dead_code(name: &str) -> String {
    let stores: String = (0..8).map(|value| format!("store i32 {value}, ptr %p\n")).collect();
    format!("define void @{name}(ptr %p) {{\n{stores} load i32, ptr %p\n{stores} ret void\n}}\n")
}

#[test]
fn a_diff_shows_each_change_under_its_function() -> Result {
    let world = parsed(
        &(function_with_dead_code("f")
            + &function_with_dead_code("0").replace("load", "%x = load")),
    );
    assert_ir_snapshot!(world.diff("dce")?, @"
    @@ in @f
       store i32 5, ptr %p, align 4
       store i32 6, ptr %p, align 4
       store i32 7, ptr %p, align 4
    -  %load#j33 = load i32, ptr %p, align 4
       store i32 0, ptr %p, align 4
       store i32 1, ptr %p, align 4
       store i32 2, ptr %p, align 4
    @@ in @#m17
       store i32 5, ptr %p, align 4
       store i32 6, ptr %p, align 4
       store i32 7, ptr %p, align 4
    -  %x = load i32, ptr %p, align 4
       store i32 0, ptr %p, align 4
       store i32 1, ptr %p, align 4
       store i32 2, ptr %p, align 4
    ");
    assert_ir_snapshot!(world.diff("dce")?, @"no change");
    Ok(())
}

#[test]
fn a_diff_shows_what_a_rust_pass_renamed() -> Result {
    let world = parsed("@g = global i8 0\ndefine void @f() { ret void }");
    assert_ir_snapshot!(world.diff(function_pass(|f| f.as_global_value().set_name("h")))?, @"
    @@
     @g = global i8 0

    -define void @f() {
    +define void @h() {
       ret void
     }
    ");
    assert_contains(error_of(world.diff("no-such-pass")), "invalid pipeline");
    Ok(())
}

#[test]
fn a_diff_shows_a_moved_line_twice_and_the_rest_once() -> Result {
    let world = parsed(
        "define void @f(ptr %p) {
           store i8 1, ptr %p
           fence acquire
           store i8 2, ptr %p
           fence acquire
           store i8 3, ptr %p
           ret void
         }",
    );
    let sink_first = function_pass(|f| {
        let (instructions, builder) = (f.instructions(), world.context().create_builder());
        instructions[0].remove_from_basic_block();
        builder.position_before(&instructions[5]);
        builder.insert_instruction(&instructions[0], None);
    });
    assert_ir_snapshot!(world.diff(sink_first)?, @"
    @@ in @f
     define void @f(ptr %p) {
    -  store i8 1, ptr %p, align 1
       fence acquire
       store i8 2, ptr %p, align 1
       fence acquire
       store i8 3, ptr %p, align 1
    +  store i8 1, ptr %p, align 1
       ret void
     }
    ");
    Ok(())
}

#[ir_test]
fn a_diff_shows_the_target_only_where_it_changes(world: &IrWorld) -> Result {
    world.parse(
        "target datalayout = \"e\"\ntarget triple = \"i686-unknown-linux-gnu\"\ndeclare void @f()",
    )?;
    assert_eq!(world.diff("verify")?, "no change");
    assert_eq!(
        world.diff(module_pass(|_| world.set_data_layout("E")))?,
        "@@\n-target datalayout = \"e\"\n+target datalayout = \"E\"\n declare void @f()\n"
    );
    assert_eq!(
        world.diff(module_pass(|_| world.set_triple("mips")))?,
        "@@\n-target triple = \"i686-unknown-linux-gnu\"\n+target triple = \"mips\"\n declare void @f()\n"
    );
    Ok(())
}
