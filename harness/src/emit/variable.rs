//! Turns mutable variables into phis.
//!
//! Reading a variable that the block has not set makes a merge, and an empty phi to stand for it.
//! When all edges exist, each merge asks its predecessors, which may make more. Most have only one
//! input and give way to it, so those get no phi, or lose theirs.

use std::ops::Range;

use rustc_hash::FxHashMap;

use crate::llvm::{Block, Inst, Opcode, Ty, Val};

#[derive(Clone, Copy)]
pub(crate) struct Variable {
    index: usize,
}

#[derive(Default)]
pub(super) struct Variables {
    declared: Vec<(Ty, &'static str)>,
    /// The value at the end of a block, as far as it is built.
    latest: FxHashMap<(Block, usize), Source>,
    merges: Vec<Merge>,
    /// The merge that each phi stands for.
    phis: FxHashMap<Val, usize>,
    /// Those of all merges, each with its edge.
    inputs: Vec<(Source, Block)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Source {
    Value(Val),
    Merge(usize),
}

/// The value of a variable at the start of a block.
struct Merge {
    block: Block,
    variable: usize,
    phi: Option<Inst>,
    inputs: Range<usize>,
    replacement: Option<Source>,
    /// Merges that may give way once this one has.
    dependants: Vec<usize>,
}

/// What became of the variables of a finished function.
#[derive(Default)]
pub(crate) struct Resolved {
    /// The keys are deleted phis.
    replaced: FxHashMap<Val, Val>,
    first_phis: Vec<Option<Inst>>,
}

impl Resolved {
    /// The value itself, or what took its place.
    pub fn value(&self, value: Val) -> Val {
        if self.replaced.is_empty() { value } else { *self.replaced.get(&value).unwrap_or(&value) }
    }

    /// The phi that has the variable's own name.
    pub fn first_phi(&self, variable: Variable) -> Option<Inst> {
        *self.first_phis.get(variable.index)?
    }
}

impl Variables {
    pub fn add(&mut self, ty: Ty, name: &'static str) -> Variable {
        self.declared.push((ty, name));
        Variable { index: self.declared.len() - 1 }
    }

    pub fn set(&mut self, block: Block, variable: Variable, value: Val) {
        let merge = value
            .as_inst()
            .filter(|inst| inst.opcode() == Opcode::LLVMPHI)
            .and_then(|_| self.phis.get(&value));
        let source = merge.map_or(Source::Value(value), |merge| Source::Merge(*merge));
        self.latest.insert((block, variable.index), source);
    }

    pub fn get(&mut self, block: Block, variable: Variable) -> Val {
        let source = self.source_at_end(block, variable.index);
        self.value_of(source)
    }

    pub fn resolve(mut self) -> Resolved {
        if self.merges.is_empty() {
            return Resolved::default();
        }
        self.find_inputs();
        self.replace_needless_merges();
        let remains = |merge: &usize| self.merges[*merge].replacement.is_none();
        let (kept, needless): (Vec<usize>, Vec<usize>) = (0..self.merges.len()).partition(remains);
        kept.iter().for_each(|merge| _ = self.phi_of(*merge));
        for merge in kept {
            let phi = self.phi_of(merge);
            for input in self.merges[merge].inputs.clone() {
                let (source, from) = self.inputs[input];
                phi.add_phi_edge(self.final_value(source), from);
            }
        }
        let mut replaced = FxHashMap::default();
        for merge in needless {
            if let Some(phi) = self.merges[merge].phi {
                let value = self.final_value(Source::Merge(merge));
                phi.replace_uses_with(value);
                replaced.insert(*phi, value);
            }
        }
        replaced.keys().filter_map(|phi| phi.as_inst()).for_each(Inst::erase);
        Resolved { first_phis: self.name_phis(), replaced }
    }

    fn source_at_end(&mut self, block: Block, variable: usize) -> Source {
        *self.latest.entry((block, variable)).or_insert_with(|| {
            let (phi, inputs, replacement, dependants) = (None, 0..0, None, Vec::new());
            self.merges.push(Merge { block, variable, phi, inputs, replacement, dependants });
            Source::Merge(self.merges.len() - 1)
        })
    }

    fn value_of(&mut self, source: Source) -> Val {
        match source {
            Source::Value(value) => value,
            Source::Merge(merge) => *self.phi_of(merge),
        }
    }

    fn final_value(&mut self, source: Source) -> Val {
        let source = self.current(source);
        self.value_of(source)
    }

    fn phi_of(&mut self, merge: usize) -> Inst {
        let Merge { block, variable, phi, .. } = &mut self.merges[merge];
        *phi.get_or_insert_with(|| {
            let phi = self.declared[*variable].0.new_phi();
            phi.insert(*block, block.first());
            self.phis.insert(*phi, merge);
            phi
        })
    }

    fn find_inputs(&mut self) {
        let mut edges_into = FxHashMap::<Block, Vec<Block>>::default();
        let mut next = 0;
        while let Some(&Merge { block, variable, .. }) = self.merges.get(next) {
            let start = self.inputs.len();
            for &from in
                edges_into.entry(block).or_insert_with(|| block.incoming_edges()).iter().rev()
            {
                let source = self.source_at_end(from, variable);
                self.inputs.push((source, from));
            }
            self.merges[next].inputs = start..self.inputs.len();
            next += 1;
        }
    }

    /// Follows replacements, and shortens the way for the next time.
    fn current(&mut self, start: Source) -> Source {
        let mut end = start;
        while let Source::Merge(merge) = end
            && let Some(next) = self.merges[merge].replacement
        {
            end = next;
        }
        let mut on_the_way = start;
        while let Source::Merge(merge) = on_the_way
            && let Some(next) = &mut self.merges[merge].replacement
        {
            on_the_way = std::mem::replace(next, end);
        }
        end
    }

    fn replace_needless_merges(&mut self) {
        let mut pending: Vec<usize> = (0..self.merges.len()).collect();
        while let Some(merge) = pending.pop() {
            if self.merges[merge].replacement.is_some() {
                continue;
            }
            let replacement = match self.two_inputs(merge) {
                [None, _] => Source::Value(self.declared[self.merges[merge].variable].0.poison()),
                [Some(only), None] => only,
                both => {
                    for input in both {
                        if let Some(Source::Merge(input)) = input {
                            self.merges[input].dependants.push(merge);
                        }
                    }
                    continue;
                }
            };
            self.merges[merge].replacement = Some(replacement);
            pending.append(&mut self.merges[merge].dependants);
        }
    }

    /// Up to two different inputs, other than the merge itself.
    fn two_inputs(&mut self, merge: usize) -> [Option<Source>; 2] {
        let mut first = None;
        for input in self.merges[merge].inputs.clone() {
            let source = self.current(self.inputs[input].0);
            if source != Source::Merge(merge) && *first.get_or_insert(source) != source {
                return [first, Some(source)];
            }
        }
        [first, None]
    }

    /// Names them in the order of their blocks, and returns the first of each variable.
    fn name_phis(&self) -> Vec<Option<Inst>> {
        let mut first_phis = vec![None; self.declared.len()];
        let function = self.merges[0].block.parent().expect("the block is in a function");
        for block in function.blocks() {
            let mut next = block.first();
            while let Some(phi) = next.filter(|inst| inst.opcode() == Opcode::LLVMPHI) {
                if let Some(merge) = self.phis.get(&phi) {
                    let variable = self.merges[*merge].variable;
                    phi.set_name(self.declared[variable].1);
                    first_phis[variable].get_or_insert(phi);
                }
                next = phi.next();
            }
        }
        first_phis
    }
}
