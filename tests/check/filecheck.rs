use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of};
use crate::parsed;

const SQUARE: &str = "define i32 @square(i32 %x) {\n  %y = mul i32 %x, %x\n  ret i32 %y\n}";

#[test]
fn directives_and_variables_match_the_module() -> Result {
    let patterns = "CHECK-LABEL: @square(
                    CHECK-SAME: i32 [[X:%.*]])
                    CHECK-NEXT: [[Y:%.*]] = mul i32 [[X]], [[X]]
                    CHECK-NOT: add
                    CHECK: ret i32 [[Y]]";
    parsed(SQUARE).filecheck(patterns)?;
    assert!(parsed(&SQUARE.replace("ret i32 %y", "ret i32 %x")).filecheck(patterns).is_err());
    Ok(())
}

#[test]
fn a_failure_shows_the_pattern_and_the_input_near_it() {
    let error = parsed(SQUARE).filecheck("CHECK: @square\nCHECK-NEXT: %y = add i32").unwrap_err();
    assert_ir_snapshot!(error, @r#"
    FileCheck failed
    <patterns>:2:13: error: CHECK-NEXT: expected string not found in input
    CHECK-NEXT: %y = add i32
                ^
    <input>:4:19: note: scanning from here
    define i32 @square(i32 %x) {
                      ^
    <input>:5:2: note: possible intended match here
     %y = mul i32 %x, %x
     ^

    the input near line 4:
         1 | ; ModuleID = '<text>'
         2 | source_filename = "<text>"
         3 |
    >    4 | define i32 @square(i32 %x) {
         5 |   %y = mul i32 %x, %x
         6 |   ret i32 %y
         7 | }
    "#);
    assert_contains(format!("{error:?}"), "at tests/check/filecheck.rs:");
}

#[rstest]
#[case::prefixes(FileCheck::new("A: a\nB: b\nCHECK: z").prefixes(["A", "B"]), "a b", "b a")]
#[case::text_variable(FileCheck::new("CHECK: [[T]]").define("T", "i8"), "i8", "i16")]
#[case::number(FileCheck::new("CHECK: [[#N + 1]]").define("#N", 4), "5", "4")]
#[case::implicit(FileCheck::new("CHECK: a").implicit_check_not("b"), "a c", "a b")]
#[case::implicit_alone(FileCheck::new("").implicit_check_not("b"), "a", "b")]
#[case::full_lines(FileCheck::new("CHECK: a").match_full_lines(), " a\n", "a b\n")]
#[case::whitespace(FileCheck::new("CHECK: a b").strict_whitespace(), "a b", "a  b")]
#[case::count(FileCheck::new("CHECK-COUNT-2: a"), "a a", "a")]
#[case::literal(FileCheck::new("CHECK{LITERAL}: [[a]]"), "[[a]]", "a")]
#[case::saved_on_windows(
    FileCheck::new("\u{feff}CHECK: a\r\nCHECK-NEXT: b"),
    "a\r\nb",
    "a\r\n\r\nb"
)]
fn each_flag_decides(#[case] patterns: FileCheck, #[case] good: &str, #[case] bad: &str) -> Result {
    assert_contains(error_of(patterns.check(bad)), "FileCheck failed");
    patterns.check(good)
}

#[rstest]
#[case::nothing("", "no `CHECK:` line")]
#[case::only_a_comment("COM: CHECK: a", "no `CHECK:` line")]
#[case::empty_pattern("CHECK:", "empty check string")]
#[case::suffix(
    "CHECK: a\nCHECK-NXT: z",
    "line 2 of the patterns would be ignored: `CHECK-NXT` is no directive; did you mean `CHECK-NEXT:`?"
)]
#[case::prefix("CHECK: a\n; CHEKC: z", "did you mean `CHECK:`?")]
#[case::prefix_before_suffix("CHECK: a\nCHEK-NOT: a", "did you mean `CHECK-NOT:`?")]
#[case::short_prefix("CHECK: a\nChek: z", "did you mean `CHECK:`?")]
#[case::both_halves("CHECK: a\nCHCK-LABLE: z", "did you mean `CHECK-LABEL:`?")]
#[case::lower_case_and_no_colon("CHECK: a\ncheck-not z", "did you mean `CHECK-NOT:`?")]
#[case::lower_case("CHECK: a\ncheck-next: z", "did you mean `CHECK-NEXT:`?")]
#[case::underscore("CHECK: a\nCHECK_NEXT: z", "did you mean `CHECK-NEXT:`?")]
#[case::no_dash("CHECK: a\nCHECKNEXT: z", "did you mean `CHECK-NEXT:`?")]
#[case::invented("CHECK: a\nCHECK-AFTER: z", "`CHECK-AFTER` is no directive")]
#[case::after_code("CHECK: a\nret void ; CHECK-NXT: z", "`CHECK-NXT` is no directive")]
#[case::no_colon("CHECK: a\n; CHECK z", "`CHECK` needs a colon")]
#[case::no_colon_after_suffix("CHECK: a\nCHECK-NEXT z", "`CHECK-NEXT` needs a colon")]
#[case::space_before_colon("CHECK: a\nCHECK : z", "`CHECK` needs a colon")]
#[case::space_for_dash("CHECK: a\nCHECK NEXT: z", "`CHECK` needs a colon")]
#[case::both("CHECK: a\nCHECK-NXT z", "did you mean `CHECK-NEXT:`?")]
#[case::modifier("CHECK: a\nCHECK{LITERL}: z", "`CHECK{LITERAL}:`")]
#[case::undefined_variable("CHECK: [[A]]", "undefined variable: A")]
#[case::lazy("CHECK-NOT: {{a.*?}}", "invalid regex")]
#[case::flags_in_regex("CHECK-NOT: {{(?i)A}}", "invalid regex")]
#[case::bad_regex("CHECK: {{(}}", "invalid regex")]
fn a_mistake_in_the_patterns_is_an_error(#[case] patterns: &str, #[case] message: &str) {
    assert_contains(error_of(FileCheck::new(patterns).check("a")), message);
}

