use std::num::NonZero;

use ir_harness::prelude::*;

use super::{scratch, side_by_side, source, time};
use crate::common::{llvm_tool, stdout_of};

/// Both sides parse the file and run `main`.
pub fn compare_programs() -> Result {
    for (name, level) in [("loops", "-O0"), ("loops", "-O1"), ("calls", "-O0"), ("calls", "-O1")] {
        let file = scratch(&format!("{name}{level}.ll"));
        // `lli` cannot interpret `llvm.fmuladd`.
        let flags = ["-S", "-emit-llvm", "-ffp-contract=off", level, "-o"];
        stdout_of(llvm_tool("clang").args(flags).arg(&file).arg(source(name).with_extension("c")));
        let expected = llvm_tool("lli").arg(&file).status()?.code();
        let ours = || {
            let world = IrWorld::new();
            world.load(&file)?;
            assert_eq!(Some(world.interpret("main").call(())?.result::<i32>()?), expected);
            Ok(())
        };
        let peer = || {
            assert_eq!(
                llvm_tool("lli").arg("-force-interpreter").arg(&file).status()?.code(),
                expected
            );
            Ok(())
        };
        let work = format!("C with many {name}, at {level}");
        side_by_side(&work, 3, &mut || time(1, ours), "lli -force-interpreter", &mut || {
            time(1, peer)
        })?;
    }
    Ok(())
}

/// A whole case: the shape is built, executed, run through a pass, and executed again.
pub fn compare_shapes() -> Result {
    const CASES: u32 = 100;
    for (kind, shapes) in [("", shapes()), (" with exceptions", shapes().with_exceptions())] {
        let fuzz =
            Fuzz::new(shapes.size(30..=30)).cases(CASES.into()).threads(NonZero::<usize>::MIN);
        let each = |is_native: bool| {
            let case = |world: &IrWorld, shape: Shape| {
                let f = shape.build(world);
                let execute = || {
                    if is_native { shape.execute_on_jit(world, f) } else { shape.execute(world, f) }
                };
                let before = execute()?;
                world.run("simplifycfg")?;
                assert_eq!(execute()?, before);
                Ok(())
            };
            Ok(time(1, || fuzz.run(case))? / CASES)
        };
        side_by_side(
            &format!("a shape{kind}, before and after"),
            5,
            &mut || each(false),
            "the JIT",
            &mut || each(true),
        )?;
    }
    Ok(())
}
