//! One mutation of a module that exists.

use super::Mutator;
use super::edge::shorten_edges;
use super::function::ordinary_sites;
use super::mutator::Table;
use super::object::Place;
use super::operand::computation;
use super::site::{Site, is_data, is_site};
use super::vary::{free_operands, measures_memory};
use crate::llvm::analysis::Tree;
use crate::llvm::eh::CallSite;
use crate::llvm::{Block, Func, Inst, Mod, Opcode, Val};

/// Changes the instruction at the site, or adds code before it, unless it does not apply.
type Edit = fn(&mut Mutator, Inst) -> Option<()>;

const EDITS: &Table<Edit> = &[
    (40, |this, inst| (!inst.is_terminator()).then(|| _ = this.vary(inst))),
    (10, Mutator::rework_operand),
    (5, Mutator::rework_result),
    (12, |this, _| {
        this.statement();
        Some(())
    }),
    (30, Mutator::interfere),
    (5, Mutator::add_use),
    (4, Mutator::remove),
    (6, Mutator::move_up),
    (3, Mutator::change_width),
    (5, Mutator::change_attributes),
    (10, Mutator::change_phi),
    (2, Mutator::change_alignment),
    (3, Mutator::make_invoke),
    (3, Mutator::split_here),
    (2, |_, inst| inst.function().map(shorten_edges)),
    (24, Mutator::change_guard),
    (8, |this, _| {
        this.site = Site::at(this.site.block().terminator().filter(|end| is_site(*end))?);
        this.change_edge()
    }),
    (4, |this, _| this.splice(this.module)),
];

impl Mutator {
    /// Makes a few changes to one function, most of them at or near the instructions of `focus`,
    /// which are numbered through the module. `donor` has code to copy from.
    pub fn mutate(&mut self, focus: &[u32], donor: Option<Mod>) -> Option<()> {
        let code: Vec<Inst> = self.module.functions().flat_map(Func::instructions).collect();
        let focused = self.pick_any(focus).and_then(|number| code.get(number as usize).copied());
        let anchor = focused.or_else(|| self.pick_any(&code))?;
        let function = anchor.function()?;
        let is_focused = focused.is_some();
        // Where there are branches, the rewrite may depend on them.
        let isolation_chance = if function.entry() == function.last_block() { 50 } else { 25 };
        if is_focused && self.percent(isolation_chance) && self.isolate(anchor).is_some() {
            return Some(());
        }
        let watched = anchor.watch();
        if is_focused && self.percent(75) {
            let mut kept: Vec<Inst> =
                focus.iter().filter_map(|number| code.get(*number as usize).copied()).collect();
            kept.retain(|inst| *inst == anchor || focus.len() <= 4 || self.percent(15));
            kept.retain(|inst| inst.function() == Some(function));
            self.prune(function, &kept);
        }
        // Pruning removes what cannot be reached.
        let anchor = watched.get()?.as_inst()?;
        let next_site = anchor.block().filter(|_| !is_site(anchor)).map(Block::after_phis);
        let mut position =
            ordinary_sites(function).iter().position(|site| *site == next_site.unwrap_or(anchor));
        self.adopt_types_of(anchor);
        let (mut left, mut tries) = (self.weighted(&[(5, 1), (3, 2), (2, 3), (1, 5)]), 24);
        if is_focused && self.percent(35) {
            let mut matched: Vec<Inst> = anchor.operands().filter_map(computation).collect();
            matched.retain(|inst| *inst != anchor);
            matched.dedup();
            matched.truncate(2);
            matched.extend(Some(anchor).filter(|it| is_site(*it) && !it.is_terminator()));
            if !matched.is_empty() {
                self.tune(matched);
                left -= 1;
            }
        }
        if let Some(donor) = donor.filter(|_| left > 0) {
            self.go_near(function, position)?;
            left -= usize::from(self.splice(donor).is_some_and(|()| self.weave().is_some()));
        }
        while left > 0 && tries > 0 {
            position = position.filter(|_| self.percent(85));
            let inst = self.go_near(function, position)?;
            left -= usize::from(self.weighted(EDITS)(self, inst).is_some());
            tries -= 1;
        }
        self.finish(function);
        Some(())
    }

