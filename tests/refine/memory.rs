use super::*;

#[test]
fn pointers_may_overlap_unless_they_say_otherwise() {
    let body = "{ store i32 1, ptr %p  store i32 2, ptr %q  %v = load i32, ptr %p";
    let pair = |parameters| {
        ["%v", "1"].map(|result| format!("i32 @({parameters}) {body}  ret i32 {result} }}"))
    };
    let [before, after] = pair("ptr %p, ptr %q");
    fails("", &before, &after, "%p = ptr object 0, %q = ptr object 0");
    let [before, after] = pair("ptr noalias %p, ptr %q");
    refines("", &before, &after);
}

#[test]
fn an_overlap_that_metadata_rules_out_is_no_fault() {
    let tags = r#"!0 = !{!"root"}  !1 = !{!"int", !5}  !2 = !{!"float", !5}
        !3 = !{!1, !1, i64 0}  !4 = !{!2, !2, i64 0}  !5 = !{!"char", !0}  !6 = !{!5, !5, i64 0}
        !7 = !{!"pair", !1, i64 0, !2, i64 4}  !8 = !{!7, !1, i64 0}  !9 = !{!7, !2, i64 4}"#;
    let pair = |tag| {
        ["%v", "1"].map(|result| {
            format!(
                "i32 @(ptr %p, ptr %q) {{ store i32 1, ptr %p, !tbaa !3  store i32 2, ptr %q, !tbaa {tag}
                %v = load i32, ptr %p, !tbaa !3  ret i32 {result} }}"
            )
        })
    };
    for [before, after] in ["!4", "!9"].map(pair) {
        refines(tags, &before, &after);
    }
    for [before, after] in ["!3", "!6", "!8"].map(pair) {
        fails(tags, &before, &after, "returns 1");
    }
}

#[rstest]
#[case("%v = load i32, ptr %p, align 8", "misaligned")]
#[case("%v = load i64, ptr %p, align 4", "out of bounds")]
#[case("%v = load i32, ptr %p  store i32 %v, ptr %p", "constant memory")]
fn an_access_may_not_ask_for_more(#[case] access: &str, #[case] expected: &str) {
    let after = format!("void @(ptr %p) {{ {access}  ret void }}");
    only_backwards("", "void @(ptr %p) { %v = load i32, ptr %p  ret void }", &after, expected);
}

#[test]
fn pointers_in_memory_lead_to_more_memory() {
    let function = |value| {
        format!(
            "void @(ptr %p) {{ %q = load ptr, ptr %p  %r = load ptr, ptr %q  store i8 {value}, ptr %r  ret void }}"
        )
    };
    fails("", &function(1), &function(2), "leaves the byte 0x02 at object 2");
}

#[test]
fn a_visible_global_may_hold_anything() {
    let load = "i32 @() { %v = load i32, ptr @g  ret i32 %v }";
    fails("@g = global i32 3", load, "i32 @() { ret i32 3 }", "@g holds i32 0");
    refines("@g = constant i32 3", load, "i32 @() { ret i32 3 }");
}

#[test]
fn a_block_that_is_returned_is_compared_and_a_local_is_not() {
    let function = |place, value| {
        format!(
            "ptr @() {{ %a = alloca i8  %h = call ptr @malloc(i64 1)  store i8 {value}, ptr {place}  ret ptr %h }}"
        )
    };
    refines("declare ptr @malloc(i64)", &function("%a", 1), &function("%a", 2));
    fails("declare ptr @malloc(i64)", &function("%h", 1), &function("%h", 2), "0x02");
}

#[test]
fn volatile_accesses_stay_and_keep_their_order() {
    let (store, load) = ("store volatile i8 1, ptr %p", "load volatile i8, ptr %q");
    let function =
        |first, second| format!("void @(ptr %p, ptr %q) {{ {first}  {second}  ret void }}");
    fails("", &function(store, load), &function(load, store), "stores 1 to 1 volatile");
    fails("", &function(store, load), &function(store, ""), "loads 1 volatile");
}

#[test]
fn an_atomic_ordering_may_not_get_weaker() {
    let function = |ordering| {
        format!("void @(ptr %p) {{ store atomic i8 1, ptr %p {ordering}, align 1  ret void }}")
    };
    only_backwards("", &function("release"), &function("monotonic"), "so strong an ordering");
    only_backwards("", &function("monotonic"), &function("unordered"), "so strong an ordering");
}

