//! Which flow and which session speak for a function now.

use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::evidence::Change;
use super::flow::Flow;
use super::session::Session;
use crate::llvm::analysis::Fingerprint;
use crate::llvm::{Func, Owned, Ty, Watch};
use crate::world::{AsFunction, LocalEdit, Part, Revision, label, stray_user};
use crate::{IrWorld, Result};

/// The functions of a world that have been analysed.
#[derive(Default)]
pub(super) struct Entries {
    all: RefCell<Vec<Rc<Entry>>>,
    /// The newest entry of each address. A deleted function's address may have been used again.
    by_address: RefCell<FxHashMap<Func, Rc<Entry>>>,
    /// Those that have put off their evidence, as the IR could not change unseen.
    unrecorded: RefCell<Vec<Rc<Entry>>>,
    scratch: OnceCell<Owned<Fingerprint>>,
    opaque_types: RefCell<(Option<Revision>, Rc<[Ty]>)>,
}

pub(super) struct Entry {
    pub index: usize,
    pub session: RefCell<Option<Rc<Session>>>,
    flow: RefCell<Option<Rc<Flow>>>,
    function: Owned<Watch>,
    pub label: String,
    is_unrecorded: Cell<bool>,
    /// Present inside a bulk query: the count of edits when the function was last seen unchanged.
    pub in_bulk_query: Cell<Option<u64>>,
}

impl Entries {
    pub fn get(&self, index: usize) -> Rc<Entry> {
        self.all.borrow()[index].clone()
    }

    pub fn find(&self, function: Func) -> Option<Rc<Entry>> {
        self.by_address.borrow().get(&function).filter(|it| it.function.get().is_some()).cloned()
    }

    pub fn add(&self, function: Func) -> Rc<Entry> {
        let entry = Rc::new(Entry {
            index: self.all.borrow().len(),
            session: RefCell::new(None),
            flow: RefCell::new(None),
            function: function.watch(),
            label: label(*function),
            is_unrecorded: Cell::new(false),
            in_bulk_query: Cell::new(None),
        });
        self.all.borrow_mut().push(entry.clone());
        self.by_address.borrow_mut().insert(function, entry.clone());
        entry
    }

    fn scratch(&self, world: &IrWorld) -> Fingerprint {
        **self.scratch.get_or_init(|| world.ctx().new_fingerprint())
    }

    fn put_off_recording(&self, entry: &Entry) {
        if !entry.is_unrecorded.replace(true) {
            self.unrecorded.borrow_mut().push(self.get(entry.index));
        }
    }
}

impl Part for Entries {
    fn before_change(&self, world: &IrWorld) {
        for entry in self.unrecorded.take() {
            entry.is_unrecorded.set(false);
            entry.flow.borrow().iter().for_each(|flow| flow.record());
            let session = entry.session.borrow();
            let current = session.iter().filter(|it| world.is_at(it.checked_at.get()));
            current.for_each(|session| session.record(world));
        }
    }

    fn context_was_lent(&self, world: &IrWorld) {
        for entry in self.all.borrow().iter() {
            let session = entry.session.borrow();
            let current = session.iter().filter(|it| world.is_at(it.checked_at.get()));
            current.for_each(|session| entry.trust(world, session));
        }
    }

    fn before_local_edit(&self, world: &IrWorld, function: Func, edit: LocalEdit) {
        let Some(entry) = self.find(function) else { return };
        entry.flow.borrow().iter().for_each(|flow| flow.order.borrow_mut().follow(world, edit));
        let mut session = entry.session.borrow_mut();
        let Some(session) = session.as_mut().filter(|it| world.is_at(it.checked_at.get())) else {
            return;
        };
        let may_follow = entry.in_bulk_query.get().is_none();
        if may_follow && Rc::get_mut(session).is_some_and(|it| it.before_edit(edit)) {
            return self.put_off_recording(&entry);
        }
        // The next question then compares the function with its evidence.
        session.record(world);
        session.checked_at.set(None);
        if let LocalEdit::Insert(_) = edit {
            session.evidence.condemn();
        }
    }

    fn after_local_edit(&self, world: &IrWorld, function: Func, edit: LocalEdit) {
        if let Some(entry) = self.find(function)
            && let Some(session) = entry.session.borrow_mut().as_mut().and_then(Rc::get_mut)
            && world.is_at(session.checked_at.get())
        {
            session.after_edit(edit);
        }
    }
}

impl AsFunction for Entry {
    fn function_in(&self, _: &IrWorld) -> Result<Func> {
        match self.function.get().and_then(|function| function.as_func()) {
            Some(function) => Ok(function),
            None => bail!("{} was deleted, by an edit or a pass, and has no analyses", self.label),
        }
    }
}

impl Entry {
    /// The flow, if the function is known to have it still.
    pub fn known_flow(&self, world: &IrWorld) -> Option<Rc<Flow>> {
        self.flow.borrow().clone().filter(|flow| world.is_at(flow.checked_at.get()))
    }

    /// The flow of the function as it is now.
    pub fn flow(&self, world: &IrWorld) -> Result<Rc<Flow>> {
        if let Some(flow) = self.known_flow(world) {
            return Ok(flow);
        }
        let (function, entries) = (world.definition_of(self)?, world.part::<Entries>());
        let known = self.flow.borrow().clone();
        let edition = match known.map(|known| (known.change(entries.scratch(world)), known)) {
            None => 0,
            Some((Change::Nothing, known)) => {
                known.checked_at.set(world.revision());
                return Ok(known);
            }
            Some((Change::Growth, known)) if world.is_sequence(function) => known.edition,
            Some((_, known)) => known.edition + 1,
        };
        let flow = Rc::new(Flow::new(world, function, edition)?);
        match world.revision() {
            Some(_) => entries.put_off_recording(self),
            None => flow.record(),
        }
        self.flow.replace(Some(flow.clone()));
        Ok(flow)
    }

    /// Holds the function against a session's evidence. Only a proxy sequence can grow.
    pub fn compare(&self, world: &IrWorld, known: &Session) -> Result<Change> {
        let function = world.definition_of(self)?;
        let scratch = world.part::<Entries>().scratch(world);
        known.numbering.forget();
        let change = known.evidence.change(world, function, scratch);
        match change {
            Change::Nothing => check_no_stray_user(function, scratch)?,
            Change::Growth if world.is_sequence(function) => {}
            _ => return Ok(Change::Edit),
        }
        if self.flow(world)?.edition != known.flow.edition {
            return Ok(Change::Edit);
        }
        if change == Change::Nothing {
            self.trust(world, known);
        }
        Ok(change)
    }

    /// Notes that the session describes the function as it is now.
    pub fn trust(&self, world: &IrWorld, session: &Session) {
        session.checked_at.set(world.revision());
        if world.revision().is_some() && world.has_lent_context() {
            let entries = world.part::<Entries>();
            let (found_at, types) = &mut *entries.opaque_types.borrow_mut();
            if !world.is_at(*found_at) {
                (*found_at, *types) =
                    (world.revision(), world.ir().unsized_variable_types().into());
            }
            session.opaque_types.replace(types.clone());
        }
    }

    /// Has the session's evidence taken before the function can next change unseen.
    pub fn keep_evidence(&self, world: &IrWorld, session: &Session) {
        match world.revision() {
            Some(_) => world.part::<Entries>().put_off_recording(self),
            None => session.record(world),
        }
    }
}

pub(super) fn check_no_stray_user(function: Func, fingerprint: Fingerprint) -> Result {
    fingerprint.stray_user().map_or(Ok(()), |user| Err(stray_user(function, user)))
}
