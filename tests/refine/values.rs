use super::*;

#[test]
fn a_failure_shows_the_smallest_input_and_both_outcomes() {
    let before = "i32 @(i32 %x) { %r = add i32 %x, 2  ret i32 %r }";
    let after = "i32 @(i32 %x) { %r = add nsw i32 %x, 2  ret i32 %r }";
    let Verdict::Fails(text) = verdict("", before, after) else { panic!("it is wrong") };
    assert_eq!(
        text,
        "with %x = i32 2147483646
  before: returns -2147483648
  after:  returns poison, from the signed overflow of `%r = add nsw i32 %x, 2`"
    );
}

#[test]
fn a_small_domain_is_exhausted_with_poison() {
    let before = "i8 @(i8 %x) { %r = mul i8 %x, 2  ret i8 %r }";
    let evidence = refines("", before, "i8 @(i8 %x) { %r = shl i8 %x, 1  ret i8 %r }");
    assert_eq!((evidence.inputs, evidence.is_exhaustive), (257, true));
}

#[test]
fn a_success_names_the_blocks_that_never_ran() {
    let before = "i32 @(i32 %x) { %low = and i32 %x, 1  %c = icmp eq i32 %low, 2
        br i1 %c, label %never, label %end  never: ret i32 1  end: ret i32 0 }";
    let evidence = refines("", before, "i32 @(i32 %x) { ret i32 0 }");
    assert_eq!(evidence.blocks_not_run, ["%never before"]);
    assert!(evidence.to_string().contains("not a proof"));
}

#[rstest]
#[case("%v = add i64 %x, 0")]
#[case("%v = xor i64 %x, 8317987319222330741")]
#[case("%m = mul i64 %x, 6364136223846793005  %v = add i64 %m, 1442695040888963407")]
#[case("%s = lshr i64 %x, 17  %v = add i64 %s, 99")]
#[case("%v = sub i64 %y, %x")]
#[case("%l = load i64, ptr %p  %v = mul i64 %l, 77")]
fn one_value_in_many_is_found(#[case] computation: &str) {
    let before = format!(
        "i1 @(i64 %x, i64 %y, ptr %p) {{ {computation}  %c = icmp eq i64 %v, 81985529216486  ret i1 %c }}"
    );
    fails("", &before, "i1 @(i64 %x, i64 %y, ptr %p) { ret i1 false }", "after:  returns");
}

#[test]
fn nested_conditions_are_met_one_by_one() {
    let before = "i32 @(i32 %x, i32 %y, i32 %z) {
        %a = mul i32 %x, 3  %c = icmp eq i32 %a, 123456789  br i1 %c, label %two, label %no
        two: %b = add i32 %y, %x  switch i32 %b, label %no [ i32 5, label %no  i32 987654321, label %three ]
        three: %d = xor i32 %z, %y  %e = icmp eq i32 %d, 555555  br i1 %e, label %yes, label %no
        yes: ret i32 1  no: ret i32 0 }";
    fails("", before, "i32 @(i32 %x, i32 %y, i32 %z) { ret i32 0 }", "%x = i32 41152263");
}

#[test]
fn poison_and_special_floats_are_inputs() {
    let select = "i1 @(i1 %a, i1 %b) { %r = select i1 %a, i1 %b, i1 false  ret i1 %r }";
    let and = "i1 @(i1 %a, i1 %b) { %r = and i1 %a, %b  ret i1 %r }";
    only_backwards("", select, and, "%b = i1 poison");
    let sum = "float @(float %x) { %r = fadd float %x, 0.0  ret float %r }";
    fails("", sum, "float @(float %x) { ret float %x }", "%x = float -0");
}

#[test]
fn a_long_loop_is_run_to_its_end() {
    let before = "i32 @() { e: br label %l
        l: %i = phi i32 [0, %e], [%n, %l]  %n = add i32 %i, 1  %c = icmp ult i32 %n, 50000
        br i1 %c, label %l, label %x  x: ret i32 %n }";
    refines("", before, "i32 @() { ret i32 50000 }");
    fails("", before, "i32 @() { ret i32 49999 }", "before: returns 50000");
}

#[test]
fn a_function_must_still_end() {
    let endless = "void @(i32 %x) { br label %l  l: br label %l }";
    fails("", "void @(i32 %x) { ret void }", endless, "did not end");
}

#[test]
fn undefined_behaviour_allows_anything_but_decides_nothing() {
    refines("", "i8 @(i32 %x) { unreachable }", "i8 @(i32 %x) { ret i8 1 }");
    let before = "i32 @(i32 %x) { %z = and i32 %x, 0  %r = udiv i32 1, %z  ret i32 %r }";
    undecided("", before, "i32 @(i32 %x) { ret i32 1 }", "undefined behaviour on each input");
}

#[test]
fn what_has_no_model_is_undecided() {
    let before = r#"i32 @() { %r = call i32 asm "rdtsc", "=r"()  ret i32 %r }"#;
    undecided("", before, "i32 @() { ret i32 0 }", "inline assembly");
}

#[rstest]
#[case(
    "sse2.psrai.w",
    "i32 99",
    "ashr <8 x i16> %v, <i16 15, i16 15, i16 15, i16 15, i16 15, i16 15, i16 15, i16 15>"
)]
#[case(
    "sse2.psll.w",
    "<8 x i16> <i16 1, i16 0, i16 0, i16 0, i16 9, i16 9, i16 9, i16 9>",
    "add <8 x i16> %v, %v"
)]
#[case("sse2.pavg.w", "<8 x i16> %v", "add <8 x i16> %v, zeroinitializer")]
fn an_x86_intrinsic_has_its_meaning(#[case] name: &str, #[case] second: &str, #[case] same: &str) {
    let ty = if second.starts_with('<') { "<8 x i16>" } else { "i32" };
    let common = format!("declare <8 x i16> @llvm.x86.{name}(<8 x i16>, {ty})");
    let function =
        |body: &str| format!("<8 x i16> @(<8 x i16> %v) {{ %r = {body}  ret <8 x i16> %r }}");
    let before = function(&format!("call <8 x i16> @llvm.x86.{name}(<8 x i16> %v, {second})"));
    refines(&common, &before, &function(same));
    fails(&common, &before, &function("sub <8 x i16> zeroinitializer, %v"), "returns");
}

#[test]
fn conditions_with_no_branch_between_them_are_met_together() {
    let function = |result| {
        format!("i32 @(i32 %x, i32 %y) {{ %a = xor i32 %x, %y  %c = icmp eq i32 %a, 912345671
        %d = icmp eq i32 %y, 55512  %e = and i1 %c, %d  %r = select i1 %e, i32 {result}, i32 0  ret i32 %r }}")
    };
    fails("", &function(1), &function(2), "%y = i32 55512");
}

#[test]
fn a_change_that_no_run_can_show_does_not_pass() {
    let sum = |flag| format!("float @(float %x) {{ %r = fadd {flag} float %x, %x  ret float %r }}");
    undecided("", &sum(""), &sum("reassoc"), "fast-math flags");
    undecided(
        "",
        "zeroext i8 @() { ret i8 0 }",
        "signext i8 @() { ret i8 0 }",
        "calling convention",
    );
    let call = |convention| format!("void @() {{ call {convention} void @g()  ret void }}");
    fails("declare void @g()", &call(""), &call("fastcc"), "calling convention");
}
