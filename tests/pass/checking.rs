//! `check_pass`, with pipelines and with passes in Rust.

use std::collections::HashSet;

use ir_harness::ErrorKind;
use ir_harness::inkwell::values::AsValueRef;
use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of};

const CHAIN: &str = "
define i8 @f(i8 %x, i8 %y) {
  %a = add i8 %x, %y
  %b = xor i8 %a, %x
  %c = and i8 %b, %a
  %d = or i8 %c, %b
  %e = mul i8 %d, %c
  %g = xor i8 %e, %d
  ret i8 %g
}";

fn add_nsw(f: FunctionHandle) {
    f.with_opcode("add").iter().for_each(|sum| sum.set_no_signed_wrap_flag(true).unwrap());
}

fn swap_operands(instruction: InstructionHandle) -> Result {
    let [left, right] = instruction.operands()[..] else { return Ok(()) };
    instruction.world().set_operand(instruction, 0, right)?;
    instruction.world().set_operand(instruction, 1, left)
}

#[ir_test]
fn a_right_pass_leaves_its_output_and_says_what_was_tried(world: &IrWorld) -> Result {
    ir!(
        world,
        fn f(x: i8) -> i8 {
            x * 2
        },
        fn same(x: i8) -> i8 {
            x
        }
    );
    let checked = world.check_pass("dce,instcombine")?;
    assert_eq!(world.function("f")?.with_opcode("shl").len(), 1);
    assert_eq!(checked.report.changed_by, ["InstCombinePass"]);
    assert_contains(checked.to_string(), "@f: ");
    assert!(checked.to_string().ends_with("\n1 passed, 0 failed, 0 undecided"), "{checked}");
    assert!(!world.check_pass("dce")?.report.is_changed);
    Ok(())
}

#[ir_test]
fn a_miscompile_names_the_guilty_pass_and_shows_its_diff(world: &IrWorld) -> Result {
    world
        .parse("define i8 @f(i8 %x) {\n %dead = mul i8 %x, 3\n %r = add i8 2, %x\n ret i8 %r\n}")?;
    world.register_pass("nsw", function_pass(add_nsw));
    let fault = world.check_pass("dce,nsw,instcombine").unwrap_err();
    assert_eq!(fault.kind(), ErrorKind::Fault);
    let message = fault.to_string();
    let start =
        "`nsw`, in the pipeline `dce,nsw,instcombine`, changed what `@f` does\nwith %x = i8 12";
    assert!(message.starts_with(start), "{message}");
    assert_contains(&message, "\n-  %r = add i8 2, %x\n+  %r = add nsw i8 2, %x\n");
    assert!(!message.contains("%dead"), "{message}");
    Ok(())
}

#[ir_test]
fn a_report_has_every_function(world: &IrWorld) -> Result {
    ir!(
        world,
        fn f(x: i8) -> i8 {
            x + 1
        },
        fn g(x: i8) -> i8 {
            (x & 3) + 1
        },
        fn h(x: i8) -> i8 {
            x + x
        }
    );
    let report = PassCheck::new().report(world, function_pass(add_nsw))?;
    assert_eq!((report.passed(), report.failed(), report.faults.len()), (1, 2, 2));
    assert_contains(report.faults[1].to_string(), "`function_pass` changed what `@h` does");
    Ok(())
}

#[ir_test]
fn a_check_that_decides_nothing_fails(world: &IrWorld) -> Result {
    world.parse("define i8 @f(i8 %x) {\n %dead = add i8 %x, 1\n %r = call i8 asm \"\", \"=r\"()\n br label %spin\nspin:\n br label %spin\n}")?;
    let error = world.check_pass("dce").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Undecided, "{error}");
    Ok(())
}

#[ir_test]
fn a_closure_is_seen_to_run_once(world: &IrWorld) -> Result {
    world.parse(CHAIN)?;
    let mut visits = 0;
    let rename = function_pass(|f| {
        visits += 1;
        f.with_opcode("add")[0].set_name(&format!("sum{visits}")).unwrap();
    });
    world.check_pass(rename)?;
    assert_eq!(visits, 1);
    Ok(())
}

#[ir_test]
fn a_closure_that_holds_handles_is_held_to_the_promises(world: &IrWorld) -> Result {
    world.parse(CHAIN)?;
    let f = world.function("f")?;
    let (sum, product) = (f.with_opcode("add")[0], f.with_opcode("mul")[0]);
    world.check_pass(function_pass(|_| swap_operands(sum)))?;
    let unless_debugged = function_pass(|_| match f.get_subprogram() {
        None => swap_operands(product),
        Some(_) => Ok(()),
    });
    assert_contains(error_of(world.check_pass(unless_debugged)), "makes other code with debug");
    Ok(())
}

#[ir_test]
fn the_order_of_a_hash_set_is_found_out(world: &IrWorld) -> Result {
    world.parse(CHAIN)?;
    let swap_some = function_pass(|f| {
        let all = f.instructions();
        let positions: HashSet<usize> = (0..all.len()).collect();
        positions.into_iter().take(3).try_for_each(|position| swap_operands(all[position]))
    });
    let message = error_of(PassCheck::new().reruns(8).check(world, swap_some));
    assert_contains(message, "`function_pass` gives different outputs for one input");
    Ok(())
}

#[ir_test]
fn an_order_of_addresses_is_found_out(world: &IrWorld) -> Result {
    world.parse(CHAIN)?;
    let swap_lowest = function_pass(|f| {
        let mut all = f.instructions();
        all.sort_by_key(|instruction| instruction.as_value_ref());
        all.into_iter().take(3).try_for_each(swap_operands)
    });
    let message = error_of(PassCheck::new().reruns(8).check(world, swap_lowest));
    assert_contains(message, "gives different outputs for one input");
    Ok(())
}

