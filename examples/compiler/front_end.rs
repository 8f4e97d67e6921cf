//! The compiler under test. It uses inkwell alone, and knows nothing of the harness.
//!
//! Its language is reverse Polish over fractions, in which `.` prints the top of the stack. A
//! program becomes `%fraction @formula(%fraction %x)`, and calls the functions of `runtime.ll`.

use std::error::Error;

use ir_harness::inkwell::builder::Builder;
use ir_harness::inkwell::context::Context;
use ir_harness::inkwell::module::Module;
use ir_harness::inkwell::types::{FunctionType, StructType};
use ir_harness::inkwell::values::{FunctionValue, StructValue};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

struct Generator<'c> {
    module: Module<'c>,
    builder: Builder<'c>,
    fraction: StructType<'c>,
    stack: Vec<StructValue<'c>>,
}

pub fn compile<'c>(context: &'c Context, source: &str) -> Result<Module<'c>> {
    let (module, builder) = (context.create_module("formula"), context.create_builder());
    let (fraction, int) = (context.opaque_struct_type("fraction"), context.i64_type());
    fraction.set_body(&[int.into(); 2], false);
    let function =
        module.add_function("formula", fraction.fn_type(&[fraction.into()], false), None);
    let x = function.get_params()[0].into_struct_value();
    x.set_name("x");
    builder.position_at_end(context.append_basic_block(function, "entry"));

    let mut generator = Generator { module, builder, fraction, stack: Vec::new() };
    for word in source.split_whitespace() {
        let value = match word {
            "x" => x,
            "+" => generator.operate("add")?,
            "*" => generator.operate("multiply")?,
            "/" => generator.operate("divide")?,
            "." => generator.print()?,
            number => {
                let parts =
                    [number.parse::<i64>()?, 1].map(|it| int.const_int(it as u64, true).into());
                fraction.const_named_struct(&parts)
            }
        };
        generator.stack.push(value);
    }
    let result = generator.pop()?;
    generator.builder.build_return(Some(&result))?;
    Ok(generator.module)
}

impl<'c> Generator<'c> {
    fn operate(&mut self, name: &str) -> Result<StructValue<'c>> {
        let (right, left) = (self.pop()?, self.pop()?);
        let callee = self.runtime(name, self.fraction.fn_type(&[self.fraction.into(); 2], false));
        let call = self.builder.build_call(callee, &[left.into(), right.into()], name)?;
        Ok(call.try_as_basic_value().unwrap_basic().into_struct_value())
    }

    fn print(&mut self) -> Result<StructValue<'c>> {
        let (value, void) = (self.pop()?, self.module.get_context().void_type());
        let callee = self.runtime("print", void.fn_type(&[self.fraction.into()], false));
        self.builder.build_call(callee, &[value.into()], "")?;
        Ok(value)
    }

    fn runtime(&self, name: &str, ty: FunctionType<'c>) -> FunctionValue<'c> {
        self.module.get_function(name).unwrap_or_else(|| self.module.add_function(name, ty, None))
    }

    fn pop(&mut self) -> Result<StructValue<'c>> {
        Ok(self.stack.pop().ok_or("the stack is empty")?)
    }
}
