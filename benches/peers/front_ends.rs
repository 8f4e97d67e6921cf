//! What a front end's tests do.

#[path = "../../examples/compiler/front_end.rs"]
mod front_end;

use std::fs;

use ir_harness::inkwell::context::Context;
use ir_harness::prelude::*;

use super::{scratch, side_by_side, time};
use crate::common::{llvm_tool, stdout_of};

const MAIN: &str = "
    declare %fraction @formula(%fraction)
    define i32 @main() {
      call %fraction @formula(%fraction { i64 1, i64 3 })
      ret i32 0
    }";

/// Both sides compile a program of `examples/compiler`, run it with its runtime, and check its output.
pub fn compare() -> Result {
    const SOURCE: &str = "x . 1 6 / . + .";
    const OUTPUT: &str = "1/3\n1/6\n1/2\n";
    let (program, runtime) = (scratch("formula.bc"), scratch("runtime.ll"));
    fs::write(&runtime, [include_str!("../../examples/compiler/runtime.ll"), MAIN].concat())?;
    let ours = |is_native: bool| {
        let (context, world) = (Context::create(), IrWorld::new());
        world.adopt(front_end::compile(&context, SOURCE).expect("it compiles"))?;
        world.link(&runtime)?;
        let printed = if is_native {
            let jit = world.jit().compile()?;
            jit.call::<i32>("main", ())?;
            jit.printed()
        } else {
            world.interpret("main").call(())?.printed()
        };
        assert_eq!(printed, OUTPUT);
        Ok(())
    };
    let peer = || {
        let context = Context::create();
        let module = front_end::compile(&context, SOURCE).expect("it compiles");
        assert!(module.write_bitcode_to_path(&program));
        let mut lli = llvm_tool("lli");
        lli.args(["-O0", "-extra-module"]).arg(&program).arg(&runtime);
        assert_eq!(stdout_of(&mut lli), OUTPUT);
        Ok(())
    };
    for (engine, is_native) in [("on the JIT", true), ("interpreted", false)] {
        let work = format!("a program and its runtime, {engine}");
        side_by_side(&work, 7, &mut || time(10, || ours(is_native)), "lli", &mut || time(3, peer))?;
    }
    Ok(())
}
