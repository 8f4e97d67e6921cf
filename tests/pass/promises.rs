//! What `check_pass` holds a C++ pass to, beside refinement.

use std::path::PathBuf;
use std::sync::LazyLock;

use ir_harness::prelude::*;

use crate::build_plugin;
use crate::common::{assert_contains, error_of};

static CARELESS: LazyLock<PathBuf> =
    LazyLock::new(|| build_plugin::build("tests/pass/careless_plugin.cpp"));

const LOOP: &str = "
define i8 @f(ptr %p, i8 %x) {
entry:
  %start = mul i8 %x, 3
  %unused = xor i8 %x, 1
  br label %loop
loop:
  %i = phi i8 [ 0, %entry ], [ %next, %loop ]
  %first = add i8 %start, 1
  %last = add i8 %first, 1
  %sum = add i8 %last, %i
  store i8 %sum, ptr %p
  %next = add i8 %i, 1
  %more = icmp ult i8 %next, 1
  br i1 %more, label %loop, label %done
done:
  %result = load i8, ptr %p
  ret i8 %result
}";

fn check(options: PassCheck, pipeline: &str) -> Result<ir_harness::oracle::Checked> {
    let world = IrWorld::new();
    world.parse(LOOP)?;
    world.load_plugin(&*CARELESS)?;
    options.quick().check(&world, pipeline)
}

#[ir_test]
#[rstest]
#[case("dominators", Promise::Analyses, "says that it preserves the dominator tree of `@f`")]
#[case("loops", Promise::Analyses, "says that it preserves LoopInfo of `@f`")]
#[case("evolution", Promise::Analyses, "says that it preserves ScalarEvolution of `@f`")]
#[case("memory", Promise::Analyses, "says that it preserves MemorySSA of `@f`")]
#[case("claim", Promise::Analyses, "changed `@f`, and says that it preserves all analyses")]
#[case("order", Promise::Determinism, "gives different outputs for one input")]
#[case("debug", Promise::DebugInvariance, "makes other code with debug information")]
#[case("location", Promise::Locations, "made an instruction with no source location in `@f`")]
#[case("leak", Promise::NoLeaks, "leaked an instruction")]
#[case("variable", Promise::VariableValues, "gave a source variable of `@f` a wrong value")]
fn a_broken_promise_names_its_pass(
    _world: &IrWorld,
    #[case] rewrite: &str,
    #[case] promise: Promise,
    #[case] complaint: &str,
) -> Result {
    // That rewrite changes a value in place, and so its variable too.
    let strict = PassCheck::new();
    let strict =
        if rewrite == "evolution" { strict.without(Promise::VariableValues) } else { strict };
    check(strict.clone(), &format!("dce,careful-{rewrite}"))?;
    let pipeline = format!("dce,careless-{rewrite}");
    let message = error_of(check(strict.clone(), &pipeline));
    assert_contains(
        &message,
        &format!("`CarelessPass`, in the pipeline `{pipeline}`, {complaint}"),
    );
    assert_contains(&message, &format!("--without {promise}"));
    assert_contains(&message, "\n@@ in @f\n");
    assert_contains(&message, "\nto reproduce: ir-harness check ");
    assert!(!message.contains("%unused"), "the diff is that of the guilty pass alone: {message}");
    check(strict.without(promise), &pipeline).map(drop)
}

#[ir_test]
fn a_hoisted_copy_may_drop_its_location(_world: &IrWorld) -> Result {
    check(PassCheck::new(), "careful-hoist").map(drop)
}

#[ir_test]
fn a_plugin_may_count_its_runs(_world: &IrWorld) -> Result {
    assert_eq!(check(PassCheck::new(), "careful-count")?.printed()?, "counted\n");
    Ok(())
}

#[ir_test]
#[rstest]
#[case("debug", "makes other code with debug information")]
#[case("location", "made an instruction with no source location")]
#[case("variable", "before: the variable for `%more` is false\n  after:  it is true")]
fn the_input_may_have_debug_information(
    world: &IrWorld,
    #[case] rewrite: &str,
    #[case] complaint: &str,
) -> Result {
    world.parse(LOOP)?;
    world.load_plugin(&*CARELESS)?;
    world.run("debugify")?;
    assert_contains(error_of(world.check_pass(format!("careless-{rewrite}"))), complaint);
    Ok(())
}

#[ir_test]
fn a_location_that_llvm_leaves_out_is_a_note(world: &IrWorld) -> Result {
    world.parse(
        "define i8 @f(i1 %c) {\n br i1 %c, label %a, label %b\na:\n ret i8 1\nb:\n ret i8 2\n}",
    )?;
    let notes = world.check_pass("mergereturn")?.report.notes;
    assert_eq!(notes, ["`UnifyFunctionExitNodesPass` made an instruction with no source location"]);
    Ok(())
}

#[ir_test]
fn a_variable_that_llvm_gets_wrong_only_at_times_is_a_note(world: &IrWorld) -> Result {
    world.parse("define i8 @f(i8 %a, i8 %b, i8 %c) {\n %x = add i8 %a, %b\n %r = sub i8 %c, %x\n %s = add i8 %r, %a\n ret i8 %s\n}")?;
    assert_contains(
        world.check_pass("reassociate")?.to_string(),
        "gave a source variable a wrong value",
    );
    Ok(())
}

#[ir_test]
fn a_variable_that_is_never_right_is_llvms_fault_where_that_pass_is_asked_about(
    _world: &IrWorld,
) -> Result {
    let check = |pipeline| {
        let world = IrWorld::new();
        world.parse("define i8 @f(i8 %a) {\n %odd = or i8 %a, 1\n %x = add i8 %odd, 2\n %y = add i8 %odd, 2\n %r = sub i8 %x, %y\n ret i8 %r\n}")?;
        world.check_pass(pipeline)
    };
    assert_contains(error_of(check("reassociate")), "gave a source variable of `@f` a wrong value");
    assert_contains(
        check("reassociate,verify")?.to_string(),
        "gave a source variable a wrong value",
    );
    Ok(())
}
