use rstest::rstest;

use crate::common::{assert_contains, llvm_tool, stdout_of};
use crate::{BODY, Folder, assert_fails, assert_passes, report, script};

/// Whether a real tool or `grep` runs, which the loader is asked to announce.
#[track_caller]
fn starts_a_program(folder: &Folder, filter: &str) -> bool {
    let logs = tempfile::tempdir().unwrap();
    let mut lit = folder.lit();
    assert_passes(
        lit.arg(filter).env("LD_DEBUG", "files").env("LD_DEBUG_OUTPUT", logs.path().join("log")),
    );
    let logs = std::fs::read_dir(logs.path()).unwrap();
    let text: String =
        logs.map(|log| std::fs::read_to_string(log.unwrap().path()).unwrap()).collect();
    let programs = ["opt", "FileCheck", "llvm-as", "llvm-dis", "grep"];
    programs.iter().any(|name| text.contains(&format!("program: {name}\n")))
}

#[rstest]
#[case::standard_input("opt < %s -passes=instsimplify -S | FileCheck %s")]
#[case::other_spellings("opt --p instsimplify -o - %s --S|FileCheck %s --dump-input fail")]
#[case::unread_bitcode("opt -passes=instsimplify < %s && opt -O1 %s -o - > /dev/null")]
#[case::bitcode("llvm-as < %s | opt -passes=instsimplify | llvm-dis | FileCheck %s")]
#[case::bitcode_in_a_file("opt -O1 %s -o %t && llvm-dis %t -o - | FileCheck %s")]
#[case::level("opt -O1 -S %s | FileCheck %s")]
#[case::parentheses("opt -passes=function(instsimplify) -S %s | FileCheck %s")]
#[case::two_in_a_row("opt -S %s | opt -S -passes=instsimplify | FileCheck %s")]
#[case::not("opt -S %s | not FileCheck %s")]
#[case::printer("opt -passes=print -disable-output %s 2>&1 | FileCheck %s -check-prefix KEPT")]
#[case::errors_stay_apart(
    "opt -passes=print,instsimplify -S %s | FileCheck %s --implicit-check-not=add"
)]
#[case::only_errors("opt -passes=print,instsimplify -S %s 2>&1 >/dev/null | not FileCheck %s")]
#[case::input_file(
    "opt -S %s > %t && FileCheck %s --input-file=%t --check-prefixes=KEPT,NONE --allow-unused-prefixes"
)]
#[case::empty(
    "opt -disable-output %s | FileCheck /dev/null --allow-empty --implicit-check-not=a -DA=1"
)]
#[case::option("opt -passes=instsimplify -inline-threshold=1 -S %s | FileCheck %s")]
#[case::wildcard_flag("opt -passes=instsimplify -pass-remarks=.* -S %s | FileCheck %s")]
#[case::wildcard("opt -passes=instsimplify -S %S/te*.ll | FileCheck %s")]
#[case::built_in(
    "mkdir %t; cd %t; echo -n instsimplify > p || :\n RUN: opt -S -p=%{readfile:p} %s | FileCheck %s"
)]
#[case::appended(
    "opt -S %s >> %t && opt -S -O1 %s >> %t && FileCheck %s --check-prefixes=CHECK < %t"
)]
fn needs_no_process(#[case] line: &str) {
    assert!(!starts_a_program(&Folder::with_script(&format!("RUN: {line}")), ""));
}

