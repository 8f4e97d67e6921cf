//! After any edits and passes, an answer is that of a fresh analysis or is refused.

use ir_harness::inkwell::values::{BasicValueEnum, IntValue};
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
pub fn answers(f: FunctionHandle) -> Result<Vec<String>> {
    let world = f.world();
    world.scev(f).try_of(world.context().bool_type().const_zero())?;
    let ask = || {
        let counts =
            world.loops(f).all().into_iter().map(|each| format!("{:?}", each.trip_count()));
        let expressions = world.scev(f).all().into_iter().map(|it| format!("{it:?}"));
        let trees = [world.loops(f).to_string(), world.dominators(f).to_string()];
        counts.chain(expressions).chain(trees).chain(aliases_and_order(f)).collect()
    };
    let _: Vec<String> = ask();
    Ok(ask())
}

fn aliases_and_order(f: FunctionHandle) -> [String; 2] {
    let (aliases, tree) = (f.world().aliases(f), f.world().dominators(f));
    let accesses = [f.with_opcode("load"), f.with_opcode("store")].concat();
    let overlaps = accesses.windows(2).map(|pair| aliases.of_accesses(pair[0], pair[1]));
    let all = f.instructions();
    let order = all.windows(2).map(|pair| u8::from(tree.dominates(pair[0], pair[1])));
    [format!("{:?}", overlaps.collect::<Vec<_>>()), format!("{:?}", order.collect::<Vec<_>>())]
}

