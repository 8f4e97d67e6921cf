//! The `reduce` command.

use std::fs;

use ir_harness::prelude::*;

use crate::common::{assert_contains, stdout_of};
use crate::fuzz::LOWER_INVOKE;
use crate::{failure_of, ir_harness};

const CATCHES: &str = "
declare i32 @work(i32)
declare i32 @__gxx_personality_v0(...)

define i32 @bystander(i32 %x) {
  %y = mul i32 %x, 3
  ret i32 %y
}

define i32 @f(i32 %x) personality ptr @__gxx_personality_v0 {
  %more = call i32 @bystander(i32 %x)
  %result = invoke i32 @work(i32 %more) to label %done unwind label %failed
done:
  ret i32 %result
failed:
  %exception = landingpad { ptr, i32 } catch ptr null
  ret i32 -1
}";

#[test]
fn it_leaves_a_regression_test_with_the_guilty_pass_alone() -> Result {
    let folder = tempfile::tempdir()?;
    let [input, output] = ["large é.ll", "small.ll"].map(|name| folder.path().join(name));
    fs::write(&input, CATCHES)?;
    let pipeline = format!("instsimplify,{LOWER_INVOKE},dce");
    stdout_of(ir_harness("reduce").arg(&input).args(["--passes", &pipeline, "-o"]).arg(&output));

    let test = fs::read_to_string(&output)?;
    assert_contains(&test, &format!("; RUN: opt -passes={LOWER_INVOKE} -S %s -o %t\n"));
    assert_contains(&test, "changed what `@f` does\n; ");
    assert!(test.contains("invoke void @work()") && !test.contains("bystander"), "{test}");
    Ok(())
}

#[test]
fn with_no_pipeline_it_follows_the_run_line() -> Result {
    let folder = tempfile::tempdir()?;
    let input = folder.path().join("large.ll");
    let target = "-mtriple=i686-linux-gnu -mcpu=atom -aa-pipeline=tbaa";
    let flags = format!("-inline-threshold=5 {target} -passes={LOWER_INVOKE}");
    fs::write(&input, format!("; RUN: opt {flags},dce -S %s{CATCHES}"))?;
    let test = stdout_of(ir_harness("reduce").arg(&input).args(["-o", "-"]));
    assert_contains(test, &format!("; RUN: opt {flags} -S %s"));

    let harmless = "; RUN: opt -passes=dce -inline-threshold=9 -S %s";
    fs::write(&input, format!("{harmless}\n; RUN: opt {flags} -S %s{CATCHES}"))?;
    let test = stdout_of(ir_harness("reduce").arg(&input).args(["-o", "-"]));
    assert_contains(test, &format!("; RUN: opt {flags} -S %s"));

    fs::write(&input, CATCHES)?;
    assert_contains(failure_of(ir_harness("reduce").arg(&input).args(["-o", "-"]), 2), "--passes");
    Ok(())
}

/// Another pass in the guilty one's place stands for its mending.
#[rstest]
#[case::a_miscompile(LOWER_INVOKE, &[])]
#[case::with_a_hook(&format!("ee-instrument,{LOWER_INVOKE}"), &["--hook=mcount"])]
fn the_test_fails_until_the_pass_is_mended(#[case] passes: &str, #[case] flags: &[&str]) -> Result {
    let folder = tempfile::tempdir()?;
    let [input, suite] = ["large.ll", "suite é"].map(|name| folder.path().join(name));
    let output = suite.join("small.ll");
    fs::create_dir(&suite)?;
    fs::write(&input, CATCHES)?;
    let mut reduce = ir_harness("reduce");
    stdout_of(reduce.arg(&input).args(["--passes", passes]).args(flags).arg("-o").arg(&output));
    let status = |command| ir_harness(command).arg(&suite).output().unwrap().status.code();
    assert_eq!(["check", "lit"].map(status), [Some(1); 2]);

    let mut mended = fs::read_to_string(&output)?.replace(LOWER_INVOKE, "ee-instrument");
    if !flags.is_empty() {
        mended += "define void @g() \"instrument-function-entry\"=\"mcount\" { ret void }";
    }
    fs::write(&output, mended)?;
    assert_eq!(["check", "lit"].map(status), [Some(0); 2]);
    assert_eq!(fs::read_dir(&suite)?.count(), 1);
    Ok(())
}

#[rstest]
#[case::no_failure(CATCHES, "dce", "there is no failure to reduce")]
#[case::bad_pipeline(CATCHES, "dse2", "invalid pipeline `dse2`")]
#[case::no_ir("not IR", "dce", "large.ll:1:1")]
#[case::invalid_ir(
    "define void @f() {\n  %x = add i8 %x, 1\n  ret void\n}",
    "dce",
    "does not verify"
)]
fn bad_input_touches_no_file(
    #[case] text: &str,
    #[case] pipeline: &str,
    #[case] message: &str,
) -> Result {
    let folder = tempfile::tempdir()?;
    let [input, output] = ["large.ll", "small.ll"].map(|name| folder.path().join(name));
    fs::write(&input, text)?;
    let mut command = ir_harness("reduce");
    command.arg(&input).args(["--passes", pipeline, "-o"]).arg(&output);
    assert_contains(failure_of(&mut command, 2), message);
    assert!(!output.exists());
    Ok(())
}