#[rstest]
#[case::unused_prefix(FileCheck::new("A: a").prefixes(["A", "B"]), "no `B:` line")]
#[case::invalid_prefix(FileCheck::new("A: a").prefixes(["A,B"]), "invalid prefix `A,B`")]
#[case::repeated_prefix(FileCheck::new("A: a").prefixes(["A", "A"]), "`A` is taken")]
#[case::own_prefix(FileCheck::new("A: a\nA-NXT: z").prefixes(["A"]), "did you mean `A-NEXT:`?")]
#[case::variable(FileCheck::new("CHECK: a").define("1 x", 1), "or a definition")]
#[case::implicit(FileCheck::new("CHECK: a").implicit_check_not("{{"), "error")]
fn a_mistake_in_the_flags_is_an_error(#[case] patterns: FileCheck, #[case] message: &str) {
    assert_contains(error_of(patterns.check("a")), message);
}

#[test]
fn prose_labels_and_other_runs_are_no_mistakes() -> Result {
    let patterns = "; RUN: opt | FileCheck --check-prefixes=CHECK,CHECK-A\n\
                    ; Check that the CHECK lines hold.\n\
                    check: ; a block\n\
                    ; CHECK: a ; CHECK-NXT\n\
                    ; CHECK-A: b\n\
                    ; CHECK-B: z\n\
                    ; CHECK2: z";
    FileCheck::new(patterns).prefixes(["CHECK", "CHECK-A"]).check("a ; CHECK-NXT\nb")
}

#[test]
fn empty_input_passes_nothing() {
    assert_contains(error_of(FileCheck::new("CHECK-NOT: a").check(" \n")), "the input is empty");
    assert_contains(error_of(IrWorld::new().filecheck("CHECK-NOT: a")), "the input is empty");
}

#[rstest]
#[case::digit(r"CHECK-NOT: load i{{\d+}}", r"`\d` is just `d`; write `[0-9]`")]
#[case::boundary(r"CHECK-NOT: {{\bload\b}}", "[[:<:]]")]
#[case::gnu_boundary(r"CHECK-NOT: {{\<load\>}}", "[[:<:]]")]
#[case::raw_newline(r"CHECK-NOT: load\nCHECK: ptr", "`CHECK:` is read as a part")]
#[case::continuation("CHECK-NOT: load \\\n i32", "does not continue a pattern")]
#[case::in_brackets(r"CHECK-NOT: {{%[\w.]+}}", "[[:alnum:]_]")]
#[case::after_a_class(r"CHECK-NOT: {{[[:alpha:]\d]}} =", "[0-9]")]
#[case::in_a_variable(r"CHECK: [[A:%\w+]]", "[[:alnum:]_]")]
#[case::matched_by_luck(r"CHECK: loa{{\d}}", "[0-9]")]
#[case::bare_class("CHECK-NOT: i{{[:digit:]+}} ", "write `[[:digit:]]`")]
#[case::open_bound("CHECK-NOT: i{{3{,2}2}}", "write `{0,n}`")]
#[case::no_braces("CHECK-NOT: load .*, ptr", "`.*` is plain text")]
#[case::joined_lines("CHECK-NOT: load CHECK-NOT: store", "`CHECK-NOT:` is read as a part")]
#[case::joined_positives("CHECK: load; CHECK: ptr", "`CHECK:` is read as a part")]
#[case::other_prefix("CHECK-NOT: load ; A-NEXT: b", "`A-NEXT:` is read as a part")]
#[case::trailing_comment("CHECK-NOT: load COM: it is dead", "`COM:` is read as a part")]
fn a_pattern_that_cannot_match_as_meant_is_an_error(#[case] patterns: &str, #[case] message: &str) {
    let error = error_of(FileCheck::new(patterns).check("%y = load i32, ptr %p"));
    assert_contains(&error, "line 1 of the patterns cannot match as meant");
    assert_contains(&error, message);
}

#[test]
fn so_is_such_an_implicit_pattern() {
    let patterns = FileCheck::new("CHECK: a").implicit_check_not(r"{{\d}}");
    assert_contains(error_of(patterns.check("a 1")), "write `[0-9]`");
}

#[rstest]
#[case::escaped_signs(r"CHECK: {{\(\\d[/\\]d\.}}", r"(\d\d.")]
#[case::posix_classes("CHECK: {{[[:<:]][[:digit:]]+[^]:]}}", "12 ")]
#[case::text_that_is_there(r"CHECK: C:\dir .* CHECK: a", r"C:\dir .* CHECK: a")]
#[case::variable_named_as_the_prefix("CHECK: [[CHECK:a]] [[#%x,CHECK2:]]", "a f")]
#[case::literal(r"CHECK-NOT{LITERAL}: {{\d}} CHECK: a", "a")]
#[case::comment("CHECK: a\nCOM: CHECK-NOT: {{\\d}} CHECK: b", "a")]
#[case::label("CHECK-NOT: loop: ; preds", "a")]
fn these_match_as_meant(#[case] patterns: &str, #[case] input: &str) -> Result {
    FileCheck::new(patterns).check(input)
}
