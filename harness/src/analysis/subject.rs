//! The way from a facade, an expression or a loop to the analyses that may answer it.

use std::rc::Rc;

use super::analyses::Analyses;
use super::entry::{Entries, Entry, check_no_stray_user};
use super::evidence::{Change, Evidence};
use super::query::{FlowQuery, Query};
use super::session::Session;
use crate::error::Blame;
use crate::world::AsFunction;
use crate::{Error, IrWorld, Result};

/// A function that is being analysed, across its edits.
#[derive(Clone, Copy)]
pub(super) struct Subject<'w> {
    pub world: &'w IrWorld,
    index: usize,
}

/// The state of a function that an expression describes, or of its control flow for a loop.
#[derive(Clone, Copy)]
pub(super) struct Edition<'w> {
    pub subject: Subject<'w>,
    pub number: u32,
}

/// The detail of the error with which an older edition is refused.
pub(super) struct Stale;

impl PartialEq for Subject<'_> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self.world, other.world) && self.index == other.index
    }
}

impl<'w> Subject<'w> {
    pub fn new(world: &'w IrWorld, function: &dyn AsFunction) -> Result<Subject<'w>> {
        let (entries, named) = (world.part::<Entries>(), function.function_in(world)?);
        let entry = match entries.find(named) {
            Some(entry) if entry.known_flow(world).is_some() => entry,
            known => {
                let function = world.definition_of(function)?;
                known.unwrap_or_else(|| entries.add(function))
            }
        };
        Ok(Subject { world, index: entry.index })
    }

    /// Asks about the function as it is now.
    pub fn ask<T>(self, question: impl FnOnce(&Query<'_, 'w>) -> Result<T>) -> Result<T> {
        Query::new(self, &*self.session(None)?).run(question)
    }

    /// The same, for a question on which LLVM does not recurse without a limit.
    pub fn ask_shallow<T>(self, question: impl FnOnce(&Query<'_, 'w>) -> Result<T>) -> Result<T> {
        Query::new(self, &*self.session(None)?).run_here(question)
    }

    /// Asks about the function's control flow as it is now.
    pub fn ask_flow<T>(self, question: impl FnOnce(&FlowQuery<'_, 'w>) -> Result<T>) -> Result<T> {
        self.world.check_usable()?;
        let entry = self.entry();
        let flow = match entry.in_bulk_query.get() {
            Some(_) => self.session(None)?.flow.clone(),
            None => entry.flow(self.world)?,
        };
        question(&FlowQuery { world: self.world, subject: self, flow: &flow, trees: &flow.trees })
    }

    pub fn label(self) -> String {
        self.entry().label.clone()
    }

    pub fn entry(self) -> Rc<Entry> {
        self.world.part::<Entries>().get(self.index)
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
            Change::Nothing => known.verify_edits(self.world).map(|()| known),
            Change::Growth => self.start_session(&entry, known.edition, Some(&known)),
            Change::Edit if edition.is_some() => Err(self.stale()),
            Change::Edit => self.start_session(&entry, known.edition + 1, None),
        }
    }

    fn change(self, entry: &Entry, known: &Session) -> Result<Change> {
        let has_new_body = known.opaque_types.borrow().iter().any(|ty| ty.has_size());
        if self.world.is_at(known.checked_at.get()) && !has_new_body {
            return Ok(Change::Nothing);
        }
        let compare =
            || if has_new_body { Ok(Change::Edit) } else { entry.compare(self.world, known) };
        let Some(seen) = entry.in_bulk_query.get() else {
            if has_new_body {
                self.world.editing(|| ());
            }
            return compare();
        };
        let edits = self.world.own_edits();
        if known.evidence.lost_a_value()
            || (seen != edits || has_new_body) && compare()? != Change::Nothing
        {
            return Err(self.edited_in_bulk_query());
        }
        entry.in_bulk_query.set(Some(edits));
        Ok(Change::Nothing)
    }

    fn start_session(
        self,
        entry: &Entry,
        edition: u32,
        continued: Option<&Session>,
    ) -> Result<Rc<Session>> {
        let function = self.world.definition_of(entry)?;
        let evidence = Evidence::default();
        match self.world.revision() {
            None => check_no_stray_user(function, evidence.record(function))?,
            Some(_) => self.world.check_no_stray_user(function)?,
        }
        self.world.verify_function(function)?;
        let flow = entry.flow(self.world)?;
        // Fresh analyses simplify the older expressions with what the new code tells. But a user's
        // C++ object holds pointers into the older analyses, so with one those stay.
        let pinned = continued.filter(|older| !older.objects.borrow().is_empty());
        let fresh = || Rc::new(Analyses::new(flow.trees.clone()));
        let analyses = pinned.map_or_else(fresh, |older| older.analyses.clone());
        let session = Rc::new(Session::new(analyses, flow, edition, evidence));
        entry.trust(self.world, &session);
        entry.keep_evidence(self.world, &session);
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
        struct Restore(Rc<Entry>, Option<u64>);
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

impl IrWorld {
    /// Runs many queries about a function for the price of one check that it is unchanged.
    ///
    /// Once the world has handed out an inkwell value, block, module or builder, each call on an
    /// analysis, an expression or a loop makes one quick pass over the function. In here none does.
    /// It panics if `queries` changes the function.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// let f = ir!(world, fn f(n: i64) { for i in 0..n { keep(i); } });
    /// let recurrences = world.bulk_query(f, || {
    ///     world.scev(f).all().iter().filter(|(_, expr)| expr.kind() == ExprKind::AddRec).count()
    /// });
    /// assert_eq!(recurrences, 2); // `i` and `i + 1`
    /// ```
    #[track_caller]
    pub fn bulk_query<T>(&self, function: impl AsFunction, queries: impl FnOnce() -> T) -> T {
        Subject::new(self, &function).and_then(|subject| subject.in_bulk(queries)).or_panic()
    }
}
