//! A compiler that is built on another version of inkwell.

use ir_harness::prelude::*;
use older_inkwell::context::Context;
use older_inkwell::module::Module;

/// A function that returns what `callee` does, or else 42.
fn compile<'c>(context: &'c Context, name: &str, callee: Option<&str>) -> Result<Module<'c>> {
    let (module, builder) = (context.create_module(name), context.create_builder());
    let ty = context.i32_type().fn_type(&[], false);
    builder.position_at_end(context.append_basic_block(module.add_function(name, ty, None), ""));
    let result = match callee {
        Some(callee) => {
            let call = builder.build_call(module.add_function(callee, ty, None), &[], "")?;
            call.try_as_basic_value().unwrap_basic()
        }
        None => context.i32_type().const_int(42, false).into(),
    };
    builder.build_return(Some(&result))?;
    Ok(module)
}

#[ir_test]
fn its_modules_are_adopted_linked_and_run(world: &IrWorld) -> Result {
    let context = Context::create();
    let bitcode = compile(&context, "main", Some("answer"))?.write_bitcode_to_memory();
    world.adopt(bitcode.as_slice())?;
    world.link(compile(&context, "answer", Some("base"))?.to_string())?;
    // Some versions count the NUL that follows a buffer.
    let bitcode = compile(&context, "base", None)?.write_bitcode_to_memory();
    world.link([bitcode.as_slice(), &[0]].concat())?;
    drop(context);
    assert_eq!(world.jit().compile()?.call::<i32>("main", ())?, 42);
    Ok(())
}
