use std::ops::RangeInclusive;

use proptest::arbitrary::any;
use proptest::strategy::{NewTree, Strategy, ValueTree};
use proptest::test_runner::TestRunner;

use super::mutate::{Mutator, with_a_twin};
use super::{Program, Reduction};
use crate::IrWorld;
use crate::shape::{Random, shapes};

const X86_LINUX: &str = "\
target datalayout = \"e-m:e-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128\"
target triple = \"x86_64-unknown-linux-gnu\"";
const X86_WINDOWS: &str = "\
target datalayout = \"e-m:w-p270:32:32-p271:32:32-p272:64:64-i64:64-i128:128-f80:128-n8:16:32:64-S128\"
target triple = \"x86_64-pc-windows-msvc\"";
const BIG_ENDIAN: &str = "target datalayout = \"E-i64:64-n32:64\"";

/// A proptest strategy of generated [`Program`]s, and all the limits of its generator.
#[derive(Clone, Copy, Debug)]
#[must_use = "a strategy does nothing until a test uses it"]
pub struct Programs {
    min_statements: usize,
    max_statements: usize,
    uses_funclets: bool,
    has_targets: bool,
}

/// Modules with typed data, memory, calls, branches, loops and exceptions, dense in the idioms
/// that passes rewrite. Each verifies, and most are defined on most inputs.
///
/// ```
/// use ir_harness::prelude::*;
///
/// let world = IrWorld::new();
/// programs().sample(7).build(&world)?;
/// world.run("default<O2>")?;
/// # Ok::<(), Error>(())
/// ```
pub fn programs() -> Programs {
    Programs { min_statements: 1, max_statements: 8, uses_funclets: false, has_targets: true }
}

impl Programs {
    /// The most statements that a program may have.
    pub const MAX_STATEMENTS: usize = 2_000;

    /// Writes exceptions as MSVC's funclets, for the target `x86_64-pc-windows-msvc`.
    pub fn with_funclets(self) -> Programs {
        Programs { uses_funclets: true, ..self }
    }

    /// Names no triple, data layout or target feature, for a test that sets a target of its own.
    pub fn without_target(self) -> Programs {
        Programs { has_targets: false, ..self }
    }

    /// How many statements a program has. One is about six instructions.
    #[track_caller]
    pub fn size(self, statements: RangeInclusive<usize>) -> Programs {
        let (min_statements, max_statements) = statements.clone().into_inner();
        assert!(
            !statements.is_empty() && max_statements <= Programs::MAX_STATEMENTS,
            "the size {statements:?} must be a range that is not empty and ends at {} or less",
            Programs::MAX_STATEMENTS
        );
        Programs { min_statements, max_statements, ..self }
    }

    /// The program that a seed stands for, in this release and with this LLVM.
    pub fn sample(&self, seed: u64) -> Program {
        let mut random = Random(seed);
        std::iter::repeat_with(|| self.attempt(&mut random))
            .flatten()
            .next()
            .expect("it is endless")
    }

    /// A mutant of one of these programs, now and then for another target.
    pub(super) fn mutant(&self, parent: &Program, focus: &[u32], mut random: Random) -> Program {
        if self.has_targets && !self.uses_funclets && random.one_in(16) {
            let target = [X86_LINUX, BIG_ENDIAN][random.below(2)];
            let code = parent.text().lines().filter(|line| !line.starts_with("target "));
            let text = [target].into_iter().chain(code).collect::<Vec<_>>().join("\n");
            if let Some(moved) = parent.respelt(&text, |_| Some(())).filter(|it| it != parent) {
                return moved;
            }
        }
        parent.mutant_near(focus, None, random)
    }

    fn attempt(&self, random: &mut Random) -> Option<Program> {
        let target = match random.below(20) {
            _ if self.uses_funclets => X86_WINDOWS,
            _ if !self.has_targets => "",
            0..9 => X86_LINUX,
            9 => BIG_ENDIAN,
            _ => "",
        };
        let statements =
            self.min_statements + random.below(self.max_statements - self.min_statements + 1);
        let program = Program::made(target, |world| {
            let mut mutator = Mutator::new(world.ir(), Random(random.next()));
            if random.one_in(if self.uses_funclets { 2 } else { 8 }) {
                self.enrich_shape(world, &mut mutator, statements, random);
            } else {
                mutator.add_function("f", statements);
            }
            if !self.has_targets {
                world.ir().remove_triple();
                world.ir().set_data_layout("");
            } else if !world.ir().triple().is_empty() && random.one_in(3) {
                mutator.add_target_features();
            }
            Some(())
        })?;
        match random.one_in(64) {
            true => program.respelt(&with_a_twin(program.text(), random)?, |_| Some(())),
            false => Some(program),
        }
    }

    fn enrich_shape(
        &self,
        world: &IrWorld,
        mutator: &mut Mutator,
        statements: usize,
        random: &mut Random,
    ) {
        let shapes = match random.one_in(3) {
            _ if self.uses_funclets => shapes().with_funclets(),
            true => shapes(),
            false => shapes().with_exceptions(),
        };
        shapes.size(statements..=statements + 1).sample(random.next()).build(world);
        let function = world.ir().function("shape").expect("the shape was built");
        mutator.enrich(function, statements.div_ceil(3));
    }
}

impl Strategy for Programs {
    type Tree = Reduction;
    type Value = Program;

    fn new_tree(&self, runner: &mut TestRunner) -> NewTree<Programs> {
        Ok(Reduction::new(self.sample(any::<u64>().new_tree(runner)?.current())))
    }
}
