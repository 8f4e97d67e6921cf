//! Tells when the IR cannot have changed unseen, so that it need be neither watched nor checked again.

use std::cell::Cell;

use super::IrWorld;

/// One state of a world's IR, up to [local edits](super::LocalEdit), which report themselves.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(crate) struct Revision(u64);

#[derive(Default)]
pub(super) struct Revisions {
    current: Cell<Revision>,
    local_edits: Cell<u64>,
    /// An edit that panics or crashes stays unfinished.
    unfinished_edits: Cell<usize>,
    /// Whether other code was ever given an object that leads to the IR.
    pub is_exposed: Cell<bool>,
    /// Whether the code that is running can hold none of those objects.
    is_sealed: Cell<bool>,
    has_lent_context: Cell<bool>,
    pub verified: Cell<Option<Revision>>,
}

impl Revisions {
    pub fn count_local_edit(&self) {
        self.local_edits.update(|count| count + 1);
        self.verified.set(None);
    }

    fn advance(&self) {
        self.current.update(|Revision(number)| Revision(number + 1));
    }
}

impl IrWorld {
    /// Absent if the IR may change at any time.
    pub(crate) fn revision(&self) -> Option<Revision> {
        let Revisions { current, unfinished_edits, is_exposed, is_sealed, .. } = &self.revisions;
        let is_reachable = is_exposed.get() && !is_sealed.get();
        if is_reachable || unfinished_edits.get() > 0 { None } else { Some(current.get()) }
    }

    /// Differs after each edit of the harness's own, whatever else may have changed the IR.
    pub(crate) fn own_edits(&self) -> u64 {
        self.revisions.current.get().0 + self.revisions.local_edits.get()
    }

    /// Whether the IR is known to be as it was at `revision`, but for local edits.
    pub(crate) fn is_at(&self, revision: Option<Revision>) -> bool {
        revision.is_some() && revision == self.revision()
    }

    /// All code of the harness that changes the module runs in here, unless it makes a local edit.
    pub(crate) fn editing<T>(&self, edit: impl FnOnce() -> T) -> T {
        let unfinished_edits = &self.revisions.unfinished_edits;
        self.before_change();
        unfinished_edits.update(|count| count + 1);
        let result = edit();
        self.revisions.advance();
        unfinished_edits.update(|count| count - 1);
        result
    }

    /// Comes before other code gets an inkwell object or a pointer from which it can reach the IR,
    /// now or later.
    pub(crate) fn expose(&self) {
        self.before_change();
        self.revisions.is_exposed.set(true);
        self.revisions.is_sealed.set(false);
        self.revisions.has_lent_context.set(true);
    }

    /// Comes before other code gets the context, a type or a literal. With those it can make IR of
    /// its own, but all that it can do to the module is to give an opaque struct a body.
    pub(crate) fn lend_context(&self) {
        if !self.revisions.has_lent_context.replace(true) {
            self.state().parts.each(|part| part.context_was_lent(self));
        }
    }

    pub(crate) fn has_lent_context(&self) -> bool {
        self.revisions.has_lent_context.get()
    }

    /// Runs a pass that holds no borrow of the world, and so none of the inkwell objects that were
    /// handed out before. Any pipeline around it stands still meanwhile.
    pub(crate) fn sealed<T>(&self, pass: impl FnOnce() -> T) -> T {
        struct Unseal<'w>(&'w IrWorld, usize);
        impl Drop for Unseal<'_> {
            fn drop(&mut self) {
                let Unseal(world, unfinished_edits) = *self;
                world.before_change();
                world.revisions.is_sealed.set(false);
                world.revisions.unfinished_edits.update(|count| count + unfinished_edits);
            }
        }
        if self.revision().is_some() {
            return pass();
        }
        self.revisions.advance();
        self.revisions.is_sealed.set(true);
        let _unseal = Unseal(self, self.revisions.unfinished_edits.take());
        pass()
    }

    fn before_change(&self) {
        if self.revision().is_some() && self.abandoned.get().is_none() {
            self.state().slots.watch_all();
            self.state().parts.each(|part| part.before_change(self));
        }
    }
}
