use ir_harness::prelude::*;
use ir_harness::shape::{Event, Execution};
use proptest::prelude::*;
use proptest::strategy::ValueTree;
use proptest::test_runner::TestRunner;

use crate::common::{assert_contains, error_of};

#[test]
fn every_feature_is_reached_often() -> Result {
    let coverage = Fuzz::new(shapes().with_exceptions()).cases(1000).coverage()?;
    for &feature in Feature::ALL.iter().filter(|feature| **feature != Feature::Funclet) {
        assert!(coverage.share(feature) >= 0.04, "{feature:?} is rare:\n{coverage}");
    }
    assert_eq!(coverage.share(Feature::Funclet), 0.0);
    assert!(
        Fuzz::new(shapes().with_funclets()).cases(100).coverage()?.share(Feature::Funclet) > 0.5
    );
    Ok(())
}

#[ir_test(cases = 64)]
fn exceptions_are_on_request(world: &IrWorld, #[strategy = shapes()] shape: Shape) -> Result {
    let trace = shape.execute(world, shape.build(world))?;
    assert!(
        trace
            .executions()
            .iter()
            .all(|execution| execution.end.is_ok() && execution.input.throws.is_empty())
    );
    Ok(())
}

#[test]
fn each_feature_can_be_left_out() {
    for &feature in Feature::ALL {
        for seed in 0..8 {
            assert!(
                !shapes()
                    .with_exceptions()
                    .without(feature)
                    .sample(seed)
                    .features()
                    .contains(&feature)
            );
        }
    }
}

#[ir_test]
fn size_can_be_set(world: &IrWorld) {
    shapes().size(1000..=1000).without(Feature::InternalCall).sample(1).build(world);
    assert!(world.functions()[0].instructions().len() > 2000);
    assert_eq!(shapes().size(0..=0).sample(1).to_string(), "v1 { }");
}

#[rstest]
#[case::landing_pads(shapes().with_exceptions(), true)]
#[case::funclets(shapes().with_funclets(), false)]
#[case::restricted(shapes().without(Feature::CriticalEdge), true)]
fn every_shrinking_step_is_valid(#[case] strategy: Shapes, #[case] executes: bool) -> Result {
    let mut runner = TestRunner::deterministic();
    for _ in 0..12 {
        let mut tree = strategy.new_tree(&mut runner).unwrap();
        for step in 0..30 {
            let (world, shape) = (IrWorld::new(), tree.current());
            let f = shape.build(&world);
            world.verify()?;
            if executes && step % 4 == 0 {
                shape.execute(&world, f)?;
            }
            if step % 8 == 0 {
                tree.simplify()
            } else {
                tree.complicate()
            };
        }
    }
    Ok(())
}

#[ir_test]
fn text_gives_the_shape_back(
    #[strategy = prop_oneof![shapes().with_exceptions(), shapes().with_funclets()]] shape: Shape,
) -> Result {
    assert_eq!(shape.to_string().parse::<Shape>()?, shape);
    Ok(())
}

/// The generator avoids some trees that the shrinker and a saved file can still make.
#[ir_test(cases = 300)]
fn any_text_is_valid_or_refused(
    world: &IrWorld,
    #[strategy = shapes().with_exceptions()] shape: Shape,
    #[strategy = any::<[(prop::sample::Index, u8); 6]>()] changes: [(prop::sample::Index, u8); 6],
) -> Result {
    let mut words: Vec<String> = shape.to_string().split(' ').map(str::to_owned).collect();
    let simple = ["break", "continue", "return", "throw", "note"];
    for (place, number) in changes {
        let word = place.get_mut(&mut words);
        if word.parse::<u8>().is_ok() {
            *word = number.to_string();
        } else if word == "{" {
            *word = format!("{{ {} {number} rethrow", simple[usize::from(number) % simple.len()]);
        }
    }
    let shape: Shape = words.join(" ").parse()?;
    shape.execute(world, shape.build(world)).map(drop)
}

