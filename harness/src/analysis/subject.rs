//! Which session speaks for a function now.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::analyses::Analyses;
use super::evidence::{Change, Evidence};
use super::query::Query;
use super::session::Session;
use crate::error::Blame;
use crate::llvm::analysis::Fingerprint;
use crate::llvm::{Func, Owned, Watch};
use crate::world::{AsFunction, Part, Revision, label, stray_user};
use crate::{Error, IrWorld, Result};

/// A function that is being analysed, across its edits.
#[derive(Clone, Copy)]
pub(super) struct Subject<'w> {
    pub world: &'w IrWorld,
    index: usize,
}

/// The state of a function that an expression or a loop describes.
#[derive(Clone, Copy)]
pub(super) struct Edition<'w> {
    pub subject: Subject<'w>,
    pub number: u32,
}

/// The detail of the error with which an older edition is refused.
pub(super) struct Stale;

#[derive(Default)]
struct Subjects {
    entries: RefCell<Vec<Rc<Entry>>>,
    /// The newest entry of each address. A deleted function's address may have been used again.
    by_address: RefCell<FxHashMap<Func, usize>>,
    /// Those that began since the IR could last change, and so have needed no evidence.
    unrecorded: RefCell<Vec<Rc<Session>>>,
    scratch: OnceCell<Owned<Fingerprint>>,
}

impl Part for Subjects {
    fn before_change(&self) {
        for session in self.unrecorded.take() {
            session.evidence.record(session.function);
        }
    }
}

struct Entry {
    session: RefCell<Option<Rc<Session>>>,
    function: Owned<Watch>,
    label: String,
    /// Present inside a bulk query: when the function was last seen to be unchanged.
    in_bulk_query: Cell<Option<Revision>>,
}

impl AsFunction for Entry {
    fn function_in(&self, _: &IrWorld) -> Result<Func> {
        match self.function.get().and_then(|function| function.as_func()) {
            Some(function) => Ok(function),
            None => bail!("{} was deleted, by an edit or a pass, and has no analyses", self.label),
        }
    }
}

impl PartialEq for Subject<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.world, other.world) && self.index == other.index
    }
}

