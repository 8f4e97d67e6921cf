//! Turns mutable variables into phis.
//!
//! Reading a variable that the block has not set makes an empty phi. When all edges exist, each
//! phi asks its predecessors, which may make more. Last, phis with one input are replaced by it.

use rustc_hash::{FxHashMap, FxHashSet};

use crate::llvm::{Block, Inst, Opcode, Ty, Val};

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(crate) struct Variable {
    index: usize,
}

#[derive(Default)]
pub(super) struct Variables {
    declared: Vec<(Ty, &'static str)>,
    /// The value at the end of a block, as far as it is built.
    latest: FxHashMap<(Block, Variable), Val>,
    phis: Vec<(Inst, Variable)>,
}

/// What became of the variables of a finished function.
#[derive(Default)]
pub(crate) struct Resolved {
    /// The keys are deleted phis, and so may the values be.
    replaced: FxHashMap<Val, Val>,
    first_phis: Vec<Option<Inst>>,
}

impl Resolved {
    /// The value itself, or what took its place.
    pub fn value(&self, mut value: Val) -> Val {
        while !self.replaced.is_empty()
            && let Some(replacement) = self.replaced.get(&value)
        {
            value = *replacement;
        }
        value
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
        self.latest.insert((block, variable), value);
    }

    pub fn get(&mut self, block: Block, variable: Variable) -> Val {
        *self.latest.entry((block, variable)).or_insert_with(|| {
            let phi = self.declared[variable.index].0.new_phi();
            phi.insert(block, block.first());
            self.phis.push((phi, variable));
            *phi
        })
    }

    pub fn resolve(mut self) -> Resolved {
        if self.phis.is_empty() {
            return Resolved::default();
        }
        let mut next = 0;
        while let Some(&(phi, variable)) = self.phis.get(next) {
            let mut edges = phi.block().expect("a phi is in a block").incoming_edges();
            while let Some(from) = edges.pop() {
                phi.add_phi_edge(self.get(from, variable), from);
            }
            next += 1;
        }
        let replaced = self.remove_needless_phis();
        self.phis.retain(|(phi, _)| !replaced.contains_key(&**phi));
        Resolved { first_phis: self.name_phis(), replaced }
    }

    fn remove_needless_phis(&self) -> FxHashMap<Val, Val> {
        let mut replaced = FxHashMap::default();
        let mut pending: Vec<Inst> = self.phis.iter().rev().map(|(phi, _)| *phi).collect();
        // A phi that the caller made stays, whatever its inputs.
        let mut kept = FxHashSet::default();
        while let Some(phi) = pending.pop() {
            let input = match phi.operand_count() {
                0 => Some(phi.ty().poison()),
                _ => phi.sole_phi_input(),
            };
            let Some(input) = input else {
                kept.insert(*phi);
                continue;
            };
            if !kept.is_empty() {
                let is_phi = |user: &Inst| user.opcode() == Opcode::LLVMPHI;
                let users = phi.users().filter_map(Val::as_inst).filter(is_phi);
                pending.extend(users.filter(|user| kept.remove(&**user)));
            }
            phi.replace_uses_with(input);
            replaced.insert(*phi, input);
            phi.drop_operands();
        }
        // Only now, so that no new constant gets the address of a key.
        replaced.keys().filter_map(|phi| phi.as_inst()).for_each(Inst::erase);
        replaced
    }

    /// Names them in the order of their blocks, and returns the first of each variable.
    fn name_phis(&self) -> Vec<Option<Inst>> {
        let mut first_phis = vec![None; self.declared.len()];
        let Some(function) = self.phis.first().and_then(|(phi, _)| phi.function()) else {
            return first_phis;
        };
        let variables: FxHashMap<Inst, Variable> = self.phis.iter().copied().collect();
        for block in function.blocks() {
            let mut next = block.first();
            while let Some(phi) = next.filter(|inst| inst.opcode() == Opcode::LLVMPHI) {
                if let Some(variable) = variables.get(&phi) {
                    phi.set_name(self.declared[variable.index].1);
                    first_phis[variable.index].get_or_insert(phi);
                }
                next = phi.next();
            }
        }
        first_phis
    }
}