#[rstest]
#[case::other_tool("opt -passes=instsimplify -S %s | grep ret | FileCheck %s")]
#[case::output_named_after_the_input("opt -S %s > %t.ll && llvm-as %t.ll && test -s %t.bc")]
#[case::flag_of_a_converter("llvm-as < %s | llvm-dis --show-annotations")]
#[case::summary("echo '^0 = flags: 1' | llvm-as > %t")]
#[case::remarks_in_the_output("opt -S -O1 -pass-remarks-output=- %s | FileCheck %s")]
#[case::flag_of_the_program("opt -strip-debug -passes=instsimplify -S %s | FileCheck %s")]
#[case::counts_across_runs("opt -opt-bisect-limit=0 -passes=instsimplify -S %s | not FileCheck %s")]
#[case::variable("env A=1 opt -passes=instsimplify -S %s | FileCheck %s")]
#[case::response_file("echo -S > %t && opt @%t -passes=instsimplify %s | FileCheck %s")]
#[case::response_file_of_filecheck("echo --check-prefix=KEPT > %t && opt -S %s | FileCheck %s @%t")]
#[case::named_pipe(
    "mkfifo %t && opt -passes=instsimplify -S %s -o %t | FileCheck %s --input-file=%t"
)]
#[case::warning("opt -S -mtriple=unknown-unknown-unknown %s 2>%t")]
#[case::own_file("opt -passes=instsimplify -S /dev/stdin < %s | FileCheck %s")]
#[case::negated_filter("opt -S %s | ! grep mul")]
#[case::appending("opt -S %s >> %t && opt -S %s >> %t && grep -c define %t | grep 2")]
fn goes_to_the_real_tools(#[case] line: &str) {
    assert!(starts_a_program(&Folder::with_script(&format!("RUN: {line}")), ""));
}

#[rstest]
#[case::no_match("opt -S %s | FileCheck %s", "CHECK: expected string not found")]
#[case::empty_input("opt -disable-output %s | FileCheck %s", "<stdin> is empty")]
#[case::unused_prefix(
    "opt -S %s | FileCheck %s --check-prefixes=KEPT,NONE",
    "no check strings found with prefix 'NONE:'"
)]
#[case::not(
    "opt -S %s | not FileCheck %s --check-prefix=KEPT",
    "succeeded, but `not` expects it to fail"
)]
#[case::unknown_pass("opt -S -passes=nothing %s", "unknown pass name 'nothing'")]
#[case::unknown_flag("opt -S -no-such-flag %s", "Unknown command line argument")]
#[case::bad_value("opt -S -inline-threshold=x %s", "invalid for integer")]
#[case::bad_triple("opt -S -mtriple=nothing %s", "unrecognized architecture")]
#[case::bad_alias_pipeline("opt -S -aa-pipeline=nothing %s", "unknown alias analysis")]
#[case::missing_file("opt -S %S/nothing.ll", "No such file")]
#[case::missing_input("not FileCheck %s < nothing", "No such file")]
#[case::text_for_bitcode("llvm-dis < %s", "llvm-dis: error")]
#[case::bitcode_for_text("llvm-as < %s | llvm-as", "llvm-as: <stdin>")]
#[case::invalid_ir("echo define | opt -S", "error: expected")]
fn fails(#[case] line: &str, #[case] message: &str) {
    assert_fails(&mut Folder::with_script(&format!("RUN: {line}")).lit(), message);
}

/// conda-forge's LLVM has neither `not` nor `FileCheck`.
#[cfg(feature = "llvm22-1")]
#[rstest]
#[case::message_of_opt("RUN: not opt -passes=x %s -S 2>&1 | grep \"^opt: unknown pass\"")]
#[case::message_of_filecheck("RUN: echo a | not FileCheck %s 2>&1 | grep 'Input was'")]
#[case::environment(
    "RUN: export FILECHECK_OPTS=-check-prefix=KEPT\n RUN: opt -S %s | FileCheck %s"
)]
fn the_real_tool_answers(#[case] lines: &str) {
    assert_passes(&mut Folder::with_script(lines).lit());
}

const LOOP: &str = r#"
define void @g(ptr %a, ptr noalias %b) "target-features"="+cx16" {
entry:
  br label %loop
loop:
  %i = phi i64 [ 0, %entry ], [ %next, %loop ]
  %p = getelementptr i32, ptr %a, i64 %i
  %x = load i32, ptr %b
  %y = call i32 @f(i32 %x)
  store i32 %y, ptr %p
  %next = add i64 %i, 1
  %more = icmp ult i64 %next, 1024
  br i1 %more, label %loop, label %exit
exit:
  ret void
}"#;

