//! A suite for a compiler that generates IR with inkwell. Run it with `cargo test --example compiler`.
#![cfg(test)]

use ir_harness::inkwell::context::Context;
use ir_harness::inkwell::module::Module;
use ir_harness::prelude::*;

/// The compiler under test, which knows nothing of the harness: reverse Polish to `i64 @formula(i64 %x)`.
fn compile<'c>(context: &'c Context, source: &str) -> Result<Module<'c>> {
    let (module, builder, int) =
        (context.create_module("formula"), context.create_builder(), context.i64_type());
    let function = module.add_function("formula", int.fn_type(&[int.into()], false), None);
    builder.position_at_end(context.append_basic_block(function, "entry"));
    let mut stack = Vec::new();
    for word in source.split_whitespace() {
        let mut pop =
            || stack.pop().ok_or_else(|| Error::new(format!("`{word}` lacks an operand")));
        let value = match word {
            "x" => function.get_params()[0].into_int_value(),
            "+" => builder.build_int_add(pop()?, pop()?, "")?,
            "*" => builder.build_int_mul(pop()?, pop()?, "")?,
            number => int.const_int(number.parse()?, false),
        };
        stack.push(value);
    }
    builder.build_return(Some(stack.last().ok_or_else(|| Error::new("the formula is empty"))?))?;
    Ok(module)
}

#[ir_test]
#[rstest]
#[case::square("x x *")]
#[case::line("x 3 * 1 +")]
fn generated_ir(world: &IrWorld, #[case] source: &str) -> Result {
    world.adopt(compile(world.context(), source)?)?;
    assert_ir_snapshot!(world);
    Ok(())
}

#[ir_test]
fn the_optimiser_can_simplify_it(world: &IrWorld) -> Result {
    world.adopt(compile(world.context(), "x x + x + x +")?)?;
    world.run("default<O2>")?;
    world.filecheck("CHECK: [[RESULT:%.+]] = shl i64 %0, 2\nCHECK-NEXT: ret i64 [[RESULT]]")
}

#[ir_test(cases = 32)]
fn it_computes_what_rust_does(world: &IrWorld, #[strategy = -1000..1000_i64] x: i64) -> Result {
    world.adopt(compile(world.context(), "x 3 * 1 + x *")?)?;
    assert_eq!(world.jit().compile()?.call::<i64>("formula", (x,))?, (x * 3 + 1) * x);
    Ok(())
}