    /// Adds another use of memory, often of the place of this one: before it, after it, or anywhere
    /// else that its address is known.
    fn interfere(&mut self, inst: Inst) -> Option<()> {
        if !inst.touches_memory() {
            return None;
        }
        let next = match self.random.below(5) {
            0 => inst,
            1 => inst.next()?,
            2 => inst.previous()?,
            _ => self.pick_any(&ordinary_sites(inst.function()?))?,
        };
        self.site = Site::at(Some(next).filter(|next| is_site(*next))?);
        if matches!(inst.opcode(), Opcode::LLVMLoad | Opcode::LLVMStore)
            && self.is_available(Place::of(inst).address)
        {
            self.site.accesses = vec![inst];
        }
        self.one_access();
        Some(())
    }

    /// New code should meet the old.
    pub(super) fn adopt_types_of(&mut self, inst: Inst) {
        let mut types = inst.operands().chain([*inst]).map(Val::ty);
        if let Some(ty) = types.find(|ty| ty.lane_bits() > 1) {
            self.style.types = [ty, ty.with_lane(self.style.types[1].lane_type())];
        }
    }

    /// Goes to the site with that number, to a neighbour, or to what it uses or is used by.
    fn go_near(&mut self, function: Func, position: Option<usize>) -> Option<Inst> {
        let sites = ordinary_sites(function);
        let mut inst = match position {
            Some(position) => {
                let near = (position + self.weighted(&[(1, 0), (2, 1), (8, 2), (2, 3), (1, 4)]))
                    .saturating_sub(2);
                *sites.get(near).or(sites.last())?
            }
            None => self.pick_any(&sites)?,
        };
        while self.percent(25) {
            let linked = inst.operands().chain(inst.users()).filter_map(Val::as_inst);
            let linked: Vec<Inst> = linked.filter(|other| sites.contains(other)).collect();
            inst = self.pick_any(&linked).unwrap_or(inst);
        }
        self.site = Site::at(inst);
        Some(inst)
    }

    /// An operand of the instruction at the site that is a number.
    fn number_operand(&mut self) -> Option<u32> {
        let inst = Some(self.site.before()).filter(|inst| !measures_memory(*inst))?;
        let mut indices = free_operands(inst);
        indices.retain(|index| inst.operand(*index).ty().lane_bits() > 0);
        self.pick_any(&indices)
    }

    /// Makes the instruction at the site use the last result.
    fn weave(&mut self) -> Option<()> {
        let (inst, index) = (self.site.before(), self.number_operand()?);
        let value = self.outcome(inst.operand(index).ty());
        inst.set_operand(index, value);
        Some(())
    }

    fn rework_operand(&mut self, inst: Inst) -> Option<()> {
        let index = self.number_operand()?;
        let old = Some(inst.operand(index)).filter(|old| !old.is_constant())?;
        let new = if self.percent(75) { self.link(old) } else { self.chain(old) };
        inst.set_operand(index, self.convert(new, old.ty()));
        Some(())
    }

    /// Goes to just after an instruction that has a result.
    fn go_after(&mut self, inst: Inst) -> Option<()> {
        self.site.next = Some(inst.next().filter(|next| is_site(*next) && is_data(inst.ty()))?);
        self.site.note(inst);
        Some(())
    }

    fn rework_result(&mut self, inst: Inst) -> Option<()> {
        self.go_after(inst)?;
        self.chain(*inst);
        Some(())
    }

    fn add_use(&mut self, inst: Inst) -> Option<()> {
        self.go_after(inst)?;
        self.observe(*inst);
        Some(())
    }

    fn remove(&mut self, inst: Inst) -> Option<()> {
        let is_last = inst.is_terminator() || !inst.next().is_some_and(is_site);
        let stand_in = match inst.ty() {
            _ if is_last || inst.marks_lifetime() => return None,
            ty if ty.is_void() => *inst,
            // Where it cannot be reached, an instruction may use itself.
            ty => inst.operands().find(|it| it.ty() == ty && !it.is_constant() && *it != *inst)?,
        };
        self.replace(inst, stand_in);
        Some(())
    }