impl<'w> Subject<'w> {
    pub fn new(world: &'w IrWorld, function: &dyn AsFunction) -> Result<Subject<'w>> {
        let function = world.definition_of(function)?;
        let subjects = world.part::<Subjects>();
        let (mut entries, mut by_address) =
            (subjects.entries.borrow_mut(), subjects.by_address.borrow_mut());
        let index = by_address.entry(function).or_insert(usize::MAX);
        if entries.get(*index).is_none_or(|known| known.function.get().is_none()) {
            *index = entries.len();
            entries.push(Rc::new(Entry {
                session: RefCell::new(None),
                function: function.watch(),
                label: label(*function),
                in_bulk_query: Cell::new(None),
            }));
        }
        Ok(Subject { world, index: *index })
    }

    /// Asks about the function as it is now.
    pub fn ask<T>(self, question: impl FnOnce(&Query<'_, 'w>) -> Result<T>) -> Result<T> {
        Query::new(self, &*self.session(None)?).run(question)
    }

    pub fn label(self) -> String {
        self.entry().label.clone()
    }

    fn entry(self) -> Rc<Entry> {
        self.world.part::<Subjects>().entries.borrow()[self.index].clone()
    }

    /// The session for the function as it is now, which must be of `edition` if one is given.
    fn session(self, edition: Option<u32>) -> Result<Rc<Session>> {
        self.world.check_usable()?;
        let entry = self.entry();
        let known = entry.session.borrow().clone();
        let Some(known) = known else { return self.start_session(&entry, 0, None) };
        if edition.is_some_and(|edition| edition != known.edition) {
            return Err(self.stale());
        }
        match self.change(&entry, &known)? {
            Change::Nothing => Ok(known),
            Change::Growth if self.world.is_sequence(known.function) => {
                self.start_session(&entry, known.edition, Some(&known))
            }
            _ if edition.is_some() => Err(self.stale()),
            _ => self.start_session(&entry, known.edition + 1, None),
        }
    }

    fn change(self, entry: &Entry, known: &Session) -> Result<Change> {
        if self.world.is_at(known.checked_at.get()) {
            return Ok(Change::Nothing);
        }
        let Some(seen) = entry.in_bulk_query.get() else { return self.compare(entry, known) };
        let edits = self.world.own_edits();
        if known.evidence.lost_a_value()
            || seen != edits && self.compare(entry, known)? != Change::Nothing
        {
            return Err(self.edited_in_bulk_query());
        }
        entry.in_bulk_query.set(Some(edits));
        Ok(Change::Nothing)
    }

    fn compare(self, entry: &Entry, known: &Session) -> Result<Change> {
        let function = self.world.definition_of(&entry)?;
        let subjects = self.world.part::<Subjects>();
        let scratch = **subjects.scratch.get_or_init(|| function.context().new_fingerprint());
        known.numbering.forget();
        let change = known.evidence.change(self.world, function, scratch);
        if change == Change::Nothing {
            check_no_stray_user(function, scratch)?;
            known.checked_at.set(self.world.revision());
        }
        Ok(change)
    }

    fn start_session(
        self,
        entry: &Entry,
        edition: u32,
        continued: Option<&Session>,
    ) -> Result<Rc<Session>> {
        let function = self.world.definition_of(&entry)?;
        let evidence = Evidence::default();
        if self.world.revision().is_none() {
            check_no_stray_user(function, evidence.record(function))?;
        }
        self.world.verify_function(function)?;
        // Fresh analyses simplify the older expressions with what the new code tells. But a user's
        // C++ object holds pointers into the older analyses, so with one those stay.
        let pinned = continued.filter(|older| !older.objects.borrow().is_empty());
        let analyses =
            pinned.map_or_else(|| Rc::new(Analyses::new(function)), |older| older.analyses.clone());
        let session = Rc::new(Session::new(analyses, edition, evidence));
        if self.world.revision().is_some() {
            self.world.part::<Subjects>().unrecorded.borrow_mut().push(session.clone());
        }
        session.checked_at.set(self.world.revision());
        entry.session.replace(Some(session.clone()));
        if let Some(older) = continued {
            session.expressions.borrow_mut().clone_from(&older.expressions.borrow());
            Query::new(self, &session).run(|query| {
                match pinned {
                    Some(_) => {
                        query.watch_tables();
                        session.follow_growth();
                    }
                    None => query.carry_expressions_over(),
                }
                Ok(())
            })?;
        }
        Ok(session)
    }

    pub fn stale(self) -> Error {
        Error::new(format!(
            "this expression or loop is stale: {} has changed since it was obtained\n\
             ask for it again, or keep its text from before the change",
            self.label()
        ))
        .with_detail(Stale)
    }

    fn edited_in_bulk_query(self) -> Error {
        Error::new(format!(
            "{} was changed inside `bulk_query`, so its answers may be stale\n\
             collect the answers first, and edit afterwards",
            self.label()
        ))
    }

    fn in_bulk<T>(self, queries: impl FnOnce() -> T) -> Result<T> {
        struct Restore(Rc<Entry>, Option<Revision>);
        impl Drop for Restore {
            fn drop(&mut self) {
                self.0.in_bulk_query.set(self.1);
            }
        }
        let (session, entry) = (self.session(None)?, self.entry());
        let restore =
            Restore(entry.clone(), entry.in_bulk_query.replace(Some(self.world.own_edits())));
        let answers = queries();
        drop(restore);
        self.world.check_usable()?;
        match self.change(&entry, &session)? {
            Change::Nothing => Ok(answers),
            _ => Err(self.edited_in_bulk_query()),
        }
    }
}

impl<'w> Edition<'w> {
    /// Asks about the function, unless it has changed.
    pub fn ask<T>(self, question: impl FnOnce(&Query<'_, 'w>) -> Result<T>) -> Result<T> {
        Query::new(self.subject, &*self.subject.session(Some(self.number))?).run(question)
    }
}

fn check_no_stray_user(function: Func, fingerprint: Fingerprint) -> Result {
    fingerprint.stray_user().map_or(Ok(()), |user| Err(stray_user(function, user)))
}

impl IrWorld {
    /// Runs many queries about a function for the price of one check that it is unchanged.
    ///
    /// Elsewhere each call on an analysis, an expression or a loop makes one quick pass over the
    /// function. In here none does. It panics if `queries` changes the function.
    #[track_caller]
    pub fn bulk_query<T>(&self, function: impl AsFunction, queries: impl FnOnce() -> T) -> T {
        Subject::new(self, &function).and_then(|subject| subject.in_bulk(queries)).or_panic()
    }
}
