use ir_harness::prelude::*;

use crate::common::{assert_contains, error_of, panic_of};
use crate::handles::world;

#[rstest]
fn replace_then_erase(world: IrWorld) -> Result {
    let f = world.function("f")?;
    let (zero, product) = (f.value("zero")?, f.value("0")?);
    assert_contains(error_of(world.erase(zero)), "`%0 = mul i32 %zero, 3` still uses `%zero`");
    world.replace_uses(zero, f.value("x")?)?;
    world.erase(zero)?;
    world.set_operand(product, 1, world.context().i32_type().const_int(5, false))?;
    assert_eq!(product.to_string(), "%0 = mul i32 %x, 5");
    world.verify()
}

#[rstest]
fn ill_typed_edits_are_refused(world: IrWorld) -> Result {
    world.parse("define ptr @g(i32 %y, ptr %p) {\n  %q = getelementptr {i8, i8}, ptr %p, i32 0, i32 1\n  ret ptr %q\n}")?;
    let (f, g, before) = (world.function("f")?, world.function("g")?, world.to_string());
    let (zero, y) = (f.value("zero")?, g.value("y")?);
    assert_contains(
        error_of(world.replace_uses(zero, f.value("c")?)),
        "of type `i32` with `%c` of type `i1`",
    );
    assert_contains(error_of(world.replace_uses(zero, y)), "which is in `@g`");
    assert_contains(
        error_of(world.replace_uses(zero.operands()[1], zero)),
        "only a global can be replaced",
    );
    assert_contains(error_of(world.set_operand(zero, 2, zero)), "has 2 operands");
    assert_contains(error_of(world.set_operand(g.value("q")?, 2, y)), "must stay a constant");
    assert_contains(error_of(world.erase(y)), "only an instruction, a block or a global");
    assert_contains(error_of(world.erase(f.block("then")?)), "still uses `%then`");
    assert_contains(error_of(world.erase(world.function("use")?)), "still uses `@use`");
    assert_eq!(world.to_string(), before);
    Ok(())
}

#[test]
fn a_block_or_function_that_only_uses_itself_can_go() -> Result {
    let world = IrWorld::new();
    world.parse("define void @f() {\n  call void @f()\n  ret void\nspin:\n  %i = add i8 %i, 1\n  br label %spin\n}")?;
    let f = world.function("f")?;
    let i = f.value("i")?;
    world.erase(f.block("spin")?)?;
    assert!(!i.is_alive());
    world.erase(f)?;
    assert!(world.functions().is_empty());
    Ok(())
}

#[ir_test]
fn an_erased_block_leaves_the_phis(world: &IrWorld) -> Result {
    let f = ir!(world, fn f(x: i8) -> i8 {
        'entry: { br('join); }
        'dead: { switch(x, 'join, 1: 'join); }
        'join: { let p = phi(i8, 'dead: 1, 'entry: 0); ret(p); }
    });
    world.erase(f.dead)?;
    assert_eq!(f.p.to_string(), "%p = phi i8 [ 0, %entry ]");
    Ok(())
}

#[ir_test]
fn a_function_with_a_detached_user_is_neither_erased_nor_optimised(world: &IrWorld) -> Result {
    let f = ir!(
        world,
        #[internal]
        fn f(x: i8) {
            let y = x + x;
        }
    );
    let clone = world.handle(f.y.as_instruction().unwrap().explicit_clone());
    assert_contains(error_of(world.erase(f)), "still uses `%x`");
    assert_contains(error_of(world.run("globaldce")), "uses a value of `@f`, and is not in it");
    world.erase(clone)?;
    world.expect_change("globaldce").map(drop)
}

#[ir_test]
fn a_global_is_used_through_constant_expressions(world: &IrWorld) -> Result {
    world.parse("@g = global i64 0\ndefine void @f() {\n  %x = load i8, ptr getelementptr (i8, ptr @g, i64 4)\n  ret void\n}")?;
    let (g, load) = (world.global("g")?, world.function("f")?.value("x")?);
    assert_eq!(g.users(), [load]);
    assert_contains(error_of(world.replace_uses(g, load.operands()[0])), "contain itself");
    assert_contains(error_of(world.erase(g)), "still uses `@g`");
    world.erase(load)?;
    world.erase(g)?;
    assert!(!g.is_alive());
    Ok(())
}

#[ir_test]
fn a_literal_has_no_list_of_users(world: &IrWorld) {
    let s = ir!(world, {
        let x = proxy(i8) + 7;
    });
    assert_contains(panic_of(|| s.x.operands()[1].users()), "no list of the users of a literal");
}

