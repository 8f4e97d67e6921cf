//! Plausible mistakes in an exit-hook transform. Each must be caught, and the checker and the real
//! unwinder must agree about it.

use ir_harness::inkwell::values::{BasicValue, PhiValue};
use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of};

type Transform = fn(FunctionHandle) -> Result;

fn call_before(instruction: InstructionHandle, hook: &str) -> Result {
    let world = instruction.world();
    if world.function(hook).is_err() {
        world.parse(format!("declare void @{hook}() nounwind"))?;
    }
    world.builder().position_before(&instruction);
    world.builder().build_call(*world.function(hook)?, &[], "")?;
    Ok(())
}

fn is_tail_call(instruction: &InstructionHandle) -> bool {
    instruction.opcode() == "call"
        && instruction.operands().last().unwrap().name().ends_with("tail")
}

/// The entry hook, and the exit hook before each instruction with one of these opcodes.
fn hook_before(f: FunctionHandle, opcodes: &[&str]) -> Result {
    for exit in opcodes.iter().flat_map(|opcode| f.with_opcode(opcode)) {
        let tail_call = exit.parent().unwrap().instructions().into_iter().find(is_tail_call);
        call_before(tail_call.unwrap_or(exit), "leave")?;
    }
    call_before(f.instructions()[0], "enter")
}

fn right(f: FunctionHandle) -> Result {
    f.world().run(EhCleanup::new("enter", "leave")).map(drop)
}

/// The right transform, with its text rewritten, in place of the function.
fn right_except(f: FunctionHandle, rewrite: fn(String) -> String) -> Result {
    right(f)?;
    let (world, text) = (f.world(), f.to_string());
    world.erase(f)?;
    // Numbered attribute groups are not part of a function's text.
    let text = text.split(' ').map(|word| {
        word.strip_prefix('#').map_or(word, |rest| rest.trim_start_matches(char::is_numeric))
    });
    world.parse(rewrite(text.collect::<Vec<_>>().join(" ")))
}

fn handler_never_ended(f: FunctionHandle) -> Result {
    right(f)?;
    let ends = f.calls_to("__cxa_end_catch").unwrap_or_default();
    ends.into_iter().filter(|end| end.opcode() == "call").try_for_each(|end| f.world().erase(end))
}

fn before_ret_only(f: FunctionHandle) -> Result {
    hook_before(f, &["ret"])
}

fn before_ret_and_resume_only(f: FunctionHandle) -> Result {
    hook_before(f, &["ret", "resume"])
}

fn cleanup_pad_that_no_edge_reaches(f: FunctionHandle) -> Result {
    right_except(f, |text| {
        let mut lines: Vec<String> = text.lines().map(str::to_owned).collect();
        let added_pad = lines
            .iter()
            .rposition(|line| line.contains("landingpad"))
            .map(|at| lines[at - 1].split(':').next().unwrap().to_owned());
        for at in 1..lines.len() {
            let Some((normal, pad)) = lines[at]
                .trim()
                .strip_prefix("to ")
                .and_then(|edges| edges.split_once(" unwind label %"))
            else {
                continue;
            };
            if Some(pad) == added_pad.as_deref() {
                lines[at] = format!("br {normal}");
                lines[at - 1] = lines[at - 1].replacen("invoke ", "call ", 1);
            }
        }
        lines.join("\n")
    })
}

fn cleanup_flag_forgotten(f: FunctionHandle) -> Result {
    right_except(f, |text| text.replace("cleanup\n          catch", "catch"))
}

fn catch_all_in_place_of_cleanup(f: FunctionHandle) -> Result {
    right_except(f, |text| text.replace("cleanup\n          catch ptr @_ZTIi", "catch ptr null"))
}

fn hook_on_a_catch_that_stays(f: FunctionHandle) -> Result {
    right(f)?;
    f.calls_to("__cxa_begin_catch")
        .unwrap_or_default()
        .into_iter()
        .try_for_each(|call| call_before(call, "leave"))
}

fn hook_before_each_throw(f: FunctionHandle) -> Result {
    right(f)?;
    f.calls_to("__cxa_throw")
        .unwrap_or_default()
        .into_iter()
        .try_for_each(|call| call_before(call, "leave"))
}

fn resume_hooked_twice(f: FunctionHandle) -> Result {
    right(f)?;
    f.with_opcode("resume").into_iter().try_for_each(|resume| call_before(resume, "leave"))
}

fn unhook(f: FunctionHandle, is_forgotten: impl Fn(BlockHandle) -> bool) -> Result {
    right(f)?;
    f.calls_to("leave")?
        .into_iter()
        .filter(|call| is_forgotten(call.parent().unwrap()))
        .try_for_each(|call| f.world().erase(call))
}

fn first_return_only(f: FunctionHandle) -> Result {
    unhook(f, |block| f.with_opcode("ret").iter().skip(1).any(|ret| ret.parent() == Some(block)))
}

fn musttail_forgotten(f: FunctionHandle) -> Result {
    unhook(f, |block| block.instructions().iter().any(is_tail_call))
}

fn hook_after_musttail(f: FunctionHandle) -> Result {
    right(f)?;
    let calls = f.instructions().into_iter().filter(is_tail_call);
    calls
        .map(|call| call.parent().unwrap().terminator().unwrap())
        .try_for_each(|ret| call_before(ret, "leave"))
}

