use ir_harness::inkwell::basic_block::BasicBlock;
use ir_harness::inkwell::values::{FloatValue, InstructionValue, IntValue};
use ir_harness::prelude::*;
use rstest::fixture;

use crate::common::{assert_contains, error_of, panic_of};

#[fixture]
pub fn world() -> IrWorld {
    let world = IrWorld::new();
    let text = "
        declare void @use(i32)
        define i32 @f(i32 %x, i1 %c) {
        entry:
          %zero = add i32 %x, 0
          %0 = mul i32 %zero, 3
          br i1 %c, label %then, label %done
        then:
          call void @use(i32 %0)
          br label %done
        done:
          ret i32 %0
        }";
    world.parse(text).unwrap();
    world
}

#[rstest]
fn look_up_and_navigation(world: IrWorld) -> Result {
    let f = world.function("@f")?;
    let product = f.value("%0")?;
    assert_eq!(product.operands()[0], f.instruction("zero")?);
    assert_eq!(product.operands()[1].as_constant(), Some(3));
    assert_eq!(product.parent(), Some(f.block("entry")?));
    assert_eq!(f.with_opcode("mul"), [product]);
    assert_eq!(f.calls_to("use")?[0].parent(), Some(f.block("then")?));
    assert_eq!(f.block("entry")?.successors(), [f.block("then")?, f.block("done")?]);
    assert_eq!(f.block("done")?.predecessors().len(), 2);
    assert_eq!(f.block("done")?.terminator().unwrap().opcode(), "ret");
    assert_eq!(f.arguments()[0].users(), [f.value("zero")?]);
    assert_eq!(product.cast::<IntValue>()?.get_type().get_bit_width(), 32);
    Ok(())
}

#[rstest]
fn a_failed_look_up_lists_what_exists(world: IrWorld) -> Result {
    let f = world.function("f")?;
    assert_eq!(error_of(world.function("g")), "the module has no function `@g`\nit has: f, use");
    assert_eq!(error_of(f.block("than")), "`@f` has no block `%than`\nit has: then, done, entry");
    assert_contains(error_of(f.value("then")), "`@f` has no value `%then`");
    assert_contains(error_of(f.calls_to("ues")), "it has: use");
    assert_contains(panic_of(|| f.with_opcode("laod")), "LLVM has no opcode `laod`\nit has: load");
    assert_eq!(
        error_of(f.value("x")?.cast::<FloatValue>()),
        "`%x` is not a float: its type is `i32`"
    );
    Ok(())
}

#[rstest]
fn a_value_that_a_pass_deleted_is_named(world: IrWorld) -> Result {
    let zero = world.function("f")?.value("zero")?;
    world.run("instsimplify")?;
    assert!(!zero.is_alive());
    assert_contains(panic_of(|| *zero), "`%zero` was deleted");
    assert_contains(error_of(world.erase(zero)), "`%zero` was deleted");
    Ok(())
}

#[rstest]
fn a_reused_address_revives_no_handle(world: IrWorld) -> Result {
    let n = world.proxy(world.context().i64_type(), "n").into_int_value();
    let mut erased = Vec::new();
    for _ in 0..50 {
        let sum = world.handle(world.builder().build_int_add(n, n, "sum")?);
        assert!(sum.is_alive() && !erased.contains(&sum) && !erased.iter().any(Handle::is_alive));
        world.erase(sum)?;
        erased.push(sum);
    }
    Ok(())
}

#[rstest]
fn values_do_not_cross_worlds(world: IrWorld, #[from(world)] other: IrWorld) -> Result {
    let zero = other.function("f")?.instruction("zero")?;
    assert_contains(error_of(world.erase(zero)), "`%zero` belongs to another world");
    assert_contains(error_of(world.erase(*zero)), "`%zero` belongs to another world");
    assert_contains(panic_of(|| world.proxy(other.context().i8_type(), "p")), "another world");
    Ok(())
}

#[test]
fn tokens_and_blocks_are_operands_like_any_other() -> Result {
    let world = IrWorld::new();
    world.parse(
        "declare void @g()
         declare i32 @__CxxFrameHandler3(...)
         define void @f() personality ptr @__CxxFrameHandler3 {
           invoke void @g() to label %ok unwind label %clean
         ok:
           ret void
         clean:
           %pad = cleanuppad within none []
           cleanupret from %pad unwind to caller
         }",
    )?;
    let f = world.function("f")?;
    let pad = f.with_opcode("cleanupret")[0].operands()[0];
    assert_eq!(pad.name(), "pad");
    assert_eq!(pad.cast::<InstructionValue>()?.opcode(), "cleanuppad");
    assert_eq!(f.with_opcode("invoke")[0].operands()[0].cast::<BasicBlock>()?, f.block("ok")?);
    assert_contains(panic_of(|| *pad.operands()[0]), "its type is `token`");
    Ok(())
}
