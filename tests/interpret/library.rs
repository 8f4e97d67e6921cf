//! The library's undefined behaviour, on either side of each boundary, and its refusals.

use ir_harness::ErrorKind;
use ir_harness::prelude::*;
use rstest::rstest;

use crate::common::assert_contains;

const DECLARATIONS: &str = r#"
    @text = constant [4 x i8] c"abc\00"
    @decimal = constant [3 x i8] c"%d\00"
    @string = constant [3 x i8] c"%s\00"
    @invalid = constant [3 x i8] c"%y\00"
    @largest = constant [11 x i8] c"2147483647\00"
    @too_large = constant [11 x i8] c"2147483648\00"
    @stdout = external global ptr
    declare ptr @malloc(i64) declare ptr @calloc(i64, i64) declare ptr @realloc(ptr, i64)
    declare void @free(ptr) declare ptr @_Znwm(i64) declare ptr @_Znam(i64)
    declare void @_ZdlPvm(ptr, i64) declare ptr @__rust_alloc(i64, i64)
    declare void @__rust_dealloc(ptr, i64, i64) declare i64 @strlen(ptr)
    declare ptr @strcpy(ptr, ptr) declare ptr @memcpy(ptr, ptr, i64)
    declare i32 @memcmp(ptr, ptr, i64) declare i32 @printf(ptr, ...)
    declare i32 @sprintf(ptr, ptr, ...) declare i32 @fputs(ptr, ptr) declare i32 @abs(i32)
    declare i32 @isdigit(i32) declare i32 @atoi(ptr)
    declare i64 @strtol(ptr, ptr, i32) declare i32 @__cxa_guard_acquire(ptr)
    declare void @__cxa_guard_release(ptr) declare void @__cxa_end_catch() declare void @abort()
    declare ptr @fopen(ptr, ptr) declare x86_fp80 @sinl(x86_fp80) declare i32 @sqrt(i32)"#;

/// Runs instructions that are separated by semicolons.
fn run(body: &str) -> Result {
    let world = IrWorld::new();
    let body = body.replace(';', "\n");
    world.parse(format!("{DECLARATIONS}\ndefine void @f() {{ {body} \n ret void }}")).unwrap();
    world.interpret("f").call(()).map(drop)
}

/// The body has `GOOD|BAD` between braces.
#[rstest]
#[case(
    "%p = call ptr @malloc(i64 4); call void @free(ptr %p); call void @free(ptr {null|%p})",
    "freed"
)]
#[case("%p = call ptr {@malloc|@_Znwm}(i64 4); call void @free(ptr %p)", "matching allocator")]
#[case(
    "%p = call ptr {@_Znwm|@_Znam}(i64 4); call void @_ZdlPvm(ptr %p, i64 4)",
    "matching allocator"
)]
#[case("%p = call ptr @_Znwm(i64 4); call void @_ZdlPvm(ptr %p, i64 {4|5})", "another size")]
#[case(
    "%p = call ptr @__rust_alloc(i64 8, i64 4); call void @__rust_dealloc(ptr %p, i64 8, i64 {4|8})",
    "another alignment"
)]
#[case(
    "%p = call ptr @malloc(i64 4); %q = call ptr @realloc(ptr %p, i64 2); store i8 0, ptr {%q|%p}",
    "freed"
)]
#[case("%p = call ptr {@calloc(i64 1, |@malloc(}i64 4); call i64 @strlen(ptr %p)", "never written")]
#[case("%p = alloca i8; store i8 {0|1}, ptr %p; call i64 @strlen(ptr %p)", "out of bounds")]
#[case("%p = alloca [{4|3} x i8]; call ptr @strcpy(ptr %p, ptr @text)", "out of bounds")]
#[case(
    "%p = alloca i64; store i32 65, ptr %p; %q = getelementptr i8, ptr %p, i64 {2|1}; call ptr @strcpy(ptr %q, ptr %p)",
    "overlap"
)]
#[case(
    "%p = alloca i64; %q = getelementptr i8, ptr %p, i64 2; call ptr @memcpy(ptr %q, ptr %p, i64 {2|3})",
    "overlap"
)]
#[case("call i32 @memcmp(ptr @text, ptr @largest, i64 {4|5})", "out of bounds")]
#[case("call i32 (ptr, ...) @printf(ptr @decimal{, i32 1|})", "more conversions")]
#[case(
    "call i32 (ptr, ...) @printf(ptr @decimal, {i32|i64} 1)",
    "`i64`, where the format takes `i32`"
)]
#[case("call i32 (ptr, ...) @printf(ptr @decimal, i32 {0|poison})", "printing poison")]
#[case("call i32 (ptr, ...) @printf(ptr {@decimal|@invalid}, i32 0)", "not valid")]
#[case("call i32 (ptr, ...) @printf(ptr @string, ptr {@text|null})", "null pointer")]
#[case(
    "%p = alloca i32; store i32 0, ptr %p; call i32 (ptr, ptr, ...) @sprintf(ptr %p, ptr @string, ptr {@text|%p})",
    "overlap"
)]
#[case("call i32 @abs(i32 {-2147483647|-2147483648})", "lowest number")]
#[case("call i32 @isdigit(i32 {255|256})", "neither a character")]
#[case("call i32 @atoi(ptr {@largest|@too_large})", "does not fit")]
#[case(
    "%g = alloca i64; store i64 0, ptr %g; call i32 @__cxa_guard_acquire(ptr %g); {call void @__cxa_guard_release(ptr %g)|}; call i32 @__cxa_guard_acquire(ptr %g)",
    "needs that variable"
)]
#[case(
    "%end = alloca ptr, align {8|4}; call i64 @strtol(ptr @text, ptr %end, i32 16)",
    "misaligned"
)]
#[case("{|call void @__cxa_end_catch()}", "has not begun")]
#[case("{|call void @abort()}", "aborted, by `abort`")]
fn one_side_of_a_boundary_is_a_fault(#[case] body: &str, #[case] rule: &str) -> Result {
    let [before, good, bad, after] = body.split(['{', '|', '}']).collect::<Vec<_>>()[..] else {
        panic!("the body has one pair of sides")
    };
    run(&[before, good, after].concat())?;
    let error = run(&[before, bad, after].concat()).unwrap_err();
    assert_contains(error.to_string(), rule);
    assert_eq!(error.kind(), ErrorKind::Fault);
    Ok(())
}

#[rstest]
#[case("call ptr @fopen(ptr @text, ptr @text)", "`@fopen`")]
#[case("%file = alloca i8; call i32 @fputs(ptr @text, ptr %file)", "streams other than")]
#[case("call x86_fp80 @sinl(x86_fp80 0xK00000000000000000000)", "`@sinl` of `x86_fp80`")]
#[case("call i32 @sqrt(i32 4)", "`@sqrt` with another type")]
#[case("call ptr @malloc(i64 -1)", "bytes of memory")]
fn what_has_no_model_is_named(#[case] body: &str, #[case] name: &str) {
    let error = run(body).unwrap_err();
    assert_contains(error.to_string(), name);
    assert_eq!(error.kind(), ErrorKind::Undecided);
}
