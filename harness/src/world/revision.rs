//! Tells when the IR cannot have changed, so that it need be neither watched nor checked again.

use std::cell::Cell;

use super::IrWorld;

/// One state of a world's IR.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Revision(u64);

#[derive(Default)]
pub(super) struct Revisions {
    current: Cell<Revision>,
    /// An edit that panics or crashes stays unfinished.
    unfinished_edits: Cell<usize>,
    pub is_exposed: Cell<bool>,
    pub verified: Cell<Option<Revision>>,
}

impl IrWorld {
    /// Absent if the IR may change at any time.
    pub(crate) fn revision(&self) -> Option<Revision> {
        let Revisions { current, unfinished_edits, is_exposed, .. } = &self.revisions;
        if is_exposed.get() || unfinished_edits.get() > 0 { None } else { Some(current.get()) }
    }

    /// Differs after each edit of the harness's own, whatever else may have changed the IR.
    pub(crate) fn own_edits(&self) -> Revision {
        self.revisions.current.get()
    }

    /// Whether the IR is known to be as it was at `revision`.
    pub(crate) fn is_at(&self, revision: Option<Revision>) -> bool {
        revision.is_some() && revision == self.revision()
    }

    /// All code of the harness that changes the module runs in here.
    pub(crate) fn editing<T>(&self, edit: impl FnOnce() -> T) -> T {
        let Revisions { current, unfinished_edits, .. } = &self.revisions;
        self.before_change();
        unfinished_edits.update(|count| count + 1);
        let result = edit();
        current.update(|Revision(number)| Revision(number + 1));
        unfinished_edits.update(|count| count - 1);
        result
    }

    /// Comes before other code gets an inkwell object or a pointer. From any of those it can reach
    /// the IR, now or later.
    pub(crate) fn expose(&self) {
        self.before_change();
        self.revisions.is_exposed.set(true);
    }

    fn before_change(&self) {
        if self.revision().is_some() && self.abandoned.get().is_none() {
            self.state().slots.watch_all();
            self.state().parts.before_change();
        }
    }
}
