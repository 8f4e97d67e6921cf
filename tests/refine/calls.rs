use super::*;

const CALL: &str = "call void @g(ptr %p)";

#[test]
fn a_callee_sees_memory_as_it_is_at_the_call() {
    let before =
        format!("void @(ptr %p) {{ store i8 1, ptr %p  {CALL}  store i8 2, ptr %p  ret void }}");
    let after = format!("void @(ptr %p) {{ {CALL}  store i8 2, ptr %p  ret void }}");
    fails("declare void @g(ptr) nounwind", &before, &after, "which can read the byte 0x01");
    refines("declare void @g(ptr) nounwind memory(write)", &before, &after);
    let pure = "declare void @g(ptr) memory(none)";
    undecided(pure, &before, &after, "throws");
    let handler = "declare i32 @p(...)  define void @h() personality ptr @p { ret void }";
    fails(&format!("{pure}  {handler}"), &before, &after, "throws");
}

#[test]
fn a_callee_may_write_to_what_it_was_ever_given() {
    let function = |result| {
        format!(
            "i8 @() {{ %p = alloca i8  {CALL}  store i8 1, ptr %p  call void @g(ptr null)
            %v = load i8, ptr %p  ret i8 {result} }}"
        )
    };
    fails("declare void @g(ptr)", &function("%v"), &function("1"), "overwrites");
    refines("declare void @g(ptr nocapture)", &function("%v"), &function("1"));
}

#[test]
fn a_callee_may_never_return() {
    let (call, division) = ("call void @g()", "%r = udiv i32 1, %x");
    let function = |first, second| format!("i32 @(i32 %x) {{ {first}  {second}  ret i32 %r }}");
    let (before, after) = (function(call, division), function(division, call));
    fails("declare void @g() nounwind", &before, &after, "never returns");
    refines("declare void @g() nounwind willreturn", &before, &after);
}

#[test]
fn an_exception_must_reach_its_cleanup() {
    let declarations =
        "declare void @g()  declare void @clean() nounwind  declare i32 @__gxx_personality_v0(...)";
    let before = "void @() personality ptr @__gxx_personality_v0 {
        invoke void @g() to label %end unwind label %pad  end: ret void
        pad: %e = landingpad { ptr, i32 } cleanup  call void @clean()  resume { ptr, i32 } %e }";
    fails(declarations, before, "void @() { call void @g()  ret void }", "calls @clean()");
}

#[test]
fn calls_that_change_nothing_may_be_merged() {
    let before = "i32 @(i32 %x) { %a = call i32 @g(i32 %x)  %b = call i32 @g(i32 %x)  %r = sub i32 %a, %b  ret i32 %r }";
    let after = "i32 @(i32 %x) { ret i32 0 }";
    let pure = "declare i32 @g(i32) memory(read) nounwind willreturn";
    refines(pure, before, after);
    fails(pure, after, before, "calls @g");
    fails("declare i32 @g(i32)", before, after, "calls @g");
}

#[test]
fn a_local_that_is_only_lent_may_be_replaced() {
    let declarations = "declare void @g(ptr nocapture) nounwind
        declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)";
    let before = "void @(ptr noalias sret(i64) %p) { %t = alloca i64  call void @g(ptr %t)
        call void @llvm.memcpy.p0.p0.i64(ptr %p, ptr %t, i64 8, i1 false)  ret void }";
    refines(
        declarations,
        before,
        &format!("void @(ptr noalias sret(i64) %p) {{ {CALL}  ret void }}"),
    );
}

#[test]
fn a_pointer_from_outside_can_be_called() {
    let function = |argument| format!("void @(ptr %f) {{ call void %f(i8 {argument})  ret void }}");
    refines("", &function(1), &function(1));
    fails("", &function(1), &function(2), "calls a pointer with (i8 2)");
}

#[test]
fn a_loop_that_never_ends_is_judged_by_its_calls() {
    let function = |step| {
        format!(
            "void @() {{ e: br label %l  l: %i = phi i8 [0, %e], [%n, %l]  call void @g(i8 %i)
            %n = add i8 %i, {step}  br label %l }}"
        )
    };
    refines("declare void @g(i8) nounwind", &function(1), &function(1));
    fails("declare void @g(i8) nounwind", &function(1), &function(2), "calls @g(i8 2)");
}

#[test]
fn what_only_llvm_knows_of_a_library_function_is_undecided() {
    let common = r#"target triple = "x86_64-unknown-linux-gnu"  declare i32 @chmod(ptr, i32)"#;
    let function = |attribute| {
        format!("i32 @(ptr %p) {{ %r = call i32 @chmod(ptr {attribute} %p, i32 0)  ret i32 %r }}")
    };
    undecided(common, &function(""), &function("readonly"), "LLVM knows what `@chmod` does");
}

#[test]
fn what_is_printed_counts_and_how_does_not() {
    let common = r#"declare i32 @printf(ptr, ...)  declare i32 @puts(ptr)
        @line = constant [4 x i8] c"hi\0A\00"  @word = constant [3 x i8] c"hi\00""#;
    let function = |call| format!("void @() {{ call i32 {call}  ret void }}");
    let before = function("(ptr, ...) @printf(ptr @line)");
    refines(common, &before, &function("@puts(ptr @word)"));
    fails(common, &before, &function("@puts(ptr @line)"), "before: prints no more");
}

#[test]
fn a_variadic_function_gets_more_arguments() {
    let function = |end| {
        format!(
            "i32 @(...) {{ %l = alloca ptr  call void @llvm.va_start(ptr %l)  %a = va_arg ptr %l, i32  {end}  ret i32 %a }}"
        )
    };
    let (one, two) = (function(""), function("%b = va_arg ptr %l, i32"));
    only_backwards("declare void @llvm.va_start(ptr)", &one, &two, "out of bounds");
}

