use ir_harness::prelude::*;

use crate::assert_code;

#[ir_test]
fn sequences_and_the_builder_continue_each_other(world: &IrWorld) -> Result {
    let builder = world.builder();
    let first = ir!(world, {
        let n = proxy(i64);
        for i in 0..n {
            keep(i);
        }
    });
    let twice = builder.build_int_add(*first.n, *first.n, "twice")?;
    let second = ir!(world, { let mut x = #twice; if x > #first.n { x = 0; } let merged = x; });
    let last = world.builder().build_int_neg(second.merged.into_int_value(), "last")?;

    assert_eq!(first.function(), second.function());
    assert_eq!(world.handle(twice).parent().unwrap().name(), "for.end");
    assert_eq!(world.handle(last).parent().unwrap().name(), "if.end");
    assert_eq!(world.sequence().with_opcode("ret").len(), 1);
    Ok(())
}

#[ir_test]
fn keep_outlasts_the_optimiser(world: &IrWorld) -> Result {
    ir!(
        world,
        #[flags(nsw)]
        {
            let n = proxy(i32);
            let unused = n * 3;
            keep(n + 1 + 1);
        }
    );
    world.run("default<O2>")?;
    assert_eq!(world.sequence().with_opcode("mul"), [] as [InstructionHandle; 0]);
    assert_eq!(world.sequence().with_opcode("add")[0].operands()[1].as_constant(), Some(2));

    let later = ir!(world, {
        let m = proxy(i8);
    });
    assert_eq!(later.function(), world.sequence());
    Ok(())
}

#[ir_test]
fn the_last_labelled_block_stays_open(world: &IrWorld) {
    let s = ir!(world, {
        let n = proxy(i8);
        br('body);
        'body: { let i = phi(i8, 'entry: n, 'body: next); let next = i + 1; br(next < 9, 'body, 'exit); }
        'exit: {}
    });
    let later = ir!(world, { let after = #s.next * 2; });
    assert_eq!(later.after.parent(), Some(s.exit));
}

#[ir_test]
fn try_in_a_sequence(world: &IrWorld) {
    ir!(world, fn g(););
    for _ in 0..2 {
        ir!(world, { try { @g(); } catch (i32) {} });
    }
    let s = ir!(world, {
        let n = proxy(i8);
    });
    assert!(s.n.parent().unwrap().name().starts_with("try.end"));
}

#[ir_test]
fn what_follows_a_terminator_is_dead(world: &IrWorld) {
    ir!(world, {
        unreachable();
    });
    let s = ir!(world, {
        let n = proxy(i8);
    });
    assert_code(s.function(), "unreachable\n%n = call i8 @proxy.i8()");
}
