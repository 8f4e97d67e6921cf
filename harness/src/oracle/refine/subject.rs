//! One function before and after, and what its runs can get at.

use super::difference::{Item, items_in};
use super::pair::Pair;
use super::palette::Palette;
use super::{AFTER, BEFORE};
use crate::interpret::{Body, FunctionId, Operation, Program};

/// The metadata that makes some overlaps of accesses undefined.
pub const ALIAS_CLAIMS: [&str; 6] = [
    "!tbaa",
    "!alias.scope",
    "!noalias",
    "!invariant.load",
    "!invariant.group",
    "!llvm.access.group",
];

pub struct Subject {
    pub functions: [FunctionId; 2],
    /// For each side, the functions with a body that may run.
    pub callees: [Vec<FunctionId>; 2],
    /// The shared variables that may be used, with whether their last contents count.
    pub variables: Vec<(u32, bool)>,
    /// Whether the earlier code has any of [`ALIAS_CLAIMS`].
    pub has_alias_claims: bool,
}

impl Pair<'_> {
    /// Also readies the scene for it.
    pub fn subject(&mut self, functions: [FunctionId; 2]) -> Subject {
        let closures = [BEFORE, AFTER].map(|side| self.difference.closure(side, functions[side]));
        let callees = [BEFORE, AFTER].map(|side| {
            let defined = closures[side].iter().filter_map(|item| match *item {
                Item::Function(id) if self.programs[side].functions[id].is_defined() => Some(id),
                _ => None,
            });
            defined.collect::<Vec<_>>()
        });
        let mut shared = Vec::new();
        for (side, closure) in closures.iter().enumerate() {
            shared.extend(closure.iter().filter_map(|item| match *item {
                Item::Variable(index) => self.shared_variables[side][index],
                Item::Function(_) => None,
            }));
        }
        shared.sort_unstable();
        shared.dedup();
        let (mut palette, before) = (Palette::default(), &*self.programs[BEFORE]);
        for nth in 0..callees[BEFORE].len().max(callees[AFTER].len()).min(8) {
            for (program, callees) in self.programs.iter().zip(&callees) {
                callees
                    .get(nth)
                    .into_iter()
                    .for_each(|&id| palette.add_function(&program.functions[id]));
            }
        }
        let mut scene = self.scene.borrow_mut();
        scene.palette = palette;
        scene.has_null_object =
            before.functions[functions[BEFORE]].attributes.function.null_is_valid;
        let is_visible = |index: &u32| {
            self.globals[*index as usize].is_visible && !self.globals[*index as usize].is_constant
        };
        scene.visible = shared.iter().copied().filter(is_visible).collect();
        let is_target = |item: &Item| match *item {
            Item::Function(id) if self.is_address_taken[AFTER][id] => {
                let is_unknown =
                    matches!(self.programs[AFTER].functions[id].body, Body::Declared(None));
                let start = self.machines[AFTER].function_address(id);
                self.globals
                    .iter()
                    .position(|global| global.start[AFTER] == start)
                    .filter(|_| is_unknown)
            }
            _ => None,
        };
        scene.targets =
            closures[AFTER].iter().filter_map(is_target).map(|index| index as u32).collect();
        let bodies = || callees[BEFORE].iter().map(|&id| &before.functions[id]);
        Subject {
            variables: shared
                .into_iter()
                .map(|index| (index, self.outlives_the_call(index)))
                .collect(),
            has_alias_claims: bodies().any(|function| {
                function.instructions.iter().any(|it| {
                    it.metadata
                        .as_ref()
                        .is_some_and(|set| ALIAS_CLAIMS.iter().any(|kind| set.has(kind)))
                })
            }),
            functions,
            callees,
        }
    }

    /// A pass may drop the stores to an internal variable that it no longer loads.
    fn outlives_the_call(&self, index: u32) -> bool {
        let global = &self.globals[index as usize];
        let Some([own, twin]) = global.variable else { return false };
        let symbol = &self.programs[BEFORE].variables[own].symbol;
        let is_loaded =
            || self.loaded.get_or_init(|| loaded_variables(&self.programs[AFTER]))[twin];
        !global.is_constant
            && !self.options.is_hook(&symbol.name)
            && (global.is_visible
                || self.options.is_function_by_function
                || !self.difference.is_reinitialized(own) && is_loaded())
    }
}

fn loaded_variables(program: &Program) -> Vec<bool> {
    let mut is_loaded = vec![false; program.variables.len()];
    for function in &program.functions {
        for load in
            function.instructions.iter().filter(|it| matches!(it.operation, Operation::Load(_)))
        {
            let base_of = |&slot: &u32| {
                let step = function.instructions.get(slot as usize)?;
                matches!(step.operation, Operation::Gep(_)).then(|| step.operands[0])
            };
            // In a block that never runs, an instruction may use itself.
            let base = std::iter::successors(Some(load.operands[0]), base_of).take(8).last();
            if let Some(constant) = base.and_then(|slot| function.constant(slot)) {
                items_in(constant, &mut |item| {
                    if let Item::Variable(index) = item {
                        is_loaded[index] = true;
                    }
                });
            }
        }
    }
    is_loaded
}
