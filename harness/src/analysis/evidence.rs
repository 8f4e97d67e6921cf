use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::tables::{Table, TableUse};
use crate::IrWorld;
use crate::llvm::analysis::{Fingerprint, Tripwire};
use crate::llvm::{Func, Owned, Val};

/// The IR that a session's answers rest on, as it was when they were given.
#[derive(Default)]
pub(super) struct Evidence {
    function: OnceCell<Record>,
    /// Globals and constant expressions that were asked about, which the function may not mention.
    constants: RefCell<FxHashMap<Val, Record>>,
    /// Present once an answer can depend on what is inside the function's constant tables.
    pub tables: OnceCell<Vec<Rc<Table>>>,
    pub table_use: Cell<TableUse>,
    /// The function was recorded too late, when it had changed already.
    is_condemned: Cell<bool>,
}

pub(super) struct Record {
    fingerprint: Owned<Fingerprint>,
    tripwire: Owned<Tripwire>,
}

/// How a function differs from its [`Evidence`].
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    Nothing,
    /// Only the `ret` at its end gave way to more.
    Growth,
    Edit,
}

impl Change {
    pub fn between(before: Fingerprint, now: Fingerprint) -> Change {
        if now.matches(before) {
            Change::Nothing
        } else if now.continues(before) {
            Change::Growth
        } else {
            Change::Edit
        }
    }
}

impl Record {
    pub fn new(fingerprint: Owned<Fingerprint>) -> Record {
        Record { tripwire: fingerprint.tripwire(), fingerprint }
    }

    /// Of a constant. `take` takes its fingerprint again, in `scratch`.
    pub fn holds(&self, scratch: Fingerprint, take: impl FnOnce()) -> bool {
        if self.tripwire.is_tripped() {
            return false;
        }
        if !self.fingerprint.has_a_global() {
            return true;
        }
        take();
        scratch.matches(*self.fingerprint)
    }
}

impl Evidence {
    /// Comes before the function can change.
    pub fn record(&self, function: Func) -> Fingerprint {
        let record = self.function.get_or_init(|| {
            let fingerprint = function.context().new_fingerprint();
            fingerprint.take_function(function);
            Record::new(fingerprint)
        });
        *record.fingerprint
    }

    /// The function is about to change in a way that the session follows.
    pub fn forget_function(&mut self) {
        self.function.take();
        self.tables.take();
    }

    pub fn condemn(&self) {
        self.is_condemned.set(true);
    }

    pub fn add_constant(&self, constant: Val) {
        self.constants.borrow_mut().entry(constant).or_insert_with(|| {
            let fingerprint = constant.context().new_fingerprint();
            fingerprint.take_constant(constant);
            Record::new(fingerprint)
        });
    }

    /// Whether a value of the function was deleted or replaced. Takes constant time.
    pub fn lost_a_value(&self) -> bool {
        self.is_condemned.get()
            || self.function.get().is_some_and(|record| record.tripwire.is_tripped())
    }

    pub fn change(&self, world: &IrWorld, function: Func, scratch: Fingerprint) -> Change {
        if self.lost_a_value() {
            return Change::Edit;
        }
        let constants = self.constants.borrow();
        if !constants.is_empty()
            && !constants.iter().all(|(constant, record)| {
                record.holds(scratch, || scratch.take_constant(*constant))
            })
        {
            return Change::Edit;
        }
        if self.tables.get().is_some_and(|all| !all.iter().all(|it| it.holds(world, scratch))) {
            return Change::Edit;
        }
        scratch.take_function(function);
        let before = *self.function.get().expect("it was recorded before any change").fingerprint;
        Change::between(before, scratch)
    }
}