#[rstest]
#[case("v2 { }", "this release reads `v1`, not `v2`")]
#[case("v1 { nte 1 }", "it has: note")]
#[case("v1 { note }", "`note` takes 1 numbers from 0 to 255, found `}`")]
#[case("v1 { if 0 0 0 { } }", "expected `{`")]
#[case("v1 { } }", "but `}` follows")]
#[case(&format!("v1 {}", "{ dead ".repeat(100_000)), "nest at most 6 deep")]
fn bad_text_is_refused(#[case] text: &str, #[case] message: &str) {
    assert_contains(error_of(text.parse::<Shape>()), message);
}

/// What each statement of format `v1` builds. Saved cases rely on it, so this must never change.
#[ir_test]
fn the_stored_format_keeps_its_meaning(world: &IrWorld) -> Result {
    let shape: Shape = "v1 { assign 0 2 1 9 load 1 4 0 note 1 helper 2 0 { if 0 4 1 { tail 7 1 } { unreachable } }
        switch 5 2 { } { store 0 7 0 } for 9 0 { store 4 1 2 while 2 0 1 { if 1 1 0 { break 1 } { continue 0 } } }
        spin 3 8 irreducible 3 4 5 { note 3 } { } dead { return 0 }
        filter 0 2 { try 0 1 { cleanup { call 0 4 throw 1 } { note 6 } } { rethrow } { } } }"
        .parse()?;
    let trace = shape.execute(world, shape.build(world))?;
    let summary = |execution: &Execution| {
        let events: Vec<String> = execution.events.iter().map(Event::to_string).collect();
        format!(
            "{}: {} => {:?} {:?}\n",
            execution.input,
            events.join(" "),
            execution.end,
            execution.memory
        )
    };
    insta::assert_snapshot!(trace.executions().iter().map(summary).collect::<String>());
    Ok(())
}

#[ir_test]
fn funclets_refuse_to_run_on_the_jit(world: &IrWorld) {
    let shape = shapes().with_funclets().sample(0);
    assert_contains(
        error_of(shape.execute_on_jit(world, shape.build(world))),
        "a shape with funclets cannot run",
    );
}

#[ir_test(cases = 100)]
#[rstest]
fn sound_pipelines_raise_no_alarm(
    world: &IrWorld,
    #[values("simplifycfg", "default<O2>")] pipeline: &str,
    #[strategy = shapes().with_exceptions()] shape: Shape,
) -> Result {
    let f = shape.build(world);
    let before = shape.execute(world, f)?;
    world.run(pipeline)?;
    assert_eq!(shape.execute(world, f)?, before);
    Ok(())
}

#[ir_test]
#[rstest]
#[case::equal_phis_after_an_invoke(
    "v1 { try 0 0 { for 0 0 { try 0 1 { call 1 0 } { continue 0 } call 0 0 } } { } }",
    "simplifycfg"
)]
#[case::nested_filters(
    "v1 { filter 0 0 { helper 0 0 { filter 0 1 { call 0 0 } } } }",
    "default<O2>"
)]
fn rare_shapes_raise_no_alarm(
    world: &IrWorld,
    #[case] text: &str,
    #[case] pipeline: &str,
) -> Result {
    let shape: Shape = text.parse()?;
    let f = shape.build(world);
    let before = shape.execute(world, f)?;
    world.expect_change(pipeline)?;
    assert_eq!(shape.execute(world, f)?, before);
    Ok(())
}

#[rstest]
fn a_shape_grows_with_its_size(
    #[values(shapes(), shapes().with_exceptions(), shapes().without(Feature::MustTail), shapes().without(Feature::Loop))]
    strategy: Shapes,
) {
    for seed in 0..5 {
        let world = IrWorld::new();
        strategy.size(500..=500).sample(seed).build(&world);
        let instructions: usize = world.functions().iter().map(|f| f.instructions().len()).sum();
        assert!(instructions > 800, "seed {seed} gives {instructions} instructions");
    }
}
