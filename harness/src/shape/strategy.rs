use proptest::arbitrary::any;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use super::feature::Features;
use super::shrink::ShapeTree;
use super::{Feature, Random, Shape, generate};

/// A proptest strategy of [`Shape`]s, and all the limits of its generator.
#[derive(Clone, Copy, Debug)]
#[must_use = "a strategy does nothing until a test uses it"]
pub struct Shapes {
    pub(super) fewest_statements: usize,
    pub(super) most_statements: usize,
    pub(super) has_exceptions: bool,
    pub(super) uses_funclets: bool,
    pub(super) excluded: Features,
}

/// Functions of 1 to 32 statements, with every [`Feature`] except those of exceptions.
///
/// Each one, and each step in shrinking it, verifies, ends, and has no undefined behaviour.
///
/// ```
/// # use ir_harness::prelude::*;
/// # let world = &IrWorld::new();
/// let shape = shapes().with_exceptions().size(4..=8).sample(1);
/// let f = shape.build(world);
/// let before = shape.execute(world, f)?;
/// world.run("simplifycfg")?;
/// assert_eq!(shape.execute(world, f)?, before);
/// # Ok::<(), Error>(())
/// ```
pub fn shapes() -> Shapes {
    Shapes {
        fewest_statements: 1,
        most_statements: 32,
        has_exceptions: false,
        uses_funclets: false,
        excluded: Features::default(),
    }
}

impl Shapes {
    /// The most statements that a shape may have.
    pub const MOST_STATEMENTS: usize = 100_000;

    /// Adds calls that throw, and all that handles them, with landing pads.
    pub fn with_exceptions(self) -> Shapes {
        Shapes { has_exceptions: true, ..self }
    }

    /// Adds exceptions as MSVC's funclets.
    pub fn with_funclets(self) -> Shapes {
        Shapes { has_exceptions: true, uses_funclets: true, ..self }
    }

    /// Leaves a feature out of every shape, shrunk ones too.
    pub fn without(mut self, feature: Feature) -> Shapes {
        self.excluded.add(feature);
        self
    }

    /// How many statements a shape has before shrinking. One is about four instructions.
    #[track_caller]
    pub fn size(self, statements: std::ops::RangeInclusive<usize>) -> Shapes {
        assert!(
            !statements.is_empty() && *statements.end() <= Shapes::MOST_STATEMENTS,
            "the size {statements:?} must be a range that is not empty and ends at {} or less",
            Shapes::MOST_STATEMENTS
        );
        Shapes {
            fewest_statements: *statements.start(),
            most_statements: *statements.end(),
            ..self
        }
    }

    /// The shape that a seed stands for.
    pub fn sample(&self, seed: u64) -> Shape {
        generate::shape(self, Random(seed))
    }
}

impl Strategy for Shapes {
    type Tree = ShapeTree;
    type Value = Shape;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Shapes> {
        let seed = any::<u64>().new_tree(runner)?.current();
        Ok(ShapeTree::new(self.sample(seed), self.excluded))
    }
}
