//! What one program keeps to. Few types and few kinds of instruction meet each other more often,
//! and a feature that is in every program hides what happens without it.

use super::mutator::{Table, weighted_index};
use crate::llvm::{Ctx, Ty};
use crate::shape::Random;

pub(super) struct Style {
    /// Most values have the first.
    pub types: [Ty; 2],
    /// Each in percent.
    pub flag_chance: usize,
    /// Of a statement being a branch or a loop.
    pub compound_chance: usize,
    /// Of a link of a chain joining two kindred values.
    pub fork_chance: usize,
    pub volatile_chance: usize,
    pub attribute_chance: usize,
    pub invoke_chance: usize,
    /// Of a constant being `undef` or `poison`.
    pub undefined_chance: usize,
    /// Of a value being frozen before it is computed with or branched on.
    pub freeze_chance: usize,
    /// In one statement.
    pub max_chains: usize,
    pub jumps: Jumps,
    pub edges: Edges,
    /// Whether unused results are stored, or else passed to a call.
    pub observes_by_store: bool,
    /// Whether that happens in their own block, or else before the return.
    pub observes_in_place: bool,
    favoured: u64,
}

/// How some two-way branches are written.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Jumps {
    Plain,
    Indirect,
    Assembly,
}

/// Whether there are blocks that only jump.
#[derive(Clone, Copy, PartialEq)]
pub(super) enum Edges {
    /// Loops have the preheader and the exits of their own that loop passes ask for.
    Split,
    AsMade,
    /// There are none, as after `simplifycfg`.
    Short,
}

impl Style {
    pub fn new(ctx: Ctx, random: &mut Random) -> Style {
        let lanes = draw(random, &[(84, 0), (8, 2), (6, 4), (1, 3), (1, 8)]);
        let mut ty = |float_chance| {
            let is_float = random.below(100) < float_chance;
            let lane = if is_float { float_type(ctx, random) } else { int_type(ctx, random) };
            if lanes == 0 { lane } else { lane.vector_of(lanes) }
        };
        let types = [ty(15), ty(8)];
        let compound_chance = draw(random, &[(4, 0), (4, 25), (2, 60)]);
        Style {
            types,
            flag_chance: draw(random, &[(3, 0), (4, 15), (3, 35), (1, 70)]),
            compound_chance,
            max_chains: if compound_chance == 0 { 6 } else { 2 },
            fork_chance: draw(random, &[(2, 8), (1, 35)]),
            volatile_chance: draw(random, &[(2, 0), (1, 25)]),
            attribute_chance: draw(random, &[(3, 0), (2, 15), (1, 50)]),
            invoke_chance: draw(random, &[(1, 0), (1, 60)]),
            undefined_chance: draw(random, &[(15, 0), (1, 12)]),
            freeze_chance: draw(random, &[(19, 0), (1, 30)]),
            jumps: draw(random, &[(46, Jumps::Plain), (3, Jumps::Indirect), (1, Jumps::Assembly)]),
            edges: draw(random, &[(5, Edges::Split), (2, Edges::AsMade), (3, Edges::Short)]),
            observes_by_store: random.one_in(4),
            observes_in_place: random.one_in(3),
            favoured: match random.below(3) {
                0 => u64::MAX,
                1 => random.next(),
                _ => random.next() & random.next(),
            },
        }
    }

    /// Whether the program favours this alternative of a table of that length.
    #[inline(always)]
    pub fn favours(&self, length: usize, index: usize) -> bool {
        self.favoured >> ((length * 11 + index) % 64) & 1 == 1
    }
}

pub(super) fn int_type(ctx: Ctx, random: &mut Random) -> Ty {
    const ODD: [u32; 12] = [1, 2, 3, 4, 4, 5, 7, 13, 24, 33, 65, 128];
    let common = draw(random, &[(32, 32), (28, 8), (18, 64), (11, 16), (11, 0)]);
    ctx.int_type(if common > 0 { common } else { ODD[random.below(ODD.len())] })
}

pub(super) fn float_type(ctx: Ctx, random: &mut Random) -> Ty {
    const TYPES: &Table<fn(Ctx) -> Ty> =
        &[(24, Ctx::f32_type), (18, Ctx::f64_type), (5, Ctx::f16_type), (1, Ctx::f128_type)];
    draw(random, TYPES)(ctx)
}

fn draw<T: Copy>(random: &mut Random, table: &Table<T>) -> T {
    table[weighted_index(random, table)].1
}
