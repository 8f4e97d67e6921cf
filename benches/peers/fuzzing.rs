use std::fs;
use std::num::NonZero;
use std::os::unix::fs::PermissionsExt;
use std::time::Duration;

use ir_harness::prelude::*;

use super::{Peer, scratch, side_by_side, time};
use crate::common::{llvm_tool, stdout_of};

const PIPELINE: &str = "simplifycfg";

/// About 110 instructions. FuzzMutate cannot mutate `musttail` calls or pads.
fn medium() -> Shapes {
    shapes().size(30..=30).without(Feature::MustTail)
}

fn on_one_thread<'a>(shapes: Shapes, cases: u32) -> Fuzz<'a> {
    Fuzz::new(shapes).cases(cases.into()).threads(NonZero::<usize>::MIN)
}

fn checked(world: &IrWorld, shape: Shape) -> Result {
    shape.build(world);
    world.run(PIPELINE).map(drop)
}

fn executed(world: &IrWorld, shape: Shape) -> Result {
    let f = shape.build(world);
    let before = shape.execute(world, f)?;
    world.run(PIPELINE)?;
    assert_eq!(shape.execute(world, f)?, before);
    Ok(())
}

/// Blocks and instructions.
fn size(world: &IrWorld) -> (usize, usize) {
    let functions = world.functions();
    (
        functions.iter().map(|f| f.blocks().len()).sum(),
        functions.iter().map(|f| f.instructions().len()).sum(),
    )
}

pub fn compare_cases() -> Result {
    const CASES: u32 = 1000;
    const CORPUS: usize = 100;
    let (mut corpus, mut blocks, mut instructions) = (Vec::new(), 0, 0);
    for seed in 0..CORPUS {
        let world = IrWorld::new();
        medium().sample(seed as u64).build(&world);
        corpus.push(scratch(&format!("corpus-{seed}.bc")));
        assert!(world.module().write_bitcode_to_path(&corpus[seed]));
        (blocks, instructions) = (blocks + size(&world).0, instructions + size(&world).1);
    }
    let (peer, fuzz) = (Peer::build("fuzz_mutate")?, on_one_thread(shapes().size(30..=30), CASES));
    let work =
        format!("one case of {} blocks, {} instructions", blocks / CORPUS, instructions / CORPUS);
    side_by_side(
        &work,
        7,
        &mut || Ok(time(1, || fuzz.run(checked))? / CASES),
        "FuzzMutate",
        &mut || peer.time(CASES, &corpus),
    )
}

pub fn compare_execution() -> Result {
    const CASES: u32 = 200;
    const DRIVER: &str = "
        define i32 @main() {
          %memory = alloca [16 x i32]
          store [16 x i32] zeroinitializer, ptr %memory
          call i32 @shape(i32 3, i32 14, ptr %memory)
          ret i32 0
        }";
    let [before, after] = ["before.ll", "after.bc"].map(scratch);
    let mut seeds = 0..;
    let mut peer = || {
        let mut total = Duration::ZERO;
        for seed in seeds.by_ref().take(10) {
            let world = IrWorld::new();
            medium().sample(seed).build(&world);
            fs::write(
                &before,
                format!("{world}{DRIVER}").replace(
                    "declare void @shape.note(i32) #0",
                    "define void @shape.note(i32) noinline { ret void }",
                ),
            )?;
            total += time(1, || {
                stdout_of(llvm_tool("lli").arg("-O0").arg(&before));
                stdout_of(
                    llvm_tool("opt").args(["-passes", PIPELINE, "-o"]).args([&after, &before]),
                );
                stdout_of(llvm_tool("lli").arg("-O0").arg(&after));
                Ok(())
            })?;
        }
        Ok(total / 10)
    };
    let fuzz = on_one_thread(shapes().size(30..=30), CASES);
    side_by_side(
        "one case executed before and after",
        7,
        &mut || Ok(time(1, || fuzz.run(executed))? / CASES),
        "opt and twice lli",
        &mut peer,
    )
}

/// The failure is that a `switch` survives the pipeline.
pub fn compare_shrinking() -> Result {
    let has_no_switch = |world: &IrWorld, shape: Shape| {
        checked(world, shape)?;
        assert!(world.functions().iter().all(|f| f.with_opcode("switch").is_empty()));
        Ok(())
    };
    let [input, script, output] = ["failing.ll", "is-failing.sh", "reduced.ll"].map(scratch);
    let opt = ir_harness::llvm_bin_dir().join("opt");
    fs::write(
        &script,
        format!(
            "#!/bin/sh\n'{}' -passes={PIPELINE} -S \"$1\" | grep -q '  switch '\n",
            opt.display()
        ),
    )?;
    fs::set_permissions(&script, fs::Permissions::from_mode(0o755))?;

    let fuzz = |seed| on_one_thread(shapes().size(30..=30), 1).seed(seed);
    let write_if_fit = |seed: &u64| {
        let written = fuzz(*seed).run(|world, shape| {
            shape.build(world);
            assert!((33..=37).contains(&size(world).0));
            Ok(fs::write(&input, world.to_string())?)
        });
        written.is_ok() && fuzz(*seed).run(has_no_switch).is_err()
    };
    let mut seeds = (0..).filter(write_if_fit);
    let mut ours = || {
        let fuzz = fuzz(seeds.next().expect("seeds never end"));
        time(1, || {
            fuzz.run(has_no_switch).err().map(drop).ok_or_else(|| Error::new("the case passed"))
        })
    };
    side_by_side("shrinking a failure of 35 blocks", 3, &mut ours, "llvm-reduce", &mut || {
        time(1, || {
            stdout_of(
                llvm_tool("llvm-reduce")
                    .arg("--test")
                    .arg(&script)
                    .arg("-o")
                    .args([&output, &input]),
            );
            Ok(())
        })
    })
}

pub fn time_properties() -> Result {
    let shapes = shapes().with_exceptions();
    let hooked = |world: &IrWorld, shape: Shape| {
        let f = shape.build(world);
        world.run(EhCleanup::new("enter", "leave"))?;
        world.check_balance(f, "enter", "leave")
    };
    println!(
        "{:<44} {:>9.1?}",
        "256 cases, EhCleanup and the checker",
        time(3, || on_one_thread(shapes, 256).run(hooked))?
    );
    println!(
        "{:<44} {:>9.1?}",
        "256 cases, executed twice",
        time(3, || on_one_thread(shapes, 256).run(executed))?
    );
    for (work, cases, test) in
        [("checked", 4000, checked as fn(&IrWorld, Shape) -> Result), ("executed", 400, executed)]
    {
        let on = |threads| {
            time(1, || {
                on_one_thread(shapes, cases).threads(NonZero::new(threads).unwrap()).run(test)
            })
        };
        side_by_side(
            &format!("{cases} {work} cases on two workers"),
            5,
            &mut || on(2),
            "one worker",
            &mut || on(1),
        )?;
    }
    Ok(())
}
