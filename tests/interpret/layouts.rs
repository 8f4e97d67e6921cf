//! Data layouts, scalable vectors, constants and variadic calls.

use ir_harness::prelude::*;

fn result_under(header: &str, body: &str) -> Result<String> {
    let world = IrWorld::new();
    world.parse(format!("{header}\n{body}").replace(';', "\n"))?;
    Ok(world.interpret("f").call(())?.to_string())
}

#[rstest]
#[case("e", "i8 2", "<2 x i4> <1, 2>")]
#[case("E", "i8 1", "<2 x i4> <2, 1>")]
fn bytes_and_lanes_follow_the_byte_order(
    #[case] order: &str,
    #[case] byte: &str,
    #[case] lanes: &str,
) -> Result {
    let header = format!("target datalayout = \"{order}\"");
    let first_byte = "@g = global i16 258; define i8 @f() { %r = load i8, ptr @g; ret i8 %r }";
    assert_eq!(result_under(&header, first_byte)?, byte);
    let halves = "define <2 x i4> @f() { %r = bitcast i8 33 to <2 x i4>; ret <2 x i4> %r }";
    assert_eq!(result_under(&header, halves)?, lanes);
    Ok(())
}

#[rstest]
fn narrow_pointers_keep_their_objects(#[values(16, 32, 64)] width: u32) -> Result {
    let body = "@a = global i8 7; @b = global i8 9; @both = global [2 x ptr] [ptr @a, ptr @b]
        define i8 @f() {
          %second = getelementptr inbounds ptr, ptr @both, i32 1
          %first = getelementptr inbounds ptr, ptr %second, i32 -1
          %p = load ptr, ptr %first; %q = load ptr, ptr %second
          %x = load i8, ptr %p; %y = load i8, ptr %q; %r = sub i8 %y, %x; ret i8 %r
        }";
    assert_eq!(result_under(&format!("target datalayout = \"p:{width}:{width}\""), body)?, "i8 2");
    Ok(())
}

#[ir_test]
fn a_scalable_vector_has_the_chosen_length(world: &IrWorld) -> Result {
    world.parse(
        "declare i32 @llvm.vector.reduce.add.nxv2i32(<vscale x 2 x i32>)
         define i32 @f(i32 %x) {
           %p = alloca <vscale x 2 x i32>
           %one = insertelement <vscale x 2 x i32> poison, i32 %x, i32 0
           %all = shufflevector <vscale x 2 x i32> %one, <vscale x 2 x i32> poison, <vscale x 2 x i32> zeroinitializer
           store <vscale x 2 x i32> %all, ptr %p
           %back = load <vscale x 2 x i32>, ptr %p
           %sum = call i32 @llvm.vector.reduce.add.nxv2i32(<vscale x 2 x i32> %back)
           ret i32 %sum
         }",
    )?;
    assert_eq!(world.interpret("f").call((5,))?.result::<i32>()?, 20);
    assert_eq!(world.interpret("f").vscale(8).call((5,))?.result::<i32>()?, 80);
    Ok(())
}

#[rstest]
fn variadic_arguments_arrive_in_order(
    #[values(
        "x86_64-linux-gnu",
        "aarch64-linux-gnu",
        "x86_64-pc-windows-msvc",
        "armv7-linux-gnueabihf",
        ""
    )]
    triple: &str,
) -> Result {
    let body = "declare void @llvm.va_start(ptr); declare void @llvm.va_copy(ptr, ptr)
        define double @sum(i32 %unused, ...) {
          %list = alloca [4 x ptr]; %copy = alloca [4 x ptr]
          call void @llvm.va_start(ptr %list)
          %a = va_arg ptr %list, i32
          call void @llvm.va_copy(ptr %copy, ptr %list)
          %b = va_arg ptr %list, double; %c = va_arg ptr %copy, double
          %x = sitofp i32 %a to double; %y = fadd double %x, %b; %r = fadd double %y, %c
          ret double %r
        }
        define double @f() { %r = call double (i32, ...) @sum(i32 0, i32 3, double 0.25); ret double %r }";
    assert_eq!(result_under(&format!("target triple = \"{triple}\""), body)?, "double 3.5");
    Ok(())
}

#[rstest]
#[case("i686-linux-gnu", "%r = va_arg ptr %list, i32")]
#[case("wasm32", "%copy = va_arg ptr %list, ptr; %r = load i32, ptr %copy")]
fn a_variadic_copy_is_where_its_target_looks(#[case] triple: &str, #[case] read: &str) -> Result {
    let body = format!(
        "declare void @llvm.va_start(ptr); @g = global i32 7
        define i32 @first(...) {{
          %list = alloca ptr; call void @llvm.va_start(ptr %list); {read}; ret i32 %r
        }}
        define i32 @f() {{ %r = call i32 (...) @first(ptr byval(i32) @g); ret i32 %r }}"
    );
    let target = format!("target datalayout = \"p:32:32\"\ntarget triple = \"{triple}\"");
    assert_eq!(result_under(&target, &body)?, "i32 7");
    Ok(())
}

