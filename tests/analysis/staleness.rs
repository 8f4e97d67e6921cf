//! Each way in which LLVM's own analyses go on answering about IR that has changed.

use ir_harness::inkwell::values::IntValue;
use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of, panic_of};
use crate::{COUNTED, function_f};

fn trips(f: FunctionHandle) -> Option<i64> {
    f.world().loops(f).all()[0].trip_count()?.as_constant()
}

#[ir_test]
fn a_raw_edit_of_the_bound_changes_the_count(world: &IrWorld) -> Result {
    let f = function_f(world, COUNTED);
    let (each, i) = (world.loops(f).all()[0], world.scev(f).of(f.value("i")?));
    assert_eq!(trips(f), Some(100));
    f.instruction("again")?.set_operand(1, world.context().i64_type().const_int(7, false));
    assert!(!i.is_current());
    assert_eq!(trips(f), Some(7));
    assert_eq!(
        panic_of(|| i + 1),
        "this expression or loop is stale: `@f` has changed since it was obtained\n\
         ask for it again, or keep its text from before the change"
    );
    assert_eq!(each.trip_count().and_then(Expr::as_constant), Some(7));
    assert_contains(format!("{i:?}"), "stale");
    Ok(())
}

#[ir_test]
fn a_changed_flag_is_an_edit(world: &IrWorld) -> Result {
    let f = ir!(
        world,
        fn f(n: i32) -> i32 {
            let x = add.nsw(n, 1);
            udiv(1, x)
        }
    );
    assert!(world.scev(f).of(f.x).wrap_flags().nsw);
    f.x.as_instruction().unwrap().set_no_signed_wrap_flag(false)?;
    assert!(!world.scev(f).of(f.x).wrap_flags().nsw);
    Ok(())
}

#[ir_test]
fn an_instruction_rebuilt_at_the_same_address_is_an_edit(world: &IrWorld) -> Result {
    let f = ir!(
        world,
        fn f(p: ptr) {
            let x = load(i64, p);
            let end = ret();
        }
    );
    let old = world.scev(f).of(f.x);
    f.x.as_instruction().unwrap().erase_from_basic_block();
    world.builder().position_before(&f.end);
    let new = world.builder().build_load(world.context().i64_type(), *f.p, "x")?;
    assert_contains(error_of(old.try_to_string()), "stale");
    assert_eq!(world.scev(f).of(new).to_string(), "%x");
    Ok(())
}

#[ir_test]
fn a_detached_user_is_refused_until_it_is_erased(world: &IrWorld) -> Result {
    let f = function_f(world, COUNTED);
    let (scev, twice, i) = (world.scev(f), f.instruction("twice")?, f.value("i")?);
    twice.remove_from_basic_block();
    assert_contains(error_of(scev.try_of(i)), "`%twice` uses a value of `@f`, and is not in it");
    world.erase(twice)?;
    assert_eq!(trips(f), Some(100));
    Ok(())
}

#[ir_test]
fn a_pass_refuses_older_answers_only_if_it_changed_the_function(world: &IrWorld) -> Result {
    let f = function_f(world, COUNTED);
    let (scev, n) = (world.scev(f), f.value("n")?);
    let old = scev.of(n);
    world.run("simplifycfg")?;
    assert!(old.is_current());
    world.run("dce")?;
    assert!(!old.is_current() && scev.of(n).is_current());
    world.erase(f)?;
    assert_contains(panic_of(|| scev.all()), "`@f` was deleted");
    Ok(())
}

#[ir_test]
fn the_data_layout_is_part_of_the_question(world: &IrWorld) -> Result {
    let f = ir!(
        world,
        fn f(p: ptr) {
            let q = gep(ptr, p, 1i32);
        }
    );
    assert_eq!(world.scev(f).of(f.q).to_string(), "(8 + %p)");
    world.set_data_layout("p:32:32")?;
    assert_eq!(world.scev(f).of(f.q).to_string(), "(4 + %p)");
    Ok(())
}

#[ir_test]
fn appending_to_a_sequence_keeps_expressions_and_sharpens_them(world: &IrWorld) -> Result {
    let s = ir!(world, {
        let n = proxy(i32);
        let x = add.nsw(n, 1);
    });
    let old = world.scev(s).of(s.x);
    assert!(!old.wrap_flags().nsw);
    let quotient: IntValue = world.builder().build_int_unsigned_div(*s.n, *s.x, "")?;
    assert!(world.scev(s).of(s.x).wrap_flags().nsw);
    assert_eq!(world.scev(s).of(quotient), (old - 1).udiv(old));

    world.set_operand(s.x, 1, s.n)?;
    assert!(!old.is_current());
    Ok(())
}

#[ir_test(verify = false)]
fn a_function_that_does_not_verify_is_refused(world: &IrWorld) -> Result {
    let f = function_f(world, COUNTED);
    assert_eq!(trips(f), Some(100));
    world.erase(f.block("exit")?.terminator().unwrap())?;
    assert_contains(panic_of(|| trips(f)), "`@f` does not verify");
    Ok(())
}

#[ir_test]
fn an_edit_inside_a_bulk_query_fails_it(world: &IrWorld) -> Result {
    let f = function_f(world, COUNTED);
    let (twice, i) = (f.instruction("twice")?, f.value("i")?);
    assert_eq!(world.bulk_query(f, || trips(f)), Some(100));
    let edit = || world.bulk_query(f, || world.set_operand(twice, 0, i));
    assert_contains(panic_of(edit), "was changed inside `bulk_query`");
    assert_eq!(world.scev(f).of(twice), world.scev(f).of(i) * 2);
    Ok(())
}