#[test]
fn a_callee_does_not_write_through_a_copy_of_a_readonly_argument() {
    let function = |result| {
        format!(
            "i8 @() {{ %p = alloca i8  store i8 1, ptr %p  {CALL}  %v = load i8, ptr %p  ret i8 {result} }}"
        )
    };
    refines("declare void @g(ptr readonly)", &function("%v"), &function("1"));
}

#[test]
fn one_callee_may_change_nothing_at_one_call_only() {
    let function = "void @() { call void @g() memory(none)  call void @g()  ret void }";
    refines("declare void @g()", function, function);
}

#[test]
fn a_fault_in_a_late_round_of_calls_is_found() {
    let function = |odd| {
        format!(
            "void @(i8 %n) {{ e: br label %l  l: %i = phi i8 [0, %e], [%next, %l]
        %odd = {odd}  call void @g(i8 %odd)  %next = add i8 %i, 1
        %c = icmp slt i8 %next, %n  br i1 %c, label %l, label %x  x: ret void }}"
        )
    };
    fails(
        "declare void @g(i8)",
        &function("add i8 %i, 28"),
        &function("add nsw i8 %i, 28"),
        "%n = i8 101",
    );
}

#[test]
fn a_pad_may_be_entered_for_an_exception_that_it_does_not_name() {
    let declarations =
        "@A = external constant i8  declare void @g()  declare void @handle() nounwind
        declare i32 @__gxx_personality_v0(...)  declare i32 @llvm.eh.typeid.for(ptr)";
    let function = |clauses: &str, is_for_a: &str| {
        format!(
            "void @() personality ptr @__gxx_personality_v0 {{
            invoke void @g() to label %end unwind label %pad
            pad: %e = landingpad {{ ptr, i32 }} {clauses}
            %selector = extractvalue {{ ptr, i32 }} %e, 1  %id = call i32 @llvm.eh.typeid.for(ptr @A)
            %matches = icmp eq i32 %selector, %id  br i1 {is_for_a}, label %handler, label %other
            handler: call void @handle()  br label %end
            other: resume {{ ptr, i32 }} %e
            end: ret void }}"
        )
    };
    let [careless, cleanup] =
        ["catch ptr @A", "cleanup catch ptr @A"].map(|it| function(it, "true"));
    only_backwards(declarations, &cleanup, &careless, "calls @handle()");
    refines(
        declarations,
        &function("filter [1 x ptr] zeroinitializer", "true"),
        &function("cleanup", "true"),
    );
    fails(declarations, &function("catch ptr @A", "%matches"), &cleanup, "calls @handle()");
}

#[rstest]
#[case("writeonly")]
#[case("initializes((0, 8))")]
#[cfg(feature = "llvm22-1")]
fn both_sides_may_read_back_what_a_callee_may_have_written(#[case] promise: &str) {
    let function = |promise| {
        format!("i64 @(ptr {promise} %p) {{ call void @g()  %v = load i64, ptr %p  ret i64 %v }}")
    };
    refines("declare void @g()", &function(promise), &function(promise));
    fails("declare void @g()", &function(""), &function(promise), "poison");
}

#[test]
fn a_write_makes_only_its_own_bytes_readable() {
    let (store, load) = ("store i8 0, ptr %p", "%v = load i8, ptr %q");
    let function = |promise, first, second| {
        format!(
            "i8 @(ptr {promise} %p) {{ %q = getelementptr i8, ptr %p, i64 1
            {first}  {second}  ret i8 %v }}"
        )
    };
    refines("", &function("writeonly", store, load), &function("writeonly", load, store));
    fails("", &function("", store, load), &function("writeonly", store, load), "poison");
}

#[test]
fn a_call_that_refines_two_earlier_ones_may_stand_for_either() {
    let reader = "declare i8 @g(ptr) memory(argmem: read) nounwind willreturn";
    let function = |first, second| {
        format!(
            "i8 @() {{ %p = alloca i8  store i8 {first}, ptr %p  %a = call i8 @g(ptr %p)
            store i8 {second}, ptr %p  %b = call i8 @g(ptr %p)  ret i8 %b }}"
        )
    };
    undecided(reader, &function("undef", "poison"), &function("undef", "0"), "several earlier");
    fails(reader, &function("0", "1"), &function("0", "0"), "returns");
}

#[rstest]
#[case::capture("memory(write)", "", "nocapture")]
#[case::read("memory(read)", "", "writeonly")]
fn a_call_repeated_with_more_attributes_is_no_fault(
    #[case] effects: &str,
    #[case] first: &str,
    #[case] second: &str,
) {
    let callee = format!("declare void @g(ptr) {effects}");
    let function = |first, second| {
        format!(
            "void @(ptr %p) {{ call void @g(ptr {first} %p)  call void @g(ptr {second} %p)  ret void }}"
        )
    };
    undecided(&callee, &function(first, second), &function(first, second), "is repeated");
    fails(&callee, &function(first, first), &function(first, second), "rules that out");
}

#[test]
fn a_repeated_call_is_not_taken_for_the_next_one_with_poison() {
    let writer = "declare i8 @g(i8) memory(write)";
    let function = |result| {
        format!(
            "i8 @(i8 %x) {{ %a = call i8 @g(i8 0)  %b = call i8 @g(i8 0)  %c = call i8 @g(i8 %x)
            ret i8 {result} }}"
        )
    };
    refines(writer, &function("%b"), &function("%b"));
    fails(writer, &function("%b"), &function("%c"), "returns");
}