rules! {
    constant_expressions: "i64: %r = add i64 0, $ || @g = global { i8, i32 } zeroinitializer",
        "sub (i64 ptrtoint (ptr getelementptr ({ i8, i32 }, ptr @g, i32 0, i32 1) to i64), i64 ptrtoint (ptr @g to i64))" => "4",
        "ptrtoint (ptr getelementptr (i16, ptr null, i32 3) to i64)" => "6";
    an_alias: "i8: %r = load i8, ptr @$ || @g = global [2 x i8] c\"ab\"; @a = alias i8, getelementptr (i8, ptr @g, i64 1)", "g" => "97", "a" => "98";
    constructors_run_by_priority: "i8: %r = load i8, ptr @g || @g = global i8 0
        @llvm.global_ctors = appending global [2 x { i32, ptr, ptr }] [{ i32, ptr, ptr } { i32 5, ptr @a, ptr null }, { i32, ptr, ptr } { i32 $, ptr @b, ptr null }]
        define void @a() { store i8 1, ptr @g; ret void }; define void @b() { store i8 2, ptr @g; ret void }", "4" => "1", "6" => "2";
    phis_move_at_once: "i8: e: br label %l; l: %r = phi i8 [1, %e], [%b, %l]; %b = phi i8 [2, %e], [%r, %l]; %i = phi i8 [1, %e], [%n, %l]; %n = add i8 %i, 1; %c = icmp eq i8 %i, $; br i1 %c, label %x, label %l; x:", "2" => "2", "3" => "1";
    a_huge_global_costs_nothing: "i8: %p = getelementptr inbounds i8, ptr @g, i64 $; %r = load i8, ptr %p || @g = global [100000000000 x i8] zeroinitializer", "99999999999" => "0", "100000000000" => "UB out of bounds";
    compare_exchange: "{ i8, i1 }: %a = cmpxchg ptr @g, i8 $, i8 9 seq_cst seq_cst; %b = load i8, ptr @g; %r = insertvalue { i8, i1 } %a, i8 %b, 0 || @g = global i8 1", "1" => "{ 9, true }", "2" => "{ 1, false }";
    lanes_that_move since 19: "<4 x i8>: %r = call <4 x i8> @llvm.$",
        "vector.reverse.v4i8(<4 x i8> <i8 1, i8 2, i8 3, i8 4>)" => "<4, 3, 2, 1>",
        "vector.interleave2.v4i8(<2 x i8> <i8 1, i8 2>, <2 x i8> <i8 3, i8 4>)" => "<1, 3, 2, 4>",
        "vector.insert.v4i8.v2i8(<4 x i8> zeroinitializer, <2 x i8> <i8 3, i8 4>, i64 2)" => "<0, 0, 3, 4>",
        "experimental.vector.compress.v4i8(<4 x i8> <i8 1, i8 2, i8 3, i8 4>, <4 x i1> <i1 0, i1 1, i1 0, i1 1>, <4 x i8> zeroinitializer)" => "<2, 4, 0, 0>";
    masked_loads since 22: "<2 x i8>: %r = call <2 x i8> @llvm.masked.$, <2 x i1> <i1 0, i1 1>, <2 x i8> <i8 7, i8 7>) || @g = global [2 x i8] [i8 1, i8 2]",
        "load.v2i8.p0(ptr @g" => "<7, 2>", "expandload.v2i8(ptr @g" => "<7, 1>", "gather.v2i8.v2p0(<2 x ptr> <ptr null, ptr @g>" => "<7, 1>";
    constrained: "double: %r = call double @llvm.experimental.constrained.$, metadata !\"fpexcept.strict\")",
        "fdiv.f64(double 1.0, double 4.0, metadata !\"round.dynamic\"" => "0.25",
        "trunc.f64(double 2.5" => "2.0",
        "fpext.f64.f32(float 0.5" => "0.5",
        "sqrt.f64(double 2.0, metadata !\"round.upward\"" => "no model `round.upward`";
    constrained_comparison: "i1: %r = call i1 @llvm.experimental.constrained.fcmp.f64(double 1.0, double 2.0, metadata !\"$\", metadata !\"fpexcept.strict\")", "ule" => "true", "oge" => "false";
    calls_that_repeat: "i8: e: br label %l; l: %i = phi i8 [0, %e], [%r, %l]; %g = load ptr, ptr @p; %r = call i8 %g(i8 %i); %c = icmp eq i8 %r, $; br i1 %c, label %x, label %l; x: || @p = global ptr @g; define i8 @g(i8 noundef %x) { %y = add nsw i8 %x, 1; ret i8 %y }", "127" => "127", "-1" => "UB branch on poison";
    active_lanes: "<2 x i1>: %r = call <2 x i1> @llvm.get.active.lane.mask.v2i1.i8(i8 $, i8 255)", "253" => "<true, true>", "254" => "<true, false>";
}