    /// Moves an instruction above its neighbour, or out of its block.
    fn move_up(&mut self, inst: Inst) -> Option<()> {
        inst.next().filter(|next| is_site(*next) && !inst.marks_lifetime())?;
        let tree = self.site.function().dom_tree();
        let target = match inst.previous().filter(|previous| is_site(*previous)) {
            Some(previous) if self.percent(80) => previous,
            _ => Tree::Forward(*tree).parent(inst.block()?)?.terminator()?,
        };
        let (old_block, old_next) = (inst.block()?, inst.next());
        let is_free =
            computation(*inst).is_some() || Site::bare(target).funclet == self.site.funclet;
        if !is_site(target) || !is_free {
            return None;
        }
        inst.detach();
        inst.insert(target.block()?, Some(target));
        if !(0..inst.operand_count()).all(|index| tree.covers_operand(inst, index)) {
            inst.detach();
            inst.insert(old_block, old_next);
            return None;
        }
        Some(())
    }

    fn change_attributes(&mut self, inst: Inst) -> Option<()> {
        let callee = inst.callee().and_then(Val::as_func);
        let holder = match callee {
            _ if inst.opcode() == Opcode::LLVMLoad && self.percent(50) => {
                self.annotate_load(inst);
                return Some(());
            }
            Some(callee) if self.percent(30) && CallSite::of(inst).intrinsic().is_none() => *callee,
            Some(_) if self.percent(70) => *inst,
            _ => *self.site.function(),
        };
        match holder.attribute_count() as usize {
            count @ 1.. if self.percent(40) => {
                holder.remove_attribute(self.random.below(count) as u32)
            }
            _ => self.add_attribute(holder),
        }
        Some(())
    }

    fn change_phi(&mut self, inst: Inst) -> Option<()> {
        let phis: Vec<_> = inst.block()?.phi_nodes().collect();
        let phi = self.pick_any(&phis).filter(|phi| phi.edge_count() > 0)?;
        let from = phi.source(self.random.below(phi.edge_count() as usize) as u32);
        let edges: Vec<u32> =
            (0..phi.edge_count()).filter(|edge| phi.source(*edge) == from).collect();
        let old = Some(phi.value(edges[0])).filter(|old| old.ty().lane_bits() > 0)?;
        self.site = Site::at(from.terminator().filter(|end| is_site(*end) && **end != old)?);
        let new = match self.percent(30) {
            true => self.extreme_constant(old.ty()),
            false => self.partner(old, super::constant::Role::Any),
        };
        edges.into_iter().for_each(|edge| phi.inst().set_operand(edge, new));
        Some(())
    }

    /// Varies what decides whether the instruction runs, or runs again.
    fn change_guard(&mut self, inst: Inst) -> Option<()> {
        let block = inst.block()?;
        let ends = block.predecessors().chain([block]).filter_map(Block::terminator);
        let tests = ends.filter(|end| end.opcode() == Opcode::LLVMBr && end.has_condition());
        let tests: Vec<Inst> =
            tests.filter_map(|end| computation(end.branch_condition())).collect();
        let test = self.pick_any(&tests)?;
        self.site = Site::at(test);
        self.vary(test);
        Some(())
    }

    fn change_alignment(&mut self, inst: Inst) -> Option<()> {
        let is_access = matches!(inst.opcode(), Opcode::LLVMLoad | Opcode::LLVMStore);
        is_access.then(|| inst.align_to(self.pick(&[1, 1, 2, 4, 8, 16])))
    }

    fn make_invoke(&mut self, inst: Inst) -> Option<()> {
        let is_call = inst.opcode() == Opcode::LLVMCall && CallSite::of(inst).intrinsic().is_none();
        inst.callee().filter(|callee| is_call && callee.as_func().is_some())?;
        self.site.next = inst.next();
        self.handle_exceptions_of(inst)
    }

    fn split_here(&mut self, inst: Inst) -> Option<()> {
        inst.start_new_block();
        Some(())
    }
}