#[rstest]
#[case("-O2 -mtriple=x86_64-linux -mcpu=haswell -mattr=-fma -mattr=+bmi")]
#[case("-O2 -mtriple=x86_64-linux")]
#[case("-passes=instcombine -data-layout=p:32:32")]
#[case("-passes=aa-eval -aa-pipeline=")]
#[case("-passes=aa-eval -print-all-alias-modref-info")]
#[case("-passes='inline,print<scalar-evolution>' -pass-remarks=inline")]
fn prints_what_the_real_opt_prints(#[case] flags: &str) {
    assert_same_output(&format!("opt -S {flags} < %s > OUT 2>&1"));
}

/// The order of uses shows in a block's list of predecessors.
#[rstest]
#[case("opt -passes=loop-simplify,loop-unroll -unroll-count=2 < %s | llvm-dis > OUT")]
#[case("opt -O1 -mtriple=x86_64-linux < %s > OUT")]
#[case("llvm-as < %s > OUT")]
#[case("echo 'target triple = \"x86_64-linux\"' > %t && llvm-as < %t | llvm-dis -o OUT")]
#[case("opt -passes=inline -disable-output -pass-remarks-output=OUT < %s")]
#[case(
    "opt -O2 -S -pass-remarks-filter=licm -pass-remarks-with-hotness -pass-remarks-output OUT < %s"
)]
fn writes_what_the_real_tools_write(#[case] line: &str) {
    assert_same_output(line);
}

/// The line writes to `OUT`. A variable of its own sends each call to the real tool.
#[track_caller]
fn assert_same_output(line: &str) {
    let file = |name: &str, first: &str| {
        let line = line.replace("OUT", &format!("%S/{name}"));
        (format!("{name}.ll"), format!("; RUN: {first}\n; RUN: {line}\n{BODY}{LOOP}"))
    };
    let folder = Folder::of([file("ours", ":"), file("real", "export REAL=1")]);
    assert!(!starts_a_program(&folder, "ours") && starts_a_program(&folder, "real"));
    let [ours, real] =
        ["ours", "real"].map(|name| std::fs::read(folder.0.path().join(name)).unwrap());
    assert!(ours == real && !real.is_empty(), "{}", String::from_utf8_lossy(&ours));
}

#[test]
fn an_extension_of_opt_runs() {
    let help = stdout_of(llvm_tool("opt").arg("--help-hidden"));
    let line = "opt -S -O3 -polly -polly-process-unprofitable %s | FileCheck %s --check-prefix=P";
    let text = format!("; RUN: {line}\n; P: polly.\n{BODY}{LOOP}");
    // An `opt` without Polly refuses the flag.
    report(&mut Folder::of([("test.ll", text)]).lit(), i32::from(!help.contains("-polly ")));
}

#[test]
fn a_failure_shows_the_line_the_message_and_the_output() {
    let failing = script("RUN: true\n RUN: opt -S < %s | FileCheck %s");
    let folder = Folder::of([("a.ll", &failing), ("b.ll", &failing)]);
    let path = format!("{}/a.ll", folder.0.path().canonicalize().unwrap().display());
    let alone = report(folder.lit().arg("a.ll"), 1).replace(&path, "a.ll");
    let failure = alone.split("----\n").nth(1).unwrap().split("\nfailures:").next().unwrap();
    let (head, rest) = failure.split_once("RUN: opt -S < ").unwrap();
    insta::assert_snapshot!(format!("{head}RUN: ..\n{}", rest.split_once('\n').unwrap().1), @r#"
    a.ll:2: `FileCheck` failed
    RUN: ..

    a.ll:4:10: error: CHECK: expected string not found in input
    ; CHECK: ret i32 %x
             ^
    <stdin>:1:1: note: scanning from here
    ; ModuleID = '<stdin>'
    ^
    <stdin>:6:2: note: possible intended match here
     ret i32 %y
     ^

    the input near line 1:
    >    1 | ; ModuleID = '<stdin>'
         2 | source_filename = "<stdin>"
         3 |
         4 | define i32 @f(i32 %x) {
         5 |   %y = add i32 %x, 0
         6 |   ret i32 %y
         7 | }
    "#);
    assert_contains(report(&mut folder.lit(), 1), "run this file alone");
}
