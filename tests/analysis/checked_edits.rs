//! What outlives a checked edit, and each way in which keeping too much would give a stale answer.

use ir_harness::inkwell::values::PhiValue;
use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of, panic_of};
use crate::random_edits::{answers, fresh_answers};
use crate::{COUNTED, function_f, names};

fn int<'w>(f: FunctionHandle<'w>, number: u64) -> ir_harness::inkwell::values::IntValue<'w> {
    f.world().context().i64_type().const_int(number, false)
}

#[rstest]
#[case::checked(|f: FunctionHandle| f.world().move_before(f.value("twice")?, f.blocks()[0].terminator().unwrap()))]
#[case::raw(|f: FunctionHandle| { f.instruction("twice")?.erase_from_basic_block(); Ok(()) })]
#[case::by_a_pass(|f: FunctionHandle| f.world().run("dce").map(drop))]
fn a_loop_outlives_an_edit_of_its_instructions(
    #[case] edit: fn(FunctionHandle) -> Result,
) -> Result {
    let world = IrWorld::new();
    let f = function_f(&world, COUNTED);
    let (each, i) = (world.loops(f).all()[0], world.scev(f).of(f.value("i")?));
    edit(f)?;
    assert!(each.is_current() && !i.is_current());
    assert_eq!(each.header().instructions().len(), 6);
    assert_eq!(each.trip_count().and_then(Expr::as_constant), Some(100));
    assert_eq!(world.scev(f).of(f.value("i")?).as_add_rec().unwrap().in_loop(), each);
    Ok(())
}

#[rstest]
#[case::checked(|f: FunctionHandle| f.world().set_operand(f.blocks()[1].terminator().unwrap(), 2, f.block("exit")?))]
#[case::raw(|f: FunctionHandle| { f.block("exit")?.move_before(*f.block("body")?).unwrap(); Ok(()) })]
#[case::by_a_pass(|f: FunctionHandle| f.world().run("loop-unroll<O3>,simplifycfg").map(drop))]
fn a_loop_is_refused_once_the_control_flow_has_changed(
    #[case] edit: fn(FunctionHandle) -> Result,
) -> Result {
    let world = IrWorld::new();
    let f = function_f(&world, &COUNTED.replace("100", "2"));
    let each = world.loops(f).all()[0];
    edit(f)?;
    assert!(!each.is_current());
    assert_contains(panic_of(|| each.depth()), "the control flow of `@f` has changed");
    Ok(())
}

#[ir_test]
fn loops_and_dominators_answer_while_a_phi_is_half_filled(world: &IrWorld) -> Result {
    let f = function_f(world, COUNTED);
    let (each, i) = (world.loops(f).all()[0], f.instruction("i")?);
    world.builder().position_before(&i);
    let phi: PhiValue = world.builder().build_phi(world.context().i64_type(), "j")?;
    phi.add_incoming(&[(&int(f, 0), *each.preheader().unwrap())]);
    assert_eq!(names(world.loops(f).all()[0].exit_blocks()), ["exit"]);
    assert!(each.contains(phi) && world.dominators(f).strictly_dominates(phi, i));
    assert_contains(error_of(world.scev(f).try_of(i)), "does not verify");
    phi.add_incoming(&[(&int(f, 0), *each.latch().unwrap())]);
    assert_eq!(world.scev(f).of(phi).as_constant(), Some(0));
    Ok(())
}

#[ir_test]
fn values_are_not_analysed_while_a_use_precedes_its_definition(world: &IrWorld) -> Result {
    let f = function_f(world, COUNTED);
    let [p, next, again] = ["p", "next", "again"].map(|name| f.instruction(name).unwrap());
    let before = answers(f)?;
    world.move_before(again, p)?;
    assert!(world.dominators(f).dominates(again, next));
    assert_contains(error_of(world.scev(f).try_of(p)), "does not dominate all uses");
    assert_contains(panic_of(|| world.aliases(f).of_pointers(p, p)), "does not verify");
    world.move_before(next, again)?;
    assert_eq!(world.scev(f).of(p).to_string(), "{%a,+,8}<nw><%body>");
    assert_ne!(answers(f)?, before);
    world.set_operand(next, 0, next)?;
    assert_contains(error_of(world.scev(f).try_of(p)), "does not verify");
    world.set_operand(next, 0, f.value("i")?)
}