const TWO_FUNCTIONS: &str = "
    define i32 @f(i32 %x) {\n  %y = add i32 %x, 1\n  ret i32 %y\n}
    define i32 @g() {\n  ret i32 0\n}";

#[ir_test]
fn an_operand_cannot_come_from_another_function(world: &IrWorld) -> Result {
    world.parse(TWO_FUNCTIONS)?;
    let (f, end) = (world.function("f")?, world.function("g")?.instructions()[0]);
    for name in ["x", "y"] {
        assert_contains(error_of(world.set_operand(end, 0, f.value(name)?)), "which is in `@f`");
    }
    let detached = world.handle(f.instruction("y")?.explicit_clone());
    world.set_operand(end, 0, detached)?;
    assert_contains(error_of(world.replace_uses(detached, f.value("y")?)), "which is in `@f`");
    world.replace_uses(detached, world.context().i32_type().const_zero())?;
    world.erase(detached)
}

#[ir_test]
fn an_operand_cannot_come_from_another_module(world: &IrWorld) -> Result {
    world.parse("@g = global i8 0\ndefine i64 @f() {\n  store i8 1, ptr @g\n  ret i64 0\n}")?;
    let (context, instructions) = (world.context(), world.function("f")?.instructions());
    let other = context.create_module("other");
    let far = other.add_global(context.i8_type(), None, "far").as_pointer_value();
    let complaint = "`@far` is in another module";
    assert_contains(error_of(world.set_operand(instructions[0], 1, far)), complaint);
    let address = far.const_to_int(context.i64_type());
    assert_contains(error_of(world.set_operand(instructions[1], 0, address)), complaint);
    assert_contains(error_of(world.replace_uses(world.global("g")?, far)), complaint);
    Ok(())
}

#[ir_test]
#[rstest]
fn a_constant_that_needs_a_function_keeps_it(
    world: &IrWorld,
    #[values("dso_local_equivalent @f", "no_cfi @f")] constant: &str,
) -> Result {
    world.parse(format!("declare void @f()\n@p = global ptr {constant}"))?;
    let null = world.context().ptr_type(Default::default()).const_null();
    assert_contains(error_of(world.replace_uses(world.function("f")?, null)), constant);
    Ok(())
}

#[ir_test]
fn operands_that_llvm_casts_keep_their_kind(world: &IrWorld) -> Result {
    world.parse(
        "declare void @g()
         define void @f(ptr %p) personality ptr @g {
           invoke void @g() to label %done unwind label %pad
         pad:
           %pair = landingpad {ptr, i32} catch ptr null
           br label %done
         done:
           ret void
         funclet:
           %cleanup = cleanuppad within none []
           cleanupret from %cleanup unwind to caller
         }",
    )?;
    let f = world.function("f")?;
    let cleanup = f.instruction("cleanup")?;
    let refusal = error_of(world.set_operand(f.value("pair")?, 0, f.value("p")?));
    assert_contains(refusal, "must stay a constant");
    let refusal = error_of(world.replace_uses(cleanup, cleanup.operands()[0]));
    assert_contains(refusal, "must stay the same kind of pad");
    Ok(())
}

#[ir_test]
fn a_field_number_stays_in_its_struct(world: &IrWorld) -> Result {
    world.parse("define ptr @f(ptr %p) {\n  %q = getelementptr {i8, i64}, ptr %p, i32 0, i32 1\n  ret ptr %q\n}")?;
    let (q, int) = (world.function("f")?.value("q")?, world.context().i32_type());
    assert_contains(error_of(world.set_operand(q, 2, int.const_int(2, false))), "no part of");
    world.set_operand(q, 2, int.const_zero())?;
    world.verify()
}