#[test]
fn two_pointers_may_be_the_ends_of_a_range() {
    let function = |step| {
        format!("i64 @(ptr %begin, ptr %end) {{ e: br label %l
        l: %p = phi ptr [%begin, %e], [%q, %l]  %n = phi i64 [0, %e], [%m, %l]  %m = add i64 %n, {step}
        %q = getelementptr inbounds i64, ptr %p, i64 1  %c = icmp eq ptr %q, %end
        br i1 %c, label %x, label %l  x: ret i64 %n }}")
    };
    fails("", &function(1), &function(2), "%end = ptr object 0 +");
}

#[test]
fn null_has_contents_where_it_is_valid() {
    let before = "i8 @() null_pointer_is_valid { %v = load i8, ptr null  ret i8 %v }";
    fails("", before, "i8 @() { ret i8 0 }", "bytes at 0x0");
}

#[test]
fn a_volatile_copy_to_a_local_may_be_split() {
    let common = "declare void @llvm.memcpy.p0.p0.i64(ptr, ptr, i64, i1)";
    let before = "void @(ptr %p) { %a = alloca i16  call void @llvm.memcpy.p0.p0.i64(ptr %a, ptr %p, i64 2, i1 true)  ret void }";
    let after = "void @(ptr %p) { %a = alloca i16  %v = load volatile i16, ptr %p, align 1  store volatile i16 %v, ptr %a  ret void }";
    refines(common, before, after);
}

#[test]
fn lanes_that_share_a_byte_may_pass_through_memory() {
    let before = "<4 x i1> @(<4 x i1> %v) { ret <4 x i1> %v }";
    let through_memory = |stored| {
        format!(
            "<4 x i1> @(<4 x i1> %v) {{ %a = alloca i8  %w = xor <4 x i1> %v, {stored}
        store <4 x i1> %w, ptr %a  %r = load <4 x i1>, ptr %a  ret <4 x i1> %r }}"
        )
    };
    refines("", before, &through_memory("zeroinitializer"));
    fails("", before, &through_memory("<i1 0, i1 1, i1 0, i1 0>"), "returns");
}

#[test]
fn a_constant_address_past_null_is_no_poison_where_null_is_valid() {
    let computed = "ptr @() null_pointer_is_valid { %p = getelementptr inbounds i8, ptr null, i64 8  ret ptr %p }";
    let folded = |attribute| {
        format!("ptr @() {attribute} {{ ret ptr getelementptr inbounds (i8, ptr null, i64 8) }}")
    };
    refines("", computed, &folded("null_pointer_is_valid"));
    fails("", computed, &folded(""), "poison");
}

#[cfg(feature = "llvm22-1")]
#[test]
fn a_masked_load_may_become_a_plain_one_of_its_alignment() {
    let head = "<2 x i32> @(ptr dereferenceable(8) %p, <2 x i1> %mask)";
    let masked = format!(
        "{head} {{ %r = call <2 x i32> @llvm.masked.load.v2i32.p0(ptr align 4 %p, <2 x i1> %mask, <2 x i32> zeroinitializer)
        ret <2 x i32> %r }}"
    );
    let plain = |alignment| {
        format!(
            "{head} {{ %all = load <2 x i32>, ptr %p, align {alignment}
            %r = select <2 x i1> %mask, <2 x i32> %all, <2 x i32> zeroinitializer  ret <2 x i32> %r }}"
        )
    };
    assert!(!matches!(verdict("", &masked, &plain(4)), Verdict::Fails(_)));
    fails("", &masked, &plain(8), "misaligned");
}

#[test]
fn a_null_argument_leads_to_argument_memory_where_it_is_valid() {
    let function = |effects| {
        format!(
            "i8 @(ptr %p) null_pointer_is_valid {effects} {{ %v = load i8, ptr %p  ret i8 %v }}"
        )
    };
    refines("", &function(""), &function("memory(argmem: read)"));
    fails("", &function(""), &function("memory(none)"), "poison");
}

#[test]
fn noalias_holds_for_null_too_where_that_is_valid() {
    let function = |promise, result| {
        format!(
            "i8 @(ptr {promise} %p, ptr %q) null_pointer_is_valid {{
            store i8 1, ptr %p  store i8 2, ptr %q  %v = load i8, ptr %p  ret i8 {result} }}"
        )
    };
    let verdict = verdict("", &function("noalias", "%v"), &function("noalias", "1"));
    assert!(!matches!(verdict, Verdict::Fails(_)), "{verdict}");
    fails("", &function("", "%v"), &function("", "1"), "returns 1");
}
