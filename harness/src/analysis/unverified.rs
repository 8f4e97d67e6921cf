//! Whether local edits have left a function fit to be analysed, told from what they touched.
//!
//! A checked edit keeps types right, but may put a use where its definition does not reach. That,
//! and what else an analysis takes for granted, is looked at before the next question. In any doubt
//! LLVM's verifier decides, and has the last word after the pass.

use rustc_hash::FxHashSet;

use super::flow::Flow;
use crate::IrWorld;
use crate::llvm::read::AttrIndex;
use crate::llvm::{Inst, Opcode, TypeKind, Val};
use crate::world::LocalEdit;

#[derive(Default)]
pub(super) struct Unverified {
    /// Instructions, each with the index of an operand.
    uses: FxHashSet<(Inst, u32)>,
    needs_verifier: bool,
}

impl Unverified {
    /// Comes before the edit.
    pub fn note(&mut self, edit: LocalEdit) {
        let operands = |inst: Inst| (0..inst.operand_count()).map(move |index| (inst, index));
        match edit {
            LocalEdit::SetOperand { user, index, .. } => {
                self.needs_verifier |= user.is_call_site() && index + 1 == user.operand_count()
                    || user.opcode() == Opcode::LLVMSwitch && index > 0;
                self.uses.insert((user, index));
            }
            LocalEdit::ReplaceUses { old, .. } => self.uses.extend(old.uses_by_instructions()),
            LocalEdit::Modify(_) => {}
            LocalEdit::Move(inst) => {
                self.uses.extend(operands(inst).chain(inst.uses_by_instructions()));
            }
            LocalEdit::Erase(inst) => operands(inst).for_each(|it| _ = self.uses.remove(&it)),
            LocalEdit::Insert(new) => {
                self.needs_verifier |= !new.iter().all(|inst| fits_its_place(*inst));
                self.uses.extend(new.iter().copied().flat_map(operands));
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.uses.is_empty() && !self.needs_verifier
    }

    pub fn is_plainly_valid(&self, world: &IrWorld, flow: &Flow) -> bool {
        let is_valid = |&(user, index): &(Inst, u32)| {
            let operand = user.operand(index);
            !may_break_a_rule(user, index, operand)
                && operand.as_inst().is_none_or(|definition| {
                    if definition.block() != user.block() || user.opcode() == Opcode::LLVMPHI {
                        return flow.trees.dominators().covers_operand(user, index);
                    }
                    flow.order.borrow_mut().is_earlier(world, definition, user)
                })
        };
        !self.needs_verifier && self.uses.iter().all(is_valid)
    }
}

fn fits_its_place(inst: Inst) -> bool {
    let is_phi = |inst: Inst| inst.opcode() == Opcode::LLVMPHI;
    if !is_phi(inst) {
        return inst.next().is_some_and(|next| !is_phi(next) && !next.is_exception_pad());
    }
    let mut sources: Vec<_> = (0..inst.operand_count()).map(|it| inst.incoming_block(it)).collect();
    let mut edges: Vec<_> = inst.block().into_iter().flat_map(|it| it.predecessors()).collect();
    for blocks in [&mut sources, &mut edges] {
        blocks.sort_by_key(|block| block.address().pointer());
    }
    sources == edges && inst.previous().is_none_or(is_phi)
}

/// Whether the verifier may ask more of the operand than its type.
fn may_break_a_rule(user: Inst, index: u32, operand: Val) -> bool {
    if operand.ty().kind() == TypeKind::LLVMTokenTypeKind {
        return true;
    }
    let Some(intrinsic) = user.callee().and_then(Val::as_func).filter(|it| it.is_intrinsic())
    else {
        return false;
    };
    let is_immediate = || {
        let attributes = intrinsic.attributes(AttrIndex::Parameter(index));
        attributes.into_iter().any(|attribute| attribute.spelling() == "immarg")
    };
    let is_alloca = operand.as_inst().is_some_and(|it| it.opcode() == Opcode::LLVMAlloca);
    !operand.is_constant() && (user.marks_lifetime() && !is_alloca || is_immediate())
}
