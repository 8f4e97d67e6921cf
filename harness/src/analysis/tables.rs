//! Notices an edit of what is inside a constant table, such as the strings that it points to.
//!
//! That check takes time in the size of the table, and many functions may share one. So a session
//! makes it only once an answer can depend on it: after LLVM may have folded a load from the table.

use std::cell::{Cell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::evidence::Record;
use super::query::Query;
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

impl Query<'_, '_> {
    /// Comes before a question that makes LLVM fold loads, or that lends the analyses out.
    pub fn watch_tables(&self) {
        self.watch_tables_if(|| true);
    }

    /// Unasked, ScalarEvolution folds loads only to run a loop, or to find its bound.
    pub fn watch_tables_of_loops(&self) {
        if !self.session.evidence.knows_loops.replace(true)
            && !self.session.loops().outermost().is_empty()
        {
            self.watch_tables_if(|| examines_a_loaded_address(self.session.function));
        }
    }

    fn watch_tables_if(&self, is_needed: impl FnOnce() -> bool) {
        let watched = &self.session.evidence.tables;
        if watched.get().is_none() {
            let scratch = self.world.ctx().new_fingerprint();
            scratch.take_function(self.session.function);
            let initializers = scratch.tables();
            if initializers.is_empty() || is_needed() {
                let table = |initializer| Table::of(initializer, self.world, *scratch);
                watched.get_or_init(|| initializers.into_iter().map(table).collect());
            }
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
