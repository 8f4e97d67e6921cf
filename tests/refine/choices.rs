use super::*;

#[test]
fn a_freeze_may_be_added_and_not_dropped() {
    let frozen = "i32 @(i32 %x) { %f = freeze i32 %x  %r = mul i32 %f, 3  ret i32 %r }";
    only_backwards("", frozen, "i32 @(i32 %x) { %r = mul i32 %x, 3  ret i32 %r }", "poison");
}

#[test]
fn a_freeze_may_take_the_value_that_the_later_function_computes() {
    refines(
        "",
        "i32 @(i32 noundef %x) { %s = add nsw i32 %x, 1000  %f = freeze i32 %s  %r = mul i32 %f, 7  ret i32 %r }",
        "i32 @(i32 noundef %x) { %s = add i32 %x, 1000  %r = mul i32 %s, 7  ret i32 %r }",
    );
}

#[test]
fn each_use_of_a_freeze_sees_one_value() {
    let before = "i8 @() { %f = freeze i8 poison  %r = add i8 %f, %f  ret i8 %r }";
    refines("", before, "i8 @() { ret i8 6 }");
    fails("", before, "i8 @() { ret i8 7 }", "returns 7");
}

#[test]
fn undef_allows_any_value_but_poison() {
    only_backwards("", "i32 @() { ret i32 undef }", "i32 @() { ret i32 poison }", "poison");
    only_backwards("", "i32 @() { ret i32 5 }", "i32 @() { ret i32 undef }", "undef");
}

#[test]
fn a_choice_does_not_hide_a_fault_that_it_has_no_part_in() {
    let function = |stored| {
        format!("i64 @(ptr %p) {{ %u = mul i64 undef, 3  store i8 {stored}, ptr %p  ret i64 %u }}")
    };
    fails("", &function(1), &function(2), "leaves the byte 0x02");
}

#[test]
fn a_nan_may_change_only_where_arithmetic_made_it() {
    let product = "double @(double %x) { %r = fmul double %x, -1.0  ret double %r }";
    let negation = "double @(double %x) { %r = fneg double %x  ret double %r }";
    refines("", product, negation);
    fails("", negation, product, "with %x = double");
}

#[test]
fn fast_math_is_never_a_fault() {
    let before = "float @(float %x) { %r = fdiv arcp float %x, 3.0  ret float %r }";
    let after = "float @(float %x) { %r = fmul arcp float %x, 0x3FD5555560000000  ret float %r }";
    undecided("", before, after, "fast-math");
}

#[test]
fn the_address_of_a_local_is_free() {
    let before = "i64 @() { %a = alloca i8  %i = ptrtoint ptr %a to i64  ret i64 %i }";
    let after =
        "i64 @() { %b = alloca i64  %a = alloca i8  %i = ptrtoint ptr %a to i64  ret i64 %i }";
    undecided("", before, after, "address");
}

#[test]
fn an_allocation_may_fail_or_be_removed() {
    let checked = "i8 @() { %p = call ptr @malloc(i64 1)  %c = icmp eq ptr %p, null
        br i1 %c, label %no, label %yes  no: ret i8 0  yes: store i8 1, ptr %p  ret i8 1 }";
    let unchecked = "i8 @() { %p = call ptr @malloc(i64 1)  store i8 1, ptr %p  ret i8 1 }";
    refines("declare ptr @malloc(i64)", checked, "i8 @() { ret i8 1 }");
    fails("declare ptr @malloc(i64)", checked, unchecked, "each allocation fails");
}

#[test]
fn memcmp_may_give_any_number_of_the_right_sign() {
    let common = r#"declare i32 @memcmp(ptr, ptr, i64)  @a = constant i8 1  @b = constant i8 9"#;
    let before = "i32 @() { %r = call i32 @memcmp(ptr @a, ptr @b, i64 1)  ret i32 %r }";
    refines(common, before, "i32 @() { ret i32 -1 }");
    fails(common, before, "i32 @() { ret i32 1 }", "returns -8");
}

#[test]
fn bcmp_may_give_any_number_but_zero() {
    let common = "declare i32 @bcmp(ptr, ptr, i64)  @a = constant i8 1  @b = constant i8 9";
    let before = "i32 @() { %r = call i32 @bcmp(ptr @a, ptr @b, i64 1)  ret i32 %r }";
    refines(common, before, "i32 @() { ret i32 1 }");
    undecided(common, before, "i32 @() { ret i32 0 }", "loosely specified");
    fails(common, &before.replace("@b,", "@a,"), "i32 @() { ret i32 1 }", "returns 0");
}

#[test]
fn an_access_that_is_aligned_by_luck_is_undefined() {
    let function = |alignment| {
        format!(
            "void @() {{ %a = alloca [4 x i32], align {alignment}
        %p = getelementptr i8, ptr %a, i64 4  store i64 0, ptr %p, align 8  ret void }}"
        )
    };
    refines("", &function(4), &function(8));
}

#[test]
fn an_operation_with_nsz_may_be_repeated() {
    let function = |flag, second| {
        format!(
            "<2 x float> @(i1 %x) {{ %a = uitofp i1 %x to float  %b = fadd {flag} float %a, %a
            %c = fadd {flag} float %a, %a  %v = insertelement <2 x float> poison, float %b, i32 0
            %r = insertelement <2 x float> %v, float {second}, i32 1  ret <2 x float> %r }}"
        )
    };
    refines("", &function("nsz", "%b"), &function("nsz", "%c"));
    fails("", &function("", "%b"), &function("nsz", "%b"), "0.0");
}
