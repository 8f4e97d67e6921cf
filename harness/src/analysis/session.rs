use std::cell::{Cell, RefCell};
use std::ops::Deref;
use std::rc::Rc;

use super::analyses::Analyses;
use super::dependence::{Dependence, reaches_an_assumption};
use super::evidence::Evidence;
use super::flow::Flow;
use super::names::Numbering;
use super::unverified::Unverified;
use crate::llvm::Ty;
use crate::llvm::analysis::Node;
use crate::world::{LocalEdit, Revision};
use crate::{IrWorld, Result};

/// The analyses of the values of a function that verifies, and what was handed out about them. It
/// follows local edits, and gives way to another after any other change.
pub(super) struct Session {
    pub analyses: Rc<Analyses>,
    pub flow: Rc<Flow>,
    instruction_count: usize,
    /// How many edits came before. A proxy sequence that only grows keeps its number.
    pub edition: u32,
    /// The node of each `Expr` that was handed out.
    pub expressions: RefCell<Vec<Node>>,
    pub numbering: Numbering,
    pub evidence: Evidence,
    /// When the evidence last held.
    pub checked_at: Cell<Option<Revision>>,
    /// The types of variables that had no size then.
    pub opaque_types: RefCell<Rc<[Ty]>>,
    pub dependence: RefCell<Dependence>,
    unverified: RefCell<Unverified>,
}

impl Session {
    pub fn new(
        analyses: Rc<Analyses>,
        flow: Rc<Flow>,
        edition: u32,
        evidence: Evidence,
    ) -> Session {
        Session {
            instruction_count: analyses.function.instruction_count() as usize,
            analyses,
            flow,
            edition,
            expressions: RefCell::default(),
            numbering: Numbering::default(),
            evidence,
            checked_at: Cell::new(None),
            opaque_types: RefCell::default(),
            dependence: RefCell::default(),
            unverified: RefCell::default(),
        }
    }

    /// A bound on how deep an expression of this session can be.
    pub fn weight(&self) -> usize {
        self.instruction_count + self.expressions.borrow().len()
    }

    /// Comes before the function can change unseen.
    pub fn record(&self, world: &IrWorld) {
        self.record_tables(world, self.evidence.record(self.function));
    }

    /// False if the session cannot follow edits, because a user's C++ has or had a hold of it.
    pub fn before_edit(&mut self, edit: LocalEdit) -> bool {
        let Some(analyses) = Rc::get_mut(&mut self.analyses).filter(|it| !it.was_lent.get()) else {
            return false;
        };
        self.edition += 1;
        self.expressions.get_mut().clear();
        self.numbering.forget();
        self.evidence.forget_function();
        self.unverified.get_mut().note(edit);
        if let LocalEdit::Insert(new) = edit {
            self.instruction_count += new.len();
        }
        let (dependence, evolution) = (self.dependence.get_mut(), analyses.known_evolution());
        if (evolution.is_some() || !dependence.is_idle())
            && !dependence.prepare(edit, evolution, analyses.loops())
        {
            analyses.drop_evolution();
        }
        let assume = analyses.function.module().and_then(|module| module.global("llvm.assume"));
        if assume.is_some_and(|assume| reaches_an_assumption(edit, assume)) {
            analyses.forget_assumptions();
        }
        true
    }

    pub fn after_edit(&mut self, edit: LocalEdit) {
        if self.known_evolution().is_some() && !self.dependence.get_mut().confirm(edit) {
            Rc::get_mut(&mut self.analyses).expect("nothing ran since the check").drop_evolution();
        }
    }

    /// Refuses a function that local edits have broken.
    pub fn verify_edits(&self, world: &IrWorld) -> Result {
        if !self.unverified.borrow().is_empty() {
            if !self.unverified.borrow().is_plainly_valid(world, &self.flow) {
                world.verify_function(self.function)?;
            }
            self.unverified.take();
        }
        Ok(())
    }
}

impl Deref for Session {
    type Target = Analyses;

    fn deref(&self) -> &Analyses {
        &self.analyses
    }
}
