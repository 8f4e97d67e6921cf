//! The facade's answers, against execution and against their definitions.

use ir_harness::prelude::*;
use ir_harness::shape::Event;

/// The blocks that the entry leads to without passing `removed`.
fn reachable<'w>(f: FunctionHandle<'w>, removed: Option<BlockHandle<'w>>) -> Vec<BlockHandle<'w>> {
    let (mut reached, mut waiting) = (Vec::new(), vec![f.blocks()[0]]);
    while let Some(block) = waiting.pop() {
        if Some(block) != removed && !reached.contains(&block) {
            reached.push(block);
            waiting.extend(block.successors());
        }
    }
    reached
}

#[ir_test(cases = 64)]
fn dominators_fit_their_definition(
    world: &IrWorld,
    #[strategy = shapes().with_exceptions().size(1..=12)] shape: Shape,
) {
    let f = shape.build(world);
    let (dominators, live) = (world.dominators(f), reachable(f, None));
    for &above in &live {
        let without = reachable(f, Some(above));
        for &below in &live {
            assert_eq!(
                dominators.dominates(above, below),
                !without.contains(&below),
                "{above:?} over {below:?}"
            );
        }
    }
}

#[test]
fn trip_counts_fit_execution() -> Result {
    let counts = Fuzz::new(shapes()).cases(150).tally(|world, shape| {
        let f = shape.build(world);
        world.run("loop-simplify")?;
        let constant = |it: Loop<'_>| it.trip_count()?.as_constant();
        let loops = world
            .loops(f)
            .all()
            .into_iter()
            .filter_map(|it| Some((it.preheader()?, it.header(), constant(it)?)));
        let loops: Vec<_> = loops.collect();

        world.parse("declare void @entered(i64)\ndeclare void @round(i64)")?;
        for (number, (preheader, header, _)) in (0..).zip(&loops) {
            for (hook, block) in [("entered", preheader), ("round", header)] {
                world.builder().position_before(&block.terminator().unwrap());
                world.builder().build_call(
                    *world.function(hook)?,
                    &[world.context().i64_type().const_int(number, false).into()],
                    "",
                )?;
            }
        }
        let trace = shape.execute(world, f)?;
        for (number, (_, header, expected)) in (0..).zip(&loops) {
            for execution in trace.executions() {
                let of_this_loop = |event: &&Event| {
                    !event.callee.starts_with("shape.") && event.arguments == [number]
                };
                let events: Vec<&Event> = execution.events.iter().filter(of_this_loop).collect();
                for rounds in events.split(|event| &*event.callee == "entered").skip(1) {
                    assert_eq!(rounds.len() as i64, *expected, "the loop at {header:?}");
                    ir_harness::runner::label_case(&expected.to_string());
                }
            }
        }
        Ok(())
    })?;
    assert!(counts.iter().count() >= 4);
    Ok(())
}
