//! Edits that stay inside one function and leave its control flow alone.
//!
//! Each says what it does, so analyses follow it and need not look at the whole function again.

use super::IrWorld;
use crate::Result;
use crate::llvm::{Func, Inst, Val};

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

    /// Like [`editing`](IrWorld::editing), for a `build` that only adds globals, and inserts
    /// instructions other than terminators and pads into `function`.
    ///
    /// It gives all of them, or takes them out again and fails. It makes no handle to one, hands out
    /// no inkwell object, and calls `editing` for nothing.
    pub(crate) fn inserting(
        &self,
        function: Func,
        build: impl FnOnce() -> Result<Vec<Inst>>,
    ) -> Result {
        let Some(revision) = self.revision() else { return self.editing(build).map(drop) };
        let new = build()?;
        assert!(self.is_at(Some(revision)), "an insertion makes no other edit");
        if !new.is_empty() {
            self.editing_locally(Some(function), LocalEdit::Insert(&new), || ());
        }
        Ok(())
    }
}
