//! The `fuzz` program.

use ir_harness::prelude::*;

use crate::common::{assert_contains, example, stdout_of};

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
    assert_eq!(stdout_of(example("fuzz").args(arguments)), "20 cases from seed 3 passed\n");
}

#[rstest]
#[case::tsan(
    "--passes tsan --entry __tsan_func_entry --exit __tsan_func_exit",
    "define i32 @shape("
)]
#[case::changed_behaviour(if ir_harness::LLVM_MAJOR > 18 { "--passes lower-invoke" } else { "--passes lowerinvoke" }, "the pipeline changed what the shape does")]
#[case::misspelt_hooks(
    "--passes dce --entry in --exit out --cases 5",
    "no case calls `@in` or `@out`"
)]
#[case::bad_pipeline("--passes dse2", "invalid pipeline `dse2`")]
#[case::bad_triple("--passes dce --triple z80", "unknown triple `z80`")]
#[case::no_cases("--passes dce --cases 0", "checks nothing")]
#[case::one_hook("--passes dce --entry in", "--exit")]
fn a_failure_is_status_1(#[case] arguments: &str, #[case] message: &str) -> Result {
    let output = example("fuzz").args(arguments.split(' ')).output()?;
    assert_contains(String::from_utf8(output.stderr)?, message);
    assert_eq!(output.status.code(), Some(1));
    Ok(())
}