#[ir_test(verify = false)]
#[rstest]
fn an_instruction_that_is_only_detached_is_a_leak(
    world: &IrWorld,
    #[values("%x", "2")] operand: &str,
) -> Result {
    world
        .parse(format!("define void @f(i8 %x) {{\n %dead = add i8 {operand}, 1\n ret void\n}}"))?;
    let detach = function_pass(|f| f.with_opcode("add")[0].remove_from_basic_block());
    assert_contains(error_of(world.check_pass(detach)), "`function_pass` leaked an instruction");
    Ok(())
}

#[ir_test]
fn a_pass_may_name_its_own_hooks(world: &IrWorld) -> Result {
    ir!(world, fn work(); fn f() { @work(); });
    assert_eq!(world.check_pass(EhCleanup::new("enter", "leave"))?.output.instrumented, 1);
    Ok(())
}

#[ir_test]
fn a_call_of_something_that_is_no_hook_is_a_fault(world: &IrWorld) -> Result {
    world.parse("define void @f() \"instrument-function-entry\"=\"mcount\" { ret void }")?;
    assert_contains(error_of(world.check_pass("ee-instrument")), "mcount");
    Ok(())
}

#[ir_test(verify = false)]
fn a_detached_instruction_in_a_pipeline_is_a_fault(world: &IrWorld) -> Result {
    world.parse("define void @f(i8 %x) {\n %dead = add i8 %x, 1\n ret void\n}")?;
    let detach = function_pass(|f| f.with_opcode("add")[0].remove_from_basic_block());
    world.register_pass("detach", detach);
    let error = world.check_pass("detach,dce").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Fault, "{error}");
    assert_contains(error.to_string(), "to reproduce: ");
    Ok(())
}

#[ir_test]
fn a_pass_that_works_only_with_debug_information_is_found_out(world: &IrWorld) -> Result {
    world.parse(CHAIN)?;
    let if_debugged = function_pass(|f| match f.get_subprogram() {
        Some(_) => swap_operands(f.with_opcode("mul")[0]),
        None => Ok(()),
    });
    assert_contains(error_of(world.check_pass(if_debugged)), "makes other code with debug");
    Ok(())
}

#[ir_test]
fn a_closure_that_holds_handles_may_change_nothing(world: &IrWorld) -> Result {
    world.parse(CHAIN)?;
    let sum = world.function("f")?.with_opcode("add")[0];
    let look = function_pass(|_| assert_eq!(sum.operands().len(), 2));
    assert!(!world.check_pass(look)?.report.is_changed);
    Ok(())
}

#[ir_test]
fn a_variable_that_is_right_only_at_zero_is_found_out(world: &IrWorld) -> Result {
    world.parse("define i32 @f(i32 %x, i32 %y) {\n %d = sub i32 %x, %y\n %r = mul i32 %d, %d\n ret i32 %r\n}")?;
    let negate = function_pass(|f| swap_operands(f.with_opcode("sub")[0]));
    assert_contains(
        error_of(world.check_pass(negate)),
        "gave a source variable of `@f` a wrong value",
    );
    Ok(())
}

#[ir_test]
fn a_change_that_no_run_shows_is_said_to_be_one(world: &IrWorld) -> Result {
    world.parse(CHAIN)?;
    let rename = function_pass(|f| f.with_opcode("add")[0].set_name("sum").unwrap());
    assert_contains(world.check_pass(rename)?.to_string(), "changed only what no run shows");
    Ok(())
}

#[ir_test]
#[rstest]
#[case("global i32 3", true)]
#[case("global i32 undef", false)]
#[case("internal global i32 3", false)]
fn other_modules_can_read_a_variable_that_no_function_does(
    world: &IrWorld,
    #[case] definition: &str,
    #[case] is_fault: bool,
) -> Result {
    world.parse(format!("@limit = {definition}"))?;
    let reset = module_pass(|module| {
        let nine = module.get_context().i32_type().const_int(9, false);
        module.get_global("limit").unwrap().set_initializer(&nine);
    });
    let checked = world.check_pass(reset);
    if !is_fault {
        return checked.map(drop);
    }
    assert_contains(error_of(checked), "before: starts as i32 3\n  after:  starts as i32 9");
    Ok(())
}

#[ir_test]
fn a_module_pass_that_preserves_nothing_leaves_nothing_stale(world: &IrWorld) -> Result {
    ir!(world, fn work(); fn f() { @work(); });
    world.register_pass("hooks", EhCleanup::new("enter", "leave"));
    assert_eq!(world.check_pass("hooks,simplifycfg")?.report.passed(), 1);
    Ok(())
}

#[ir_test]
fn a_variable_is_followed_through_a_long_loop(world: &IrWorld) -> Result {
    world.parse(
        "define i32 @f(i32 %x) {
entry:
  br label %loop
loop:
  %i = phi i32 [ 0, %entry ], [ %next, %loop ]
  %d = sub i32 %x, %i
  %square = mul i32 %d, %d
  %next = add i32 %i, 1
  %more = icmp ult i32 %next, 300
  br i1 %more, label %loop, label %done
done:
  ret i32 %square
}",
    )?;
    let negate = function_pass(|f| swap_operands(f.with_opcode("sub")[0]));
    assert_contains(error_of(world.check_pass(negate)), "a wrong value");
    Ok(())
}
