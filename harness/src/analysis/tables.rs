//! Notices an edit of what is inside a constant table, such as the strings that it points to.
//!
//! That check takes time in the size of the table, and many functions may share one. So a session
//! makes it only once an answer can depend on it: after LLVM may have folded a load from the table.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::evidence::{Evidence, Record};
use super::query::Query;
use super::session::Session;
use crate::IrWorld;
use crate::llvm::analysis::Fingerprint;
use crate::llvm::{Func, Inst, Opcode, Val};
use crate::world::{Part, Revision};

/// The initialiser of a constant global, and all that it leads to.
pub(super) struct Table {
    initializer: Val,
    record: Record,
    checked_at: Cell<Option<Revision>>,
}

/// The newest record of each initialiser, which sessions share.
#[derive(Default)]
struct Tables(RefCell<FxHashMap<Val, Rc<Table>>>);

impl Part for Tables {}

impl Table {
    fn of(initializer: Val, world: &IrWorld, scratch: Fingerprint) -> Rc<Table> {
        let tables = world.part::<Tables>();
        let mut tables = tables.0.borrow_mut();
        if let Some(known) = tables.get(&initializer).filter(|it| it.holds(world, scratch)) {
            return known.clone();
        }
        let fingerprint = world.ctx().new_fingerprint();
        fingerprint.take_table(initializer);
        let (record, checked_at) = (Record::new(fingerprint), Cell::new(world.revision()));
        let table = Rc::new(Table { initializer, record, checked_at });
        tables.insert(initializer, table.clone());
        table
    }

    pub fn holds(&self, world: &IrWorld, scratch: Fingerprint) -> bool {
        let holds = world.is_at(self.checked_at.get())
            || self.record.holds(scratch, || scratch.take_table(self.initializer));
        self.checked_at.set(world.revision().filter(|_| holds));
        holds
    }
}

/// How far a session's questions may have led LLVM into its tables.
#[derive(Clone, Copy, Default, PartialEq, PartialOrd)]
pub(super) enum TableUse {
    #[default]
    None,
    /// Unasked, ScalarEvolution folds loads only to run a loop, or to find its bound.
    ForLoops,
    Any,
}

impl Query<'_, '_> {
    /// Comes before a question that makes LLVM fold loads, or that lends the analyses out.
    pub fn watch_tables(&self) {
        self.use_tables(TableUse::Any);
    }

    pub fn use_tables(&self, extent: TableUse) {
        if extent > self.session.evidence.table_use.get() {
            self.session.evidence.table_use.set(extent);
            self.subject.entry().keep_evidence(self.world, self.session);
        }
    }
}

impl Session {
    /// `function` is the fingerprint of the function as it is now.
    pub fn record_tables(&self, world: &IrWorld, function: Fingerprint) {
        let Evidence { tables, table_use, .. } = &self.evidence;
        if tables.get().is_some() || table_use.get() == TableUse::None {
            return;
        }
        let initializers = function.tables();
        let are_read = || {
            table_use.get() == TableUse::Any
                || !self.loops().outermost().is_empty() && examines_a_loaded_address(self.function)
        };
        if !initializers.is_empty() && are_read() {
            let scratch = world.ctx().new_fingerprint();
            let table = |initializer| Table::of(initializer, world, *scratch);
            tables.get_or_init(|| initializers.into_iter().map(table).collect());
        }
    }
}

/// The numbers in a table never change. Only an address leads to something that can.
fn examines_a_loaded_address(function: Func) -> bool {
    let module = function.module().expect("the function is in a module");
    let pointer_size = module.size_of(function.context().ptr_type(0));
    let may_be_address = |inst: &Inst| {
        inst.opcode() == Opcode::LLVMLoad
            && !inst.ty().is_float()
            && !(inst.ty().is_int() && module.size_of(inst.ty()) < pointer_size)
    };
    let only_passes_on = |user: Inst, load: Inst| {
        matches!(user.opcode(), Opcode::LLVMRet | Opcode::LLVMStore)
            || user.is_call_site() && (user.ty().is_void() || user.callee() == Some(*load))
    };
    let is_examined =
        |load: Inst| load.users().filter_map(Val::as_inst).any(|user| !only_passes_on(user, load));
    function.instructions().filter(may_be_address).any(is_examined)
}
