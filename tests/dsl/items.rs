//! Statics, attributes, text, and what the module has already.

use ir_harness::prelude::*;

use crate::common::assert_contains;

#[ir_test]
fn statics(world: &IrWorld) {
    let m = ir!(world,
        static COUNT: i64 = 3;
        #[internal, constant, align = 16] static TABLE: [2 x {i8, ptr}] = [{1, @COUNT}, {-1, null}];
        #[thread_local] static ELSEWHERE: f32;
        static TEXT: [3 x i8] = c"hi";
        fn f() -> i8 { *@COUNT += 1; @TEXT[1] }
    );
    assert_eq!(m.COUNT.to_string(), "@COUNT = global i64 3");
    assert_eq!(m.ELSEWHERE.to_string(), "@ELSEWHERE = external thread_local global float");
    assert_eq!(m.TEXT.to_string(), r#"@TEXT = global [3 x i8] c"hi\00""#);
    assert_eq!(
        m.TABLE.to_string(),
        "@TABLE = internal constant [2 x { i8, ptr }] [{ i8, ptr } { i8 1, ptr @COUNT }, { i8, ptr } { i8 -1, ptr null }], align 16"
    );
    assert_eq!(world.jit().compile().unwrap().call::<u8>("f", ()).unwrap(), b'i');
}

#[ir_test]
fn attributes(world: &IrWorld) {
    ir!(world,
        /// A comment is no attribute.
        #[internal, fastcc, nounwind, uwtable, memory(argmem: read), align(32), "target-cpu" = "a\"b"]
        fn f(#[noalias, align = 8, dereferenceable(16)] p: ptr, #[byval({i8, f64})] s: ptr) -> #[zeroext] i8 { 0 }
    );
    let text = world.to_string();
    assert_contains(
        &text,
        "define internal fastcc zeroext i8 @f(ptr noalias align 8 dereferenceable(16) %p, ptr byval({ i8, double }) %s) #0 align 32",
    );
    assert_contains(&text, r#"{ nounwind memory(argmem: read) uwtable "target-cpu"="a\22b" }"#);
}

#[ir_test]
fn text_and_other_items_name_each_other(world: &IrWorld) -> Result {
    ir!(world,
        "define i32 @in_text(i32 %x) {\n  %y = call i32 @in_dsl(i32 %x)\n  ret i32 %y\n}"
        #[internal] fn in_dsl(x: i32) -> i32 { x * *@FACTOR }
        fn f() -> i32 { @in_text(5) + 1 }
        static FACTOR: i32 = 3;
    );
    assert_eq!(world.jit().compile()?.call::<i32>("f", ())?, 16);
    Ok(())
}

#[ir_test]
fn text_alone(world: &IrWorld) -> Result {
    ir!(
        world,
        r#"define void @f() { callbr void asm "", "!i"() to label %a [label %a] a: ret void }"#
    );
    assert_eq!(world.function("f")?.with_opcode("callbr").len(), 1);
    Ok(())
}

#[ir_test]
fn what_the_module_has_is_called_declared_again_and_defined(world: &IrWorld) -> Result {
    world.parse("declare i16 @later(i16)\ndefine i16 @\"two words\"(i16 %x) {\n  ret i16 %x\n}")?;
    ir!(world, fn f() -> i16 { 1 + @later(@"two words"(20)) });
    ir!(
        world,
        fn f() -> i16;,
        fn later(x: i16) -> i16 {
            x * 2
        }
    );
    assert_eq!(world.jit().compile()?.call::<i16>("f", ())?, 41);
    Ok(())
}

#[ir_test]
fn a_string_may_hold_any_characters(world: &IrWorld) {
    let f = ir!(world, fn "größe \"3\"], (a::b) {"() { #[!"kind\"1\""("]\\\n")] keep(1); });
    assert_eq!(f.function().name(), "größe \"3\"], (a::b) {");
    assert_contains(world.to_string(), r#"!{!"]\\\0A"}"#);
}
