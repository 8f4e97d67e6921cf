//! The time for each instruction, at three sizes. It should not rise with the size.

use std::time::Duration;

use ir_harness::check::NormalForm;
use ir_harness::prelude::*;

use super::time;

const STATEMENTS: [usize; 3] = [250, 2500, 25_000];

/// Is given a world with one long shape in it.
type Work = fn(&IrWorld, &Shape) -> Result<Duration>;

pub fn time_all() -> Result {
    let works: [(&str, Work); 9] = [
        ("build, verify and free a shape", |_, shape| {
            time(1, || IrWorld::scope(|world| Ok(_ = shape.build(world))))
        }),
        ("parse", |world, _| {
            let text = world.to_string();
            time(1, || IrWorld::new().parse(&text))
        }),
        ("snapshot", |world, _| time(1, || Ok(_ = world.normal_form()))),
        ("FileCheck, one pattern a store", |world, _| {
            let patterns =
                "CHECK: store \n".repeat(world.function("shape")?.with_opcode("store").len());
            time(1, || world.filecheck(&patterns))
        }),
        ("handles of all instructions", |world, _| {
            time(1, || Ok(_ = world.function("shape")?.instructions()))
        }),
        ("loops and dominators", |world, _| {
            let f = world.function("shape")?;
            let entry = f.block("entry")?;
            time(1, || Ok(_ = (world.loops(f).all(), world.dominators(f).children(entry))))
        }),
        ("EhCleanup, verified", |world, _| {
            time(1, || world.run(EhCleanup::new("enter", "leave")).map(drop))
        }),
        ("balance checker", |world, _| {
            world.run(EhCleanup::new("enter", "leave"))?;
            time(1, || world.check_balance("shape", "enter", "leave"))
        }),
        ("execute", |world, shape| time(1, || shape.execute(world, "shape").map(drop))),
    ];
    println!("for each instruction, with {STATEMENTS:?} statements:");
    for (name, work) in works {
        print!("  {name:<42}");
        for statements in STATEMENTS {
            let (world, shape) = (
                IrWorld::new(),
                shapes().with_exceptions().size(statements..=statements).sample(1),
            );
            shape.build(&world);
            let instructions =
                world.to_string().lines().filter(|line| line.starts_with("  ")).count();
            print!(" {:>9.1?}", work(&world, &shape)? / instructions as u32);
        }
        println!();
    }
    Ok(())
}
