//! Labelled blocks, phis and terminators.

use rustc_hash::FxHashMap;

use super::interpreter::{Binding, INTEGER, Interpreter, Kind, POINTER, of_type};
use super::{Control, Expr, List, Slot, Stmt};
use crate::Result;
use crate::emit::Emitter;
use crate::emit::exception::mangled;
use crate::llvm::{Block, Inst, Val};

pub(super) const THROWABLE: Kind = ("a type that can be thrown", |ty| mangled(ty).is_some());

/// Structured code may split a labelled block, so a phi's edge starts where the branch was built.
#[derive(Default)]
pub(super) struct ExactCfg {
    current: Slot,
    /// For each label, the label and the block from which each edge to it comes.
    edges: FxHashMap<Slot, Vec<(Slot, Block)>>,
    phis: Vec<OpenPhi>,
}

struct OpenPhi {
    phi: Inst,
    block: Slot,
    values: List<Expr>,
    labels: List<Slot>,
}

impl Interpreter<'_> {
    pub fn blocks(&mut self, e: &mut Emitter, blocks: List<(Slot, List<Stmt>)>) -> Result {
        let is_sequence = self.world.is_sequence(e.function());
        for (position, (slot, _)) in blocks.iter().enumerate() {
            let block = if position == 0 { e.block() } else { e.new_block("") };
            if position > 0 || !is_sequence {
                block.set_name(self.script.names[*slot]);
            }
            self.bind(*slot, Binding::Value(*block));
        }
        for (position, (slot, statements)) in blocks.iter().enumerate() {
            if position > 0 {
                if e.is_open() {
                    // The macro has seen that nothing gets here.
                    e.unreachable();
                }
                e.enter(self.labelled(*slot));
            }
            self.exact.current = *slot;
            self.statements(e, statements)?;
        }
        let ExactCfg { edges, phis, .. } = std::mem::take(&mut self.exact);
        for OpenPhi { phi, block, values, labels } in phis {
            let inputs: FxHashMap<_, _> = std::iter::zip(labels, values).collect();
            for (label, from) in edges.get(&block).into_iter().flatten() {
                let value = self.constant(inputs[label], Some(phi.ty()))?;
                phi.add_phi_edge(of_type(value, phi.ty())?, *from);
            }
        }
        Ok(())
    }

    fn labelled(&self, slot: Slot) -> Block {
        self.named(slot).as_block().expect("a label names a block")
    }

    /// The end of an edge from the open block.
    pub fn edge_to(&mut self, e: &mut Emitter, label: Slot) -> Block {
        self.exact.edges.entry(label).or_default().push((self.exact.current, e.block()));
        self.labelled(label)
    }

    pub fn control(
        &mut self,
        e: &mut Emitter,
        op: &Control,
        values: List<Expr>,
        labels: List<Slot>,
    ) -> Result<Option<Val>> {
        let inst = match op {
            Control::Phi(ty) => {
                let phi = e.push(self.ty(ty)?.new_phi());
                self.exact.phis.push(OpenPhi { phi, block: self.exact.current, values, labels });
                phi
            }
            Control::Br if values.is_empty() => {
                let to = self.edge_to(e, labels[0]);
                e.br(to)
            }
            Control::Br => {
                let condition = self.condition(e, &values[0])?;
                let (yes, no) = (self.edge_to(e, labels[0]), self.edge_to(e, labels[1]));
                e.push(condition.new_cond_br(yes, no))
            }
            Control::Switch => self.switch(e, values, labels)?,
            Control::IndirectBr => {
                let branch = self.operand_that_is(e, &values[0], None, POINTER)?.new_indirect_br();
                labels.iter().for_each(|label| branch.add_destination(self.edge_to(e, *label)));
                e.push(branch)
            }
            Control::BlockAddress => {
                return Ok(Some(e.function().address_of(self.labelled(labels[0]))));
            }
            Control::Ret => {
                let ty = e.function().signature().return_type();
                let value =
                    values.first().map(|value| self.operand_of(e, value, ty)).transpose()?;
                return Ok(e.ret(value).map(|ret| *ret));
            }
            Control::Unreachable => e.unreachable(),
            Control::LandingPad(ty, is_cleanup) => {
                e.need_personality();
                let pad = e.push(self.ty(ty)?.new_landing_pad());
                pad.set_pad_cleanup(*is_cleanup);
                for clause in values {
                    pad.add_pad_clause(self.true_constant(clause, None)?);
                }
                pad
            }
            Control::Resume => {
                e.need_personality();
                let resume = self.operand(e, &values[0], None)?.new_resume();
                e.push(resume)
            }
            Control::Throw => {
                let value =
                    values.first().map(|value| self.operand_that_is(e, value, None, THROWABLE));
                return Ok(Some(e.raise(value.transpose()?)));
            }
        };
        Ok(Some(*inst))
    }

    fn switch(&mut self, e: &mut Emitter, values: List<Expr>, labels: List<Slot>) -> Result<Inst> {
        let subject = self.operand_that_is(e, &values[0], None, INTEGER)?;
        let mut cases = Vec::new();
        for case in &values[1..] {
            let case = of_type(self.true_constant(case, Some(subject.ty()))?, subject.ty())?;
            if !case.is_constant_int() {
                bail!("a case of a `switch` is a number, and not `{case}`");
            }
            cases.push(case);
        }
        let switch = subject.new_switch(self.edge_to(e, labels[0]));
        for (case, label) in std::iter::zip(cases, &labels[1..]) {
            switch.add_switch_case(case, self.edge_to(e, *label));
        }
        Ok(e.push(switch))
    }
}