const TRAPS: &str = "
    declare void @llvm.assume(i1)
    declare void @maybe_exit()
    define void @f(ptr %a, i64 %n, i64 %m) {
    entry:
      %sum = add nsw i64 %n, 1
      %slot = getelementptr i8, ptr %a, i64 %sum
      %loaded = load i8, ptr %slot
      %shifted = ashr i64 %m, 8
      %above = add i64 %shifted, 1
      %limited = icmp ult i64 %m, 10
      call void @llvm.assume(i1 %limited)
      call void @maybe_exit()
      %late = add nsw i64 %n, 2
      %quotient = udiv i64 1, %late
      %positive = icmp sgt i64 %n, 0
      br i1 %positive, label %body, label %exit
    body:
      %i = phi i64 [ 0, %entry ], [ %next, %body ]
      %j = phi i64 [ 0, %entry ], [ %step, %body ]
      %step = add nsw i64 %j, 3
      %product = mul i64 %i, 12
      %next = add i64 %i, 1
      %again = icmp slt i64 %next, %n
      br i1 %again, label %body, label %exit
    exit:
      ret void
    }";

fn set(f: FunctionHandle, name: &str, index: usize, number: u64) -> Result {
    f.world().set_operand(f.value(name)?, index, int(f, number))
}

/// Each changes an answer, and most of them one that LLVM's `forgetValue` would leave.
#[rstest]
#[case::an_operand(|f: FunctionHandle| set(f, "product", 1, 13))]
#[case::a_range_that_proved_a_flag(|f: FunctionHandle| { f.world().set_operand(f.value("shifted")?, 0, f.value("n")?)?; set(f, "shifted", 1, 0) })]
#[case::the_access_that_proved_a_flag(|f: FunctionHandle| f.world().erase(f.value("loaded")?))]
#[case::a_flag_that_was_lent(|f: FunctionHandle| f.world().set_flag(f.value("sum")?, Flag::Nsw, false))]
#[case::the_flag_of_an_increment(|f: FunctionHandle| f.world().set_flag(f.value("step")?, Flag::Nsw, false))]
#[case::the_same_by_inkwell(|f: FunctionHandle| Ok(f.instruction("step")?.set_no_signed_wrap_flag(false)?))]
#[case::a_call_in_the_way(|f: FunctionHandle| f.world().move_before(f.calls_to("maybe_exit")?[0], f.value("slot")?))]
#[case::a_guard(|f: FunctionHandle| f.world().set_operand(f.value("positive")?, 0, f.value("m")?))]
#[case::a_bound(|f: FunctionHandle| set(f, "again", 1, 7))]
#[case::an_assumption(|f: FunctionHandle| f.world().set_operand(f.value("limited")?, 0, f.value("n")?))]
#[case::an_argument(|f: FunctionHandle| f.world().replace_uses(f.value("n")?, f.value("m")?))]
fn an_answer_follows_the_edit(#[case] edit: fn(FunctionHandle) -> Result) -> Result {
    let world = IrWorld::new();
    let f = function_f(&world, TRAPS);
    world.context();
    let before = answers(f)?;
    edit(f)?;
    assert_eq!(answers(f)?, fresh_answers(f)?);
    assert_ne!(answers(f)?, before);
    Ok(())
}