/// Until inkwell is handed out, only the harness's own edits make a world look for changes.
#[rstest]
#[case::erase(|f: FunctionHandle| f.world().erase(f.value("twice")?))]
#[case::replace_uses(|f: FunctionHandle| f.world().replace_uses(f.value("i")?, f.value("n")?))]
#[case::set_operand(|f: FunctionHandle| f.world().set_operand(f.value("twice")?, 0, f.value("i")?))]
#[case::pipeline(|f: FunctionHandle| f.world().run("dce").map(drop))]
#[case::transform(|f: FunctionHandle| EhCleanup::new("a", "b").apply(f.world()).map(drop))]
#[case::triple(|f: FunctionHandle| f.world().set_triple("i686-unknown-linux-gnu"))]
#[case::layout(|f: FunctionHandle| f.world().set_data_layout("p:16:16"))]
#[case::attribute(|f: FunctionHandle| { ir!(f.world(), #[cold] fn f(_: ptr, _: i64);); Ok(()) })]
#[case::through_a_handle(|f: FunctionHandle| { f.set_call_conventions(8); Ok(()) })]
#[case::through_the_module(|f: FunctionHandle| { f.world().module().get_first_function().unwrap().set_call_conventions(8); Ok(()) })]
fn each_way_to_edit_is_noticed(#[case] edit: fn(FunctionHandle) -> Result) -> Result {
    let world = IrWorld::new();
    let f = function_f(&world, COUNTED);
    let old = world.scev(f).of(f.value("n")?);
    assert!(old.is_current());
    edit(f)?;
    assert!(!old.is_current());
    Ok(())
}

#[ir_test]
fn a_rust_pass_sees_what_the_pass_before_it_did(world: &IrWorld) -> Result {
    let f = function_f(world, COUNTED);
    assert_eq!(world.scev(f).all().len(), 7);
    for (name, values) in [("before", 7), ("after", 6)] {
        world.register_pass(
            name,
            function_pass(move |f| assert_eq!(f.world().scev(f).all().len(), values)),
        );
    }
    world.run("before,dce,after").map(drop)
}

#[ir_test]
fn no_answer_is_given_between_an_edit_and_its_undoing(world: &IrWorld) {
    let f = ir!(
        world,
        fn f(n: i64, m: i64) {
            let k = n + 1;
        }
    );
    let scev = world.scev(f);
    world.bulk_query(f, || {
        world.set_operand(f.k, 0, f.m).unwrap();
        assert_contains(error_of(scev.try_of(f.k)), "was changed inside `bulk_query`");
        world.set_operand(f.k, 0, f.n).unwrap();
    });
    assert_eq!(scev.of(f.k), scev.of(f.n) + 1);
}

#[ir_test]
fn changing_the_last_branch_of_a_sequence_is_no_growth(world: &IrWorld) -> Result {
    let s = ir!(world, {
        'entry: { br('body); }
        'exit: { unreachable(); }
        'body: {
            let i = phi(i64, 'entry: 0, 'body: next);
            let next = i + 1;
            let longer = next < 1000;
            let back = br(next < 10, 'body, 'exit);
        }
    });
    // The sequence's end is an empty block, which would come last.
    world.erase(*s.function().blocks().last().unwrap())?;
    let old = world.loops(s).all()[0].trip_count().unwrap();
    world.set_operand(s.back, 0, s.longer)?;
    assert!(!old.is_current());
    assert_eq!(trips(s.function()), Some(1000));
    Ok(())
}

#[ir_test]
fn giving_a_struct_its_body_is_an_edit(world: &IrWorld) -> Result {
    let f = function_f(
        world,
        "%T = type opaque\n@e = external global %T\ndefine ptr @f() { ret ptr @e }",
    );
    let old = world.scev(f).of(world.global("e")?);
    let context = world.context();
    context.get_struct_type("T").unwrap().set_body(&[context.i64_type().into()], false);
    assert!(!old.is_current());
    Ok(())
}

#[ir_test]
fn an_edit_behind_a_table_changes_the_answers(world: &IrWorld) -> Result {
    let f = function_f(
        world,
        "@more = constant i64 1
         @stop = constant i64 0
         @table = constant [3 x ptr] [ptr @more, ptr @more, ptr @stop]
         define void @f() {
           br label %loop
         loop:
           %i = phi i64 [0, %0], [%next, %loop]
           %slot = getelementptr ptr, ptr @table, i64 %i
           %p = load ptr, ptr %slot
           %flag = load i64, ptr %p
           %next = add i64 %i, 1
           %again = icmp ne i64 %flag, 0
           br i1 %again, label %loop, label %done
         done:
           ret void
         }",
    );
    let (more, int) = (world.global("more")?, world.context().i64_type());
    assert_eq!(trips(f), Some(3));
    more.set_initializer(&int.const_zero());
    assert_eq!(trips(f), Some(1));
    more.set_initializer(&int.const_all_ones());
    assert_eq!(trips(f), Some(3));
    world.replace_uses(more, world.global("stop")?)?;
    assert_eq!(trips(f), Some(1));
    Ok(())
}