/// Those of a world that has seen no edit.
pub fn fresh_answers(f: FunctionHandle) -> Result<Vec<String>> {
    let fresh = IrWorld::new();
    fresh.parse(f.world().to_string())?;
    answers(fresh.function(&f.name())?)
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

#[derive(Clone, Copy, Debug)]
enum CheckedEdit {
    SetOperand,
    SetConstant,
    ReplaceUses,
    ReplaceAndErase,
    Hoist,
    MoveAnywhere,
    FlipFlag,
    FlipVolatile,
    SetOrdering,
    InsertOperand,
    InsertUse,
    InsertAssumption,
}

/// Each says whether the analyses are asked after it.
fn checked_edits() -> impl Strategy<Value = Vec<(CheckedEdit, Index, Index, bool)>> {
    use CheckedEdit::*;
    let values = [SetOperand, SetConstant, ReplaceUses, ReplaceAndErase, Hoist, FlipFlag];
    let insertions = [InsertOperand, InsertUse, InsertAssumption];
    let others = [MoveAnywhere, FlipVolatile, SetOrdering];
    let all = [&values[..], &values, &insertions, &others].concat();
    prop::collection::vec((select(all), any::<Index>(), any::<Index>(), any::<bool>()), 1..12)
}

/// Hands out no inkwell value, so the world never compares the function with what it was.
fn apply_checked(f: FunctionHandle, edit: CheckedEdit, first: Index, second: Index) -> Result {
    fn pick<T: Copy>(index: Index, all: impl Iterator<Item = T>) -> Result<T> {
        let all: Vec<T> = all.collect();
        all.get(index.index(all.len().max(1))).copied().ok_or_else(|| Error::new("none"))
    }
    let (world, tree, all) = (f.world(), f.world().dominators(f), f.instructions());
    let of_kind = |opcodes: &str| {
        let fits = |inst: &&InstructionHandle| opcodes.split(' ').any(|it| it == inst.opcode());
        pick(first, all.iter().filter(fits).copied())
    };
    let computation =
        || of_kind("add sub mul shl ashr and or udiv icmp select zext getelementptr load store");
    let like = |value: ValueHandle<'_>, place: InstructionHandle<'_>| {
        let earlier = all.iter().filter(|it| tree.strictly_dominates(*it, place));
        let basic = earlier.filter(|it| it.cast::<BasicValueEnum>().is_ok());
        let values = basic.filter_map(|it| it.cast().ok()).chain(f.arguments());
        pick(second, values.filter(|it| it.get_type() == value.get_type()))
    };
    match edit {
        CheckedEdit::SetOperand => {
            let inst = computation()?;
            let index = second.index(7) % inst.operands().len();
            world.set_operand(inst, index, like(inst.operands()[index], inst)?)
        }
        CheckedEdit::SetConstant => {
            let inst = of_kind("add sub mul shl ashr and icmp phi")?;
            let last = inst.operands().len() - 1;
            let ty = inst.operands()[last].cast::<IntValue>()?.get_type();
            let number = second.index(ty.get_bit_width() as usize) as u64;
            world.set_operand(inst, last, ty.const_int(number, false))
        }
        CheckedEdit::ReplaceUses | CheckedEdit::ReplaceAndErase => {
            let inst = computation()?;
            if inst.opcode() != "store" {
                world.replace_uses(inst, like(inst.cast()?, inst)?)?;
            }
            if matches!(edit, CheckedEdit::ReplaceUses) { Ok(()) } else { world.erase(inst) }
        }
        CheckedEdit::Hoist => {
            let inst = computation()?;
            let operands: Vec<InstructionHandle> =
                inst.operands().iter().filter_map(|it| it.cast().ok()).collect();
            let fits = |next: &InstructionHandle| {
                tree.strictly_dominates(next, inst)
                    && operands.iter().all(|operand| tree.strictly_dominates(operand, next))
            };
            world.move_before(inst, pick(second, all.iter().copied().filter(fits))?)
        }
        CheckedEdit::MoveAnywhere => world.move_before(first.get(&all), second.get(&all)),
        CheckedEdit::FlipFlag => {
            let inst = of_kind("add sub mul shl getelementptr")?;
            let signed = if inst.opcode() == "getelementptr" { Flag::InBounds } else { Flag::Nsw };
            let flag = *second.get(&[signed, Flag::Nuw]);
            world.set_flag(inst, flag, !inst.has_flag(flag))
        }
        CheckedEdit::FlipVolatile => {
            let access = of_kind("load store")?;
            world.set_volatile(access, !access.is_volatile())
        }
        CheckedEdit::SetOrdering => {
            let orderings = [AtomicOrdering::NotAtomic, AtomicOrdering::SequentiallyConsistent];
            world.set_ordering(of_kind("load store")?, *second.get(&orderings))
        }
        CheckedEdit::InsertOperand => {
            let inst = of_kind("add sub mul shl")?;
            let (old, other) = (inst.operands()[0], like(inst.cast()?, inst)?);
            world.set_operand(inst, 0, ir!(world, before(inst), { add.nsw(#old, #other) }))
        }
        CheckedEdit::InsertUse => {
            // A divisor is neither zero nor poison.
            let inst = of_kind("add sub mul shl")?;
            ir!(world, after(inst), { udiv(#inst, #inst); });
            Ok(())
        }
        CheckedEdit::InsertAssumption => {
            let condition = of_kind("icmp")?.cast::<IntValue>()?;
            ir!(world, after(condition), { @llvm.assume(#condition); });
            Ok(())
        }
    }
}

#[ir_test(cases = 64, verify = false)]
fn analyses_that_follow_checked_edits_agree_with_fresh_ones(
    world: &IrWorld,
    #[strategy = any::<u64>()] seed: u64,
    #[strategy = checked_edits()] edits: Vec<(CheckedEdit, Index, Index, bool)>,
) -> Result {
    programs().size(2..=6).sample(seed).build(world)?;
    let f = world.functions().into_iter().max_by_key(|f| f.instructions().len()).unwrap();
    answers(f)?;
    let loops = world.loops(f).all();
    for (edit, first, second, asks) in edits {
        // An edit may be refused, and then changes nothing.
        _ = apply_checked(f, edit, first, second);
        assert!(loops.iter().all(|each| each.is_current()));
        if asks {
            match (answers(f), fresh_answers(f)) {
                (Ok(ours), Ok(fresh)) => {
                    let difference = ours.iter().zip(&fresh).find(|(ours, fresh)| ours != fresh);
                    assert_eq!(difference, None, "after {edit:?}");
                }
                (Ok(_), Err(invalid)) => assert!(!invalid.to_string().contains("dominate")),
                (Err(refusal), fresh) => assert!(fresh.is_err(), "{refusal}"),
            }
        }
    }
    Ok(())
}