fn entry_hook_in_a_loop(f: FunctionHandle) -> Result {
    right(f)?;
    let Some(header) = f.world().loops(f).all().first().map(|it| it.header()) else {
        return Ok(());
    };
    f.world().erase(f.calls_to("enter")?[0])?;
    call_before(header.terminator().unwrap(), "enter")
}

fn hooks_swapped(f: FunctionHandle) -> Result {
    f.world().run(EhCleanup::new("leave", "enter")).map(drop)
}

fn phi_not_updated_after_a_split(f: FunctionHandle) -> Result {
    right(f)?;
    let world = f.world();
    for branch in f.with_opcode("br").into_iter().filter(|branch| branch.operands().len() == 1) {
        let middle = world.context().append_basic_block(*f, "split");
        world.builder().position_at_end(middle);
        world.builder().build_unconditional_branch(*branch.parent().unwrap().successors()[0])?;
        world.set_operand(branch, 0, middle)?;
    }
    Ok(())
}

fn phi_takes_the_wrong_value(f: FunctionHandle) -> Result {
    right(f)?;
    for phi in f.with_opcode("phi") {
        let (first, _) = phi.cast::<PhiValue>()?.get_incoming(0).unwrap();
        if first.is_int_value() && first.as_instruction_value().is_none() {
            f.world().set_operand(phi, phi.operands().len() - 1, first)?;
        }
    }
    Ok(())
}

#[derive(Clone, Copy, PartialEq)]
enum SeenBy {
    CheckerAndUnwinder,
    Verifier,
    Trace,
}

#[rstest]
#[case::before_ret_only(before_ret_only, SeenBy::CheckerAndUnwinder)]
#[case::before_ret_and_resume_only(before_ret_and_resume_only, SeenBy::CheckerAndUnwinder)]
#[case::cleanup_pad_that_no_edge_reaches(
    cleanup_pad_that_no_edge_reaches,
    SeenBy::CheckerAndUnwinder
)]
#[case::cleanup_flag_forgotten(cleanup_flag_forgotten, SeenBy::CheckerAndUnwinder)]
#[case::hook_on_a_catch_that_stays(hook_on_a_catch_that_stays, SeenBy::CheckerAndUnwinder)]
#[case::hook_before_each_throw(hook_before_each_throw, SeenBy::CheckerAndUnwinder)]
#[case::resume_hooked_twice(resume_hooked_twice, SeenBy::CheckerAndUnwinder)]
#[case::first_return_only(first_return_only, SeenBy::CheckerAndUnwinder)]
#[case::musttail_forgotten(musttail_forgotten, SeenBy::CheckerAndUnwinder)]
#[case::entry_hook_in_a_loop(entry_hook_in_a_loop, SeenBy::CheckerAndUnwinder)]
#[case::hooks_swapped(hooks_swapped, SeenBy::CheckerAndUnwinder)]
#[case::hook_after_musttail(hook_after_musttail, SeenBy::Verifier)]
#[case::phi_not_updated_after_a_split(phi_not_updated_after_a_split, SeenBy::Verifier)]
#[case::phi_takes_the_wrong_value(phi_takes_the_wrong_value, SeenBy::Trace)]
#[case::catch_all_in_place_of_cleanup(catch_all_in_place_of_cleanup, SeenBy::Trace)]
#[case::handler_never_ended(handler_never_ended, SeenBy::Trace)]
fn is_caught(#[case] transform: Transform, #[case] seen_by: SeenBy) -> Result {
    let fuzz = Fuzz::new(shapes().with_exceptions().without(Feature::InternalCall));
    let apply = |world: &IrWorld| world.run(module_pass(|_| transform(world.function("shape")?)));
    let failure = error_of(fuzz.run(|world, shape| {
        let f = shape.build(world);
        let before = (seen_by == SeenBy::Trace).then(|| shape.execute(world, f)).transpose()?;
        apply(world)?;
        match before {
            Some(before) => {
                assert_eq!(shape.execute(world, "shape")?.without(["enter", "leave"]), before)
            }
            None => assert!(
                world.check_balance("shape", "enter", "leave").is_ok(),
                "the checker objects"
            ),
        }
        Ok(())
    }));
    match seen_by {
        SeenBy::Verifier => assert_contains(failure, "made invalid IR"),
        SeenBy::Trace => assert_contains(failure, "with x = "),
        SeenBy::CheckerAndUnwinder => assert_contains(failure, "the checker objects"),
    }
    if seen_by != SeenBy::CheckerAndUnwinder {
        return Ok(());
    }

    let tally = fuzz.cases(64).tally(|world, shape| {
        shape.build(world);
        apply(world)?;
        if let Err(at_run_time) = shape.execute(world, "shape")?.check_balance("enter", "leave") {
            ir_harness::runner::label_case("unbalanced");
            assert!(
                world.check_balance("shape", "enter", "leave").is_err(),
                "the checker misses this: {at_run_time}"
            );
        }
        Ok(())
    })?;
    assert!(tally.count("unbalanced") > 0, "no execution confirms the checker");
    Ok(())
}
