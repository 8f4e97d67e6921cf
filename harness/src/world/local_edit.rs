//! Edits that stay inside one function and leave its control flow alone.
//!
//! Each says what it does, so analyses follow it and need not look at the whole function again.

use std::iter::successors;

use super::IrWorld;
use crate::llvm::{Func, Inst, Position, Val};

/// Only an operand of a terminator or a pad can be its subject, and never a block.
#[derive(Clone, Copy)]
pub(crate) enum LocalEdit<'a> {
    SetOperand {
        user: Inst,
        index: u32,
        new: Val,
    },
    /// Of an argument or an instruction.
    ReplaceUses {
        old: Val,
        new: Val,
    },
    /// Of flags, ordering or alignment.
    Modify(Inst),
    Move(Inst),
    Erase(Inst),
    /// It is reported when the instructions are there already.
    Insert(&'a [Inst]),
}

impl IrWorld {
    /// Like [`editing`](IrWorld::editing), for an `apply` that does exactly what `edit` says.
    pub(super) fn editing_locally<T>(
        &self,
        function: Option<Func>,
        edit: LocalEdit,
        apply: impl FnOnce() -> T,
    ) -> T {
        let Some(function) = function.filter(|_| self.revision().is_some()) else {
            return self.editing(apply);
        };
        let state = self.state();
        state.parts.each(|part| part.before_local_edit(self, function, edit));
        if let LocalEdit::Erase(inst) = edit {
            state.slots.before_deleting(*inst);
        }
        let result = apply();
        self.revisions.count_local_edit();
        state.parts.each(|part| part.after_local_edit(self, function, edit));
        result
    }

    /// Like [`editing`](IrWorld::editing), for a `build` that only adds declarations, and inserts
    /// instructions other than terminators and pads at `position`. It hands out no inkwell object.
    pub(crate) fn inserting<T>(&self, position: Position, build: impl FnOnce() -> T) -> T {
        let Position { block, before } = position;
        // Only an unfinished block is built at its very end, and that has no analyses to keep.
        let (Some(next), Some(_)) = (before, self.revision()) else { return self.editing(build) };
        let previous = next.previous();
        let result = build();
        let first = previous.map_or(block.first(), Inst::next);
        let new = successors(first, |inst| inst.next()).take_while(|inst| *inst != next);
        self.editing_locally(block.parent(), LocalEdit::Insert(&new.collect::<Vec<_>>()), || ());
        result
    }
}
