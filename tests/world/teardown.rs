//! `just leaks` is what sees a leak here. Without it, these show that teardown does not crash.

use std::sync::Barrier;

use ir_harness::inkwell::values::{BasicValue, IntValue};
use ir_harness::prelude::*;

use crate::common::{error_of, panic_of};
use crate::handles::world;

#[rstest]
fn detached_and_cloned_instructions_are_freed(world: IrWorld) -> Result {
    let f = world.function("f")?;
    let zero = *f.instruction("zero")?;
    assert_eq!(zero.explicit_clone().get_parent(), None);
    zero.remove_from_basic_block();
    assert_eq!(
        error_of(world.verify()),
        "`@f` does not verify: it uses `%zero`, which is in no block"
    );
    Ok(())
}

#[test]
fn a_detached_cycle_is_freed_through_one_handle() -> Result {
    let world = IrWorld::new();
    let n = world.proxy(world.context().i64_type(), "n").into_int_value();
    let sum = world.builder().build_int_add(n, n, "sum")?.as_instruction_value().unwrap();
    let (first, second) = (sum.explicit_clone(), sum.explicit_clone());
    for (user, used) in [(first, second), (second, first)] {
        let used = IntValue::try_from(used).unwrap();
        assert!(user.set_operand(0, used) && user.set_operand(1, used));
    }
    assert_eq!(world.handle(first).users().len(), 2);
    Ok(())
}

#[test]
fn what_only_a_constant_expression_reaches_is_freed() -> Result {
    let world = IrWorld::new();
    world.parse("@g = global i64 0\ndefine void @f() {\n  %a = add i64 ptrtoint (ptr @g to i64), 1\n  ret void\n}")?;
    let first = world
        .module()
        .get_function("f")
        .unwrap()
        .get_first_basic_block()
        .unwrap()
        .get_first_instruction();
    first.unwrap().remove_from_basic_block();
    assert!(world.function("f")?.with_opcode("add").is_empty());
    Ok(())
}

#[rstest]
fn a_detached_block_is_freed(world: IrWorld) -> Result {
    let blocks = world.module().get_function("f").unwrap().get_basic_blocks();
    assert!(blocks[1].remove_from_function().is_ok());
    assert_eq!(world.function("f")?.blocks().len(), 2);
    Ok(())
}

#[test]
fn a_panic_frees_the_same() {
    let message = panic_of(|| {
        let world = world();
        world.function("f").unwrap().instruction("zero").unwrap().remove_from_basic_block();
        panic!("in the middle");
    });
    assert_eq!(message, "in the middle");
}

/// `just stress` runs this alone, so that nothing has initialised LLVM.
#[test]
fn sixteen_threads_start_at_once() {
    let start = Barrier::new(16);
    std::thread::scope(|scope| {
        for _ in 0..16 {
            scope.spawn(|| {
                start.wait();
                let world = world();
                world.set_triple("x86_64-unknown-linux-gnu").unwrap();
                world.run("instsimplify").unwrap();
                assert!(world.function("f").unwrap().value("zero").is_err());
            });
        }
    });
}
