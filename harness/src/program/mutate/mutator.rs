use super::site::Site;
use super::style::Style;
use crate::llvm::emit::{Flags, IntrinsicId};
use crate::llvm::{Ctx, Func, Inst, Mod, Opcode, Ty, Val};
use crate::shape::Random;

/// Alternatives, each with its weight.
pub(super) type Table<T> = [(usize, T)];

/// Adds to a module and changes it, at one site at a time.
pub(in crate::program) struct Mutator {
    pub(super) module: Mod,
    pub(super) ctx: Ctx,
    pub(super) random: Random,
    pub(super) style: Style,
    pub(super) site: Site,
    /// How many branches, loops and callees that are being made enclose the site.
    pub(super) statement_depth: usize,
    /// How many operands that are being made wait for this one.
    pub(super) operand_depth: usize,
    /// The last number that was drawn, to which the next may be related.
    pub(super) last_number: i128,
    /// New `alloca`s whose lifetime has a start, and no end yet.
    pub(super) living: Vec<Inst>,
}

impl Mutator {
    /// New exception handlers are funclets if the module's target is MSVC.
    pub fn new(module: Mod, mut random: Random) -> Mutator {
        let ctx = module.context();
        let style = Style::new(ctx, &mut random);
        let (site, statement_depth, operand_depth, last_number, living) = Default::default();
        Mutator {
            module,
            ctx,
            random,
            style,
            site,
            statement_depth,
            operand_depth,
            last_number,
            living,
        }
    }

    #[inline(always)]
    pub(super) fn percent(&mut self, chance: usize) -> bool {
        self.random.below(100) < chance
    }

    #[inline(always)]
    pub(super) fn between(&mut self, least: usize, most: usize) -> usize {
        least + self.random.below(most - least + 1)
    }

    #[inline(always)]
    pub(super) fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.random.below(items.len())]
    }

    pub(super) fn pick_any<T: Copy>(&mut self, items: &[T]) -> Option<T> {
        if items.is_empty() { None } else { Some(self.pick(items)) }
    }

    pub(super) fn weighted<T: Copy>(&mut self, table: &Table<T>) -> T {
        table[weighted_index(&mut self.random, table)].1
    }

    /// Like `weighted`, and keeps to those alternatives that this program's style favours.
    pub(super) fn styled<T: Copy>(&mut self, table: &Table<T>) -> T {
        let (mut index, mut tries) = (weighted_index(&mut self.random, table), 4);
        while tries > 0 && !self.style.favours(table.len(), index) {
            (index, tries) = (weighted_index(&mut self.random, table), tries - 1);
        }
        table[index].1
    }

    /// Inserts an instruction at the site.
    pub(super) fn put(&mut self, inst: Inst) -> Inst {
        let before = self.site.before();
        inst.insert(self.site.block(), Some(before));
        if let Some(location) = self.site.location {
            inst.set_source_location(location);
        }
        self.site.note(inst);
        inst
    }

    /// Inserts an instruction, perhaps with flags that make poison.
    pub(super) fn compute(&mut self, inst: Inst) -> Val {
        if self.percent(self.style.flag_chance) {
            let flags = self.some_flags();
            inst.with_flags(flags);
        }
        *self.put(inst)
    }

    pub(super) fn binary(&mut self, left: Val, opcode: Opcode, right: Val) -> Val {
        self.compute(left.new_binary(opcode, right))
    }

    /// A binary operator with no flags, and a number on its right.
    pub(super) fn by_number(&mut self, left: Val, opcode: Opcode, right: i128) -> Val {
        *self.put(left.new_binary(opcode, left.ty().const_integer(right)))
    }

    pub(super) fn declare_intrinsic(&self, name: &str, overloads: &[Ty]) -> Option<Func> {
        Some(IntrinsicId::named(name)?.declare(self.module, overloads))
    }

    /// Absent if this LLVM has no such intrinsic.
    pub(super) fn intrinsic(
        &mut self,
        name: &str,
        overloads: &[Ty],
        arguments: &[Val],
    ) -> Option<Val> {
        let callee = self.declare_intrinsic(name, overloads)?;
        // One that cannot unwind needs no `funclet` bundle.
        Some(self.compute(callee.new_call(callee.signature(), arguments, None)))
    }

    /// Flags of every kind, of which an instruction takes those that it can have.
    pub(super) fn some_flags(&mut self) -> Flags {
        let wrap = self.pick(&[Flags::NSW, Flags::NSW, Flags::NUW, Flags::NSW | Flags::NUW]);
        let fast_math = match self.random.below(8) {
            0 => Flags::FAST,
            1 => Flags::NNAN | Flags::NINF | Flags::NSZ,
            2 => Flags::REASSOC | Flags::NSZ,
            3 => Flags::NNAN | Flags::NSZ,
            4 => self.pick(&[Flags::ARCP, Flags::CONTRACT, Flags::REASSOC]),
            _ => self.pick(&[Flags::NNAN, Flags::NINF, Flags::NSZ]),
        };
        // These make poison of half of all inputs, or more.
        let narrow = match self.random.below(4) {
            0 => Flags::EXACT | Flags::DISJOINT | Flags::NNEG | Flags::SAMESIGN,
            1 => Flags::EXACT | Flags::DISJOINT | Flags::NNEG,
            _ => Flags::NONE,
        };
        wrap | fast_math | narrow
    }
}

/// Plain loops, to be quick unoptimised.
pub(super) fn weighted_index<T>(random: &mut Random, table: &Table<T>) -> usize {
    let (mut total, mut index) = (0, 0);
    while index < table.len() {
        total += table[index].0;
        index += 1;
    }
    let (mut left, mut index) = (random.below(total), 0);
    while left >= table[index].0 {
        left -= table[index].0;
        index += 1;
    }
    index
}