const MODIFIABLE: &str = "
    declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)
    define void @f(ptr %p, i32 %n, float %r) {
    entry:
      %sum = add nuw i32 %n, 1
      %q = getelementptr inbounds i8, ptr %p, i32 %sum
      %half = fmul nnan nsz float %r, 0.5
      %x = load atomic volatile i32, ptr %q syncscope(\"singlethread\") acquire, align 4
      %odd = load i24, ptr %q
      %pair = cmpxchg weak volatile ptr %p, i32 0, i32 1 monotonic monotonic
      call void @llvm.memset.p0.i64(ptr %p, i8 0, i64 4, i1 true)
      br label %exit
    exit:
      %same = phi i32 [ %n, %entry ]
      ret void
    }
    define void @g() { ret void }";

#[ir_test]
fn one_modifier_changes_and_the_others_stay(world: &IrWorld) -> Result {
    world.parse(MODIFIABLE)?;
    let f = world.function("f")?;
    let [sum, q, half, x, pair] =
        ["sum", "q", "half", "x", "pair"].map(|name| f.instruction(name).unwrap());
    assert_eq!((q.flags(), half.flags()), (vec![Flag::InBounds], vec![Flag::NNan, Flag::Nsz]));
    assert!(x.is_volatile() && f.with_opcode("call")[0].is_volatile() && !sum.is_volatile());
    assert_eq!(
        [x.ordering(), sum.ordering()],
        [AtomicOrdering::Acquire, AtomicOrdering::NotAtomic]
    );
    world.set_flag(sum, Flag::Nsw, true)?;
    world.set_flag(sum, Flag::Exact, false)?;
    world.set_flag(q, Flag::InBounds, false)?;
    world.set_flag(half, Flag::NNan, false)?;
    world.set_ordering(x, AtomicOrdering::NotAtomic)?;
    world.set_volatile(pair, false)?;
    world.set_ordering(pair, AtomicOrdering::AcquireRelease)?;
    world.filecheck(
        "CHECK: add nuw nsw i32
         CHECK: getelementptr i8
         CHECK: fmul nsz float
         CHECK: load volatile i32, ptr %q, align 4
         CHECK: cmpxchg weak ptr %p, i32 0, i32 1 acq_rel monotonic",
    )
}

#[ir_test]
fn each_ordering_is_the_one_that_llvm_prints(world: &IrWorld) -> Result {
    world.parse(MODIFIABLE)?;
    let pair = world.function("f")?.instruction("pair")?;
    for (ordering, text) in [
        (AtomicOrdering::Acquire, "acquire"),
        (AtomicOrdering::Release, "release"),
        (AtomicOrdering::AcquireRelease, "acq_rel"),
        (AtomicOrdering::SequentiallyConsistent, "seq_cst"),
        (AtomicOrdering::Monotonic, "monotonic"),
    ] {
        world.set_ordering(pair, ordering)?;
        assert_eq!(pair.ordering(), ordering);
        assert!(pair.to_string().contains(&format!("i32 1 {text} monotonic")), "{pair}");
    }
    Ok(())
}

#[ir_test]
fn a_modifier_or_a_move_that_llvm_forbids_is_refused(world: &IrWorld) -> Result {
    world.parse(MODIFIABLE)?;
    let (f, before) = (world.function("f")?, world.to_string());
    let [sum, x, odd, same] = ["sum", "x", "odd", "same"].map(|name| f.instruction(name).unwrap());
    let [branch, elsewhere] = [f.with_opcode("br")[0], world.function("g")?.instructions()[0]];
    let refusals = [
        (world.set_flag(sum, Flag::Exact, true), "`%sum` cannot be `exact`"),
        (world.set_volatile(sum, true), "`%sum` cannot be `volatile`"),
        (world.set_volatile(f.with_opcode("call")[0], false), "volatile by an argument"),
        (world.set_ordering(x, AtomicOrdering::Release), "`%x` cannot be `Release`"),
        (world.set_ordering(odd, AtomicOrdering::Acquire), "`%odd` cannot be atomic"),
        (world.set_ordering(sum, AtomicOrdering::Acquire), "`%sum` has no ordering"),
        (world.move_before(branch, sum), "a terminator must end its block"),
        (world.move_before(same, sum), "only go before another phi"),
        (world.move_before(sum, same), "phis and pads must start their block"),
        (world.move_before(sum, elsewhere), "different functions"),
        (world.move_before(f.value("n")?, sum), "`%n` is not an instruction"),
    ];
    refusals.into_iter().for_each(|(edit, reason)| assert_contains(error_of(edit), reason));
    assert_eq!(world.to_string(), before);
    Ok(())
}

#[ir_test]
fn the_builder_follows_the_instruction_that_it_stands_before(world: &IrWorld) -> Result {
    world.parse(MODIFIABLE)?;
    let (f, builder) = (world.function("f")?, world.builder());
    builder.position_before(&*f.instruction("half")?);
    world.move_before(f.value("half")?, f.with_opcode("ret")[0])?;
    builder.build_alloca(world.context().i8_type(), "new")?;
    world.filecheck("CHECK: %same = phi\nCHECK-NEXT: %new = alloca\nCHECK-NEXT: %half = fmul")
}

#[ir_test]
fn a_refused_modifier_names_the_cause(world: &IrWorld) {
    let f = ir!(world, fn f(p: ptr) {
        let three = load(<3 x i32>, p);
        @llvm.memset(p, 0i8, 4i64, false);
    });
    let fill = f.function().with_opcode("call")[0];
    assert_contains(error_of(world.set_ordering(f.three, AtomicOrdering::Acquire)), "power of two");
    assert_contains(error_of(world.set_volatile(fill, true)), "`set_operand`");
}
