//! The `fuzz` command.

use ir_harness::prelude::*;

use crate::common::{assert_contains, stdout_of};
use crate::{failure_of, ir_harness};

/// It turns each invoke into a call, so a handler no longer runs.
pub const LOWER_INVOKE: &str =
    if ir_harness::LLVM_MAJOR > 18 { "lower-invoke" } else { "lowerinvoke" };

#[test]
fn a_right_pipeline_passes() {
    let arguments = [
        "--passes",
        "eh-cleanup,simplifycfg",
        "--entry",
        "in",
        "--exit",
        "out",
        "--cases",
        "20",
        "--seed",
        "3",
    ];
    let printed = stdout_of(ir_harness("fuzz").args(arguments));
    assert_contains(printed, "20 cases from seed 3 passed: 20 changed, ");
}

#[test]
fn flags_may_be_spelt_as_for_opt() {
    let printed = stdout_of(ir_harness("fuzz").args(["-passes=simplifycfg", "-cases", "30"]));
    assert_contains(printed, "30 cases from seed 0 passed");
}

#[test]
fn calls_of_named_hooks_may_be_added() -> Result {
    let file = tempfile::NamedTempFile::new()?;
    std::fs::write(
        &file,
        "define i8 @f(ptr %p) sanitize_thread {\n  %x = load i8, ptr %p\n  ret i8 %x\n}",
    )?;
    let arguments =
        ["--passes", "function(tsan)", "--hook", "__tsan_*", "--cases", "1", "--corpus"];
    assert_contains(
        stdout_of(ir_harness("fuzz").args(arguments).arg(file.path())),
        "1 changed, 1 decided",
    );
    Ok(())
}

#[rstest]
#[case::tsan("--passes tsan --entry __tsan_func_entry --exit __tsan_func_exit", 1, "landingpad")]
#[case::changed_behaviour(&format!("--passes {LOWER_INVOKE}"), 1, "changed what `@")]
#[case::added_call("--passes tsan", 1, "@__tsan_")]
#[case::bad_pipeline("--passes dse2", 2, "invalid pipeline `dse2`")]
#[case::bad_triple("--passes dce --triple z80", 2, "unknown triple `z80`")]
#[case::no_corpus("--passes dce --corpus nowhere", 2, "cannot read nowhere")]
#[case::no_cases("--passes dce --cases 0", 2, "--cases")]
#[case::one_hook("--passes dce --entry in", 2, "--exit")]
#[case::no_time("--passes dce --timeout 0", 2, "more than zero")]
#[case::misspelt_hooks(
    "--passes simplifycfg --entry in --exit out --cases 5",
    3,
    "no case calls `@in` or `@out`"
)]
#[case::no_change("--passes verify --cases 5", 3, "changed none of the 5 cases")]
fn a_failure_has_its_status(#[case] arguments: &str, #[case] status: i32, #[case] message: &str) {
    let failure = failure_of(ir_harness("fuzz").args(arguments.split(' ')), status);
    assert!(!failure.contains("expect_no_change") && !failure.contains("input.ll"), "{failure}");
    assert_contains(failure, message);
}

#[test]
fn funclets_are_on_request() {
    let arguments = "--passes simplifycfg --funclets --coverage --cases 12".split(' ');
    let printed = stdout_of(ir_harness("fuzz").args(arguments));
    assert!(printed.contains("%  Funclet") && !printed.contains(" 0.0%  Funclet"), "{printed}");
}

#[test]
fn a_corpus_brings_its_own_pipelines() -> Result {
    let folder = tempfile::tempdir()?;
    let text = "; RUN: opt -passes=instsimplify -S %s\ndefine i8 @f(i8 %x) {\n  %y = add i8 %x, 0\n  ret i8 %y\n}";
    std::fs::write(folder.path().join("a.ll"), text)?;
    let printed =
        stdout_of(ir_harness("fuzz").args(["--cases", "20", "--corpus"]).arg(folder.path()));
    assert_contains(printed, "20 cases from seed 0 passed: ");
    Ok(())
}

/// Each pass leaves the function alone only if the flags reach it.
#[rstest]
#[case::no_alias_analyses("-passes=dse", "-aa-pipeline=")]
#[case::layout("-passes=instsimplify", "-data-layout=p:32:32")]
#[case::processor("-passes=slp-vectorizer -mtriple=x86_64-linux", "-mattr=-sse,-sse2")]
fn a_line_keeps_its_flags(#[case] line: &str, #[case] flags: &str) -> Result {
    let module = "define i64 @f(ptr noalias %p, ptr %q, i64 %n) {
          %a = load i64, ptr %p, align 8
          %p1 = getelementptr i64, ptr %p, i64 1
          %b = load i64, ptr %p1, align 8
          store i64 %a, ptr %q, align 8
          %q1 = getelementptr i64, ptr %q, i64 1
          store i64 %b, ptr %q1, align 8
          store i64 %a, ptr %p, align 8
          %pointer = inttoptr i64 %n to ptr
          %address = ptrtoint ptr %pointer to i64
          ret i64 %address
        }";
    let folder = tempfile::tempdir()?;
    let status_with = |flags| {
        let text = format!("; RUN: opt {line} {flags} -S %s\n{module}");
        std::fs::write(folder.path().join("a.ll"), text).unwrap();
        let mut fuzz = ir_harness("fuzz");
        fuzz.args(["--cases", "1", "--corpus"]).arg(folder.path());
        fuzz.output().unwrap().status.code().unwrap()
    };
    assert_eq!(["", flags].map(status_with), [0, 3]);
    Ok(())
}

/// The threshold keeps the call of its own file from being inlined, and no other.
#[test]
fn each_file_of_a_corpus_has_its_own_options() -> Result {
    let folder = tempfile::tempdir()?;
    let write = |name: &str, run_line: &str| {
        let module = "define i8 @g(i8 %x) {\n  %y = mul i8 %x, %x\n  ret i8 %y\n}\n\
                      define i8 @f(i8 %x) {\n  %y = call i8 @g(i8 %x)\n  ret i8 %y\n}";
        std::fs::write(folder.path().join(name), format!("; {run_line}\n{module}"))
    };
    let fuzz = |cases: &str| {
        let mut fuzz = ir_harness("fuzz");
        fuzz.args(["--cases", cases, "--corpus"]).arg(folder.path());
        fuzz
    };
    write("a.ll", "no pipeline")?;
    assert_contains(failure_of(&mut fuzz("1"), 2), "name a pipeline with --passes");

    write("b.ll", "RUN: opt -passes=inline -inline-threshold=-9999 -S %s")?;
    assert_contains(failure_of(&mut fuzz("1"), 3), "changed none");

    write("c.ll", "RUN: opt -passes=inline -S %s")?;
    let warnings = failure_of(&mut fuzz("2"), 0);
    assert_contains(&warnings, "left out 1 of 3 files");
    assert_contains(&warnings, "with -inline-threshold=-9999: the pass changed none");
    assert!(!warnings.contains("with no options"), "{warnings}");
    Ok(())
}

#[test]
fn a_file_of_a_corpus_has_its_own_flags_for_the_check() -> Result {
    let file = tempfile::NamedTempFile::new()?;
    let text = "; RUN: ir-harness check %s --hook=mcount\n; RUN: opt -passes=ee-instrument -S %s\n\
                define void @f() \"instrument-function-entry\"=\"mcount\" { ret void }";
    std::fs::write(&file, text)?;
    let printed = stdout_of(ir_harness("fuzz").args(["--cases", "1", "--corpus"]).arg(file.path()));
    assert_contains(printed, "1 changed, 1 decided");
    Ok(())
}
