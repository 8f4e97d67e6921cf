//! After any edits and passes, an answer is that of a fresh analysis or is refused.

use ir_harness::inkwell::values::IntValue;
use ir_harness::prelude::*;
use proptest::prelude::*;
use proptest::sample::{Index, select};

#[derive(Clone, Copy, Debug)]
enum Edit {
    SetOperand,
    SetOperandRaw,
    SetConstantRaw,
    FlipFlagRaw,
    ReplaceUses,
    Erase,
    RebuildRaw,
    CloneRaw,
    SwapTargets,
    Pass(&'static str),
    Nothing,
}

fn edits() -> impl Strategy<Value = Vec<(Edit, Index, Index)>> {
    use Edit::*;
    let passes = ["instsimplify", "simplifycfg", "loop-simplify", "indvars", "dce"].map(Pass);
    let others = [SetOperand, SetOperandRaw, SetConstantRaw, FlipFlagRaw, ReplaceUses, Erase];
    let all = [&passes[..], &others, &[RebuildRaw, CloneRaw, SwapTargets, Nothing]].concat();
    prop::collection::vec((select(all), any::<Index>(), any::<Index>()), 1..8)
}

/// An edit may be refused, or may leave invalid IR.
fn apply(f: FunctionHandle, (edit, first, second): (Edit, Index, Index)) -> Result {
    let (world, int) = (f.world(), f.world().context().i32_type());
    let mut sums = ["add", "sub", "mul"].map(|opcode| f.with_opcode(opcode)).concat();
    sums.retain(|sum| sum.get_type() == int.into());
    let branches: Vec<_> =
        f.with_opcode("br").into_iter().filter(|br| br.operands().len() == 3).collect();
    let sum =
        || sums.get(first.index(sums.len().max(1))).copied().ok_or_else(|| Error::new("none"));
    let argument = f.arguments()[second.index(2)];
    match edit {
        Edit::SetOperand => world.set_operand(sum()?, 0, *second.get(&sums))?,
        Edit::SetOperandRaw => _ = sum()?.set_operand(1, argument.into_int_value()),
        Edit::SetConstantRaw => {
            _ = sum()?.set_operand(1, int.const_int(second.index(9) as u64, false))
        }
        Edit::FlipFlagRaw => sum()?.set_no_signed_wrap_flag(!sum()?.get_no_signed_wrap_flag()?)?,
        Edit::ReplaceUses => world.replace_uses(sum()?, argument)?,
        Edit::Erase => world.erase(sum()?)?,
        Edit::RebuildRaw => {
            let (old, x) = (sum()?, argument.into_int_value());
            let follower = old.get_next_instruction().unwrap();
            IntValue::try_from(*old).unwrap().replace_all_uses_with(x);
            old.erase_from_basic_block();
            world.builder().position_before(&follower);
            world.builder().build_int_add(x, x, "")?;
        }
        Edit::CloneRaw => {
            let clone = sum()?.explicit_clone();
            // With only literals as operands, no use list leads to it.
            if sum()?.operands().iter().all(|operand| operand.as_constant().is_some()) {
                world.handle(clone);
            }
        }
        Edit::SwapTargets if branches.is_empty() => {}
        Edit::SwapTargets => {
            let (branch, targets) = (*first.get(&branches), first.get(&branches).operands());
            world.set_operand(branch, 1, targets[2])?;
            world.set_operand(branch, 2, targets[1])?;
        }
        // A pass would crash on a clone that is in no function, as it does in C++.
        Edit::Pass(pipeline) => {
            _ = world.scev(f).try_of(argument).and_then(|_| world.run(pipeline))?
        }
        Edit::Nothing => {}
    }
    Ok(())
}

/// Each is asked twice, because one answer can add wrap flags to an earlier one.
fn answers(f: FunctionHandle) -> Result<Vec<String>> {
    let world = f.world();
    world.scev(f).try_of(f.arguments()[0])?;
    let ask = || {
        let counts =
            world.loops(f).all().into_iter().map(|each| format!("{:?}", each.trip_count()));
        let expressions = world.scev(f).all().into_iter().map(|it| format!("{it:?}"));
        let trees = [world.loops(f).to_string(), world.dominators(f).to_string()];
        counts.chain(expressions).chain(trees).collect()
    };
    let _: Vec<String> = ask();
    Ok(ask())
}

#[ir_test(cases = 128, verify = false)]
fn an_answer_is_fresh_or_refused(
    world: &IrWorld,
    #[strategy = shapes().size(4..=10)] shape: Shape,
    #[strategy = edits()] edits: Vec<(Edit, Index, Index)>,
) -> Result {
    let f = shape.build(world);
    answers(f)?;
    let mut held = world.scev(f).all();
    for edit in edits {
        let before = f.to_string();
        let is_applied = apply(f, edit).is_ok();
        let fresh = IrWorld::new();
        match (answers(f), fresh.parse(world.to_string())) {
            (Ok(ours), parsed) => {
                parsed?;
                assert_eq!(ours, answers(fresh.function("shape")?)?);
            }
            (Err(refusal), Ok(())) => {
                assert!(refusal.to_string().contains("and is not in it"), "{refusal}");
                return Ok(());
            }
            (Err(_), Err(_)) => return Ok(()),
        }
        let kept = held.iter().filter(|(_, expression)| expression.is_current()).count();
        match edit.0 {
            _ if f.to_string() != before => assert_eq!(kept, 0),
            Edit::Nothing => assert_eq!(kept, held.len()),
            _ => assert!(is_applied || kept == held.len()),
        }
        held = world.scev(f).all();
    }
    Ok(())
}