#[ir_test]
fn answers_follow_code_at_a_position(world: &IrWorld) -> Result {
    let f = function_f(world, TRAPS);
    let (each, m, first) = (world.loops(f).all()[0], f.value("m")?, f.value("sum")?);
    let sum = ir!(world, before(first), { add.nsw(#m, 5) });
    assert_eq!(world.scev(f).of(sum).to_string(), "(5 + %m)");
    // Poison in a divisor is undefined behaviour, so the sum cannot wrap.
    let new = sum.value();
    ir!(world, before(first), { udiv(#m, #new); });
    assert_eq!(world.scev(f).of(sum).to_string(), "(5 + %m)<nsw>");

    let (header, entry) = (each.header(), f.block("entry")?);
    let phi = ir!(world, start_of(header), { phi(i64, #entry: 0, _: poison) }).value();
    assert!(each.contains(phi) && world.scev(f).of(phi).as_add_rec().is_none());
    world.set_operand(phi, 1, ir!(world, end_of(header), { #phi + 7 }))?;
    assert_eq!(world.scev(f).of(phi), each.recurrence(world.scev(f).of(int(f, 0)), 7));
    assert_eq!(answers(f)?, fresh_answers(f)?);
    Ok(())
}

#[ir_test]
fn a_sequential_minimum_returns_when_its_operand_may_be_poison_again(world: &IrWorld) -> Result {
    let f = function_f(
        world,
        "define i1 @f(i1 %a, i64 %n, i64 %m) {
           %b = icmp sgt i64 %n, 0
           %both = select i1 %a, i1 %b, i1 false
           %odd = or i64 %n, 1
           %quotient = udiv i64 %m, %odd
           ret i1 %both
         }",
    );
    let both = f.value("both")?;
    assert_eq!(world.scev(f).of(both).kind(), ExprKind::UMin);
    world.set_operand(f.value("odd")?, 0, f.value("m")?)?;
    assert_eq!(world.scev(f).of(both).to_string(), "(%a umin_seq %b)");
    Ok(())
}

#[ir_test]
fn a_raw_edit_is_seen_after_checked_ones(world: &IrWorld) -> Result {
    let f = function_f(world, TRAPS);
    answers(f)?;
    set(f, "product", 1, 13)?;
    let product = world.scev(f).of(f.value("product")?);
    f.instruction("product")?.set_operand(1, int(f, 14));
    assert!(!product.is_current());
    assert_eq!(answers(f)?, fresh_answers(f)?);
    Ok(())
}

#[ir_test]
fn a_pass_that_captured_an_inkwell_value_is_not_trusted(world: &IrWorld) -> Result {
    let f = function_f(world, TRAPS);
    let (product, other) = (*f.instruction("product")?, int(f, 14));
    let edit_and_ask = function_pass(|f| {
        answers(f)?;
        product.set_operand(1, other);
        assert_eq!(answers(f)?, fresh_answers(f)?);
        Ok::<_, Error>(())
    });
    world.run(edit_and_ask).map(drop)
}

#[ir_test]
fn an_older_inkwell_value_is_distrusted_again_after_a_plain_pass(world: &IrWorld) -> Result {
    let f = function_f(world, TRAPS);
    let (product, other) = (*f.instruction("product")?, int(f, 14));
    world.run(function_pass(|f| answers(f).map(drop)))?;
    product.set_operand(1, other);
    assert_eq!(answers(f)?, fresh_answers(f)?);
    Ok(())
}

#[ir_test]
#[rstest]
fn a_struct_gets_its_body_whenever_the_context_was_lent(
    world: &IrWorld,
    #[values(true, false)] is_lent_first: bool,
) -> Result {
    let early = is_lent_first.then(|| world.context());
    let f = function_f(
        world,
        "%T = type opaque\n@e = external global %T\ndefine ptr @f() { ret ptr @e }",
    );
    let old = world.scev(f).of(world.global("e")?);
    let context = early.unwrap_or_else(|| world.context());
    context.get_struct_type("T").unwrap().set_body(&[context.i64_type().into()], false);
    assert!(!old.is_current() && world.scev(f).of(world.global("e")?).is_current());
    Ok(())
}

/// Always at one place, which uses up the gaps between ranks.
#[ir_test]
fn the_order_of_instructions_follows_many_moves(world: &IrWorld) -> Result {
    let sums: String = (0..300).map(|number| format!("%x{number} = add i32 %n, 1\n")).collect();
    let f = function_f(world, &format!("define void @f(i32 %n) {{\n{sums}ret void\n}}"));
    let (all, tree) = (f.with_opcode("add"), world.dominators(f));
    for pair in all[1..].windows(2) {
        world.move_before(pair[1], pair[0])?;
        assert!(tree.dominates(all[0], pair[1]) && !tree.dominates(pair[0], pair[1]));
    }
    assert!(f.instructions().windows(2).all(|pair| tree.strictly_dominates(pair[0], pair[1])));
    Ok(())
}
