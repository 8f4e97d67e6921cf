//! The `fuzz` command.

use ir_harness::prelude::*;

use crate::common::{assert_contains, stdout_of};
use crate::{failure_of, ir_harness};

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
    let printed = stdout_of(ir_harness("fuzz").args(["-passes=simplifycfg", "-cases", "3"]));
    assert_contains(printed, "3 cases from seed 0 passed");
}

#[test]
fn calls_of_named_hooks_may_be_added() {
    let arguments = ["--passes", "tsan", "--hook", "__tsan_*", "--cases", "10"];
    assert_contains(stdout_of(ir_harness("fuzz").args(arguments)), "10 cases from seed 0 passed");
}

#[rstest]
#[case::tsan(
    "--passes tsan --entry __tsan_func_entry --exit __tsan_func_exit",
    1,
    "define i32 @shape("
)]
#[case::changed_behaviour(if ir_harness::LLVM_MAJOR > 18 { "--passes lower-invoke" } else { "--passes lowerinvoke" }, 1, "the pipeline changed what the shape does")]
#[case::added_call("--passes tsan", 1, "the pipeline added a call of `@__tsan_")]
#[case::added_call_beside_hooks(
    "--passes eh-cleanup,tsan --nested --entry in --exit out --hook __tsan_func_entry --cases 20",
    1,
    "`@__tsan_func_exit`\nif it should, name that function with --hook"
)]
#[case::bad_pipeline("--passes dse2", 2, "invalid pipeline `dse2`")]
#[case::bad_triple("--passes dce --triple z80", 2, "unknown triple `z80`")]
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
    assert_contains(failure_of(ir_harness("fuzz").args(arguments.split(' ')), status), message);
}
