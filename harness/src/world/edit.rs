use super::{AsValue, IrWorld, label};
use crate::Result;
use crate::error::Blame;
use crate::llvm::{Block, Func, Val};

impl IrWorld {
    /// Deletes an instruction, a block or a global that nothing else uses.
    ///
    /// A block is taken out of the phis that list it.
    #[track_caller]
    pub fn erase(&self, value: impl AsValue) -> Result {
        value.value_in(self).and_then(|value| self.editing(|| self.erase_value(value))).at_caller()
    }

    /// Makes every user of `old` use `new`, which must have the same type.
    #[track_caller]
    pub fn replace_uses(&self, old: impl AsValue, new: impl AsValue) -> Result {
        let replace = || {
            let (old, new) = (old.value_in(self)?, new.value_in(self)?);
            check_replaceable(old, new)?;
            if old.is_constant() && !(old.is_global() && new.is_constant()) {
                bail!(
                    "cannot replace {} with {}: of constants only a global can be replaced, and only by a constant\n\
                     use `set_operand` on the instructions that use it",
                    label(old),
                    label(new)
                );
            }
            if new.is_constant() && !new.is_global() && old.users_through_constants().contains(&new)
            {
                bail!(
                    "cannot replace {} with `{new}`, which would then contain itself",
                    label(old)
                );
            }
            if old != new {
                old.replace_uses_with(new);
            }
            Ok(())
        };
        self.editing(replace).at_caller()
    }

    /// Sets one operand of an instruction to a value of the same type.
    #[track_caller]
    pub fn set_operand(
        &self,
        instruction: impl AsValue,
        index: usize,
        value: impl AsValue,
    ) -> Result {
        let set = || {
            let (inst, value) = (self.instruction_of(&instruction)?, value.value_in(self)?);
            let Some(old) = inst.operands().nth(index) else {
                bail!(
                    "{} has {} operands, so none has the index {index}",
                    label(*inst),
                    inst.operand_count()
                );
            };
            check_replaceable(old, value)?;
            if inst.needs_constant_operand(index as u32) && !value.is_constant_int() {
                bail!(
                    "operand {index} of {} must stay a constant, and {} is none",
                    label(*inst),
                    label(value)
                );
            }
            inst.set_operand(index as u32, value);
            Ok(())
        };
        self.editing(set).at_caller()
    }

    fn erase_value(&self, value: Val) -> Result {
        let inner: Vec<Val> = match (value.as_block(), value.as_func()) {
            (Some(block), _) => block.instructions().map(|inst| *inst).collect(),
            (_, Some(function)) => function.locals().collect(),
            _ => Vec::new(),
        };
        if value.is_global() {
            value.drop_dead_users();
        }
        let goes_too = |user: Val| {
            let block = user.as_inst().and_then(|inst| inst.block());
            user == value
                || block.as_deref() == Some(&value)
                || user.function().as_deref() == Some(&value)
        };
        for used in inner.iter().copied().chain([value]) {
            if let Some(user) = used.users().find(|user| !goes_too(*user)) {
                bail!(
                    "cannot erase {}, because `{user}` still uses {}\nerase that first, or call `replace_uses`",
                    label(value),
                    label(used)
                );
            }
        }
        self.keeping_builder_seated(|| {
            if let Some(inst) = value.as_inst() {
                inst.drop_operands();
                if inst.block().is_some() { inst.erase() } else { inst.delete() }
            } else if let Some(block) = value.as_block() {
                self.remove_from_phis(block);
                if block.parent().is_some() { block.erase() } else { block.delete() }
            } else if value.is_global() {
                value.drop_contents();
                value.erase_global();
            } else {
                bail!(
                    "cannot erase {}: only an instruction, a block or a global can be",
                    label(value)
                );
            }
            Ok(())
        })
    }

    /// A phi's blocks are not uses, and an edit may have taken away the edge that it lists.
    fn remove_from_phis(&self, erased: Block) {
        let functions =
            erased.parent().map_or_else(|| self.ir().functions().collect(), |own| vec![own]);
        for phi in functions.into_iter().flat_map(Func::blocks).flat_map(Block::phi_nodes) {
            let edges = (0..phi.edge_count()).rev().filter(|edge| phi.source(*edge) == erased);
            edges.for_each(|edge| phi.remove_edge(edge));
        }
    }
}

fn check_replaceable(old: Val, new: Val) -> Result {
    if old.ty() != new.ty() {
        bail!(
            "cannot replace {} of type `{}` with {} of type `{}`",
            label(old),
            old.ty(),
            label(new),
            new.ty()
        );
    }
    if let Some((here, there)) =
        old.function().zip(new.function()).filter(|(here, there)| here != there)
    {
        bail!(
            "cannot replace {} in {} with {}, which is in {}",
            label(old),
            label(*here),
            label(new),
            label(*there)
        );
    }
    Ok(())
}
