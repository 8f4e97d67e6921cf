use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Deref;
use std::rc::Rc;

use super::trees::Trees;
use crate::llvm::Owned;
use crate::llvm::analysis::{Evolution, Library};
use crate::llvm::pass::{AliasStack, Aliasing, CostModel, Costs};

/// LLVM's analyses of a function, each made when it is first needed.
///
/// An analysis is declared before those that it borrows, so it is freed first.
pub(super) struct Analyses {
    /// The user's C++ objects, oldest first. Each may hold any analysis, and any older object.
    pub objects: RefCell<Vec<Box<dyn Any>>>,
    evolution: OnceCell<Owned<Evolution>>,
    aliases: OnceCell<Aliasing>,
    costs: OnceCell<Costs>,
    library: OnceCell<Library>,
    pub trees: Rc<Trees>,
    /// Whether a user's C++ has had them, and so may have asked or kept anything.
    pub was_lent: Cell<bool>,
}

impl Analyses {
    pub fn new(trees: Rc<Trees>) -> Analyses {
        Analyses {
            objects: RefCell::default(),
            evolution: OnceCell::new(),
            aliases: OnceCell::new(),
            costs: OnceCell::new(),
            library: OnceCell::new(),
            trees,
            was_lent: Cell::new(false),
        }
    }

    pub fn evolution(&self) -> Evolution {
        **self.evolution.get_or_init(|| self.fresh_evolution())
    }

    pub fn known_evolution(&self) -> Option<Evolution> {
        self.evolution.get().map(|evolution| **evolution)
    }

    pub fn drop_evolution(&mut self) {
        self.evolution.take();
    }

    /// One that no earlier question has taught anything. It must not outlive the session.
    pub fn fresh_evolution(&self) -> Owned<Evolution> {
        self.library().evolution(self.function, self.dominators(), self.loops())
    }

    pub fn aliases(&self) -> AliasStack {
        *self.aliases.get_or_init(|| Aliasing::of(self.function)).stack
    }

    pub fn cost_model(&self) -> CostModel {
        *self.costs.get_or_init(|| Costs::of(self.function)).model
    }

    pub fn library(&self) -> &Library {
        self.library.get_or_init(|| Library::of(self.function))
    }

    /// The next question looks for calls of `llvm.assume` again.
    pub fn forget_assumptions(&self) {
        self.library.get().inspect(|library| library.facts.forget_assumptions());
        self.aliases.get().inspect(|aliases| aliases.stack.follow_growth(self.function));
    }

    /// Takes in what was appended to a proxy sequence, and moves no analysis, loop or expression.
    pub fn follow_growth(&self) {
        self.trees.follow_growth();
        self.forget_assumptions();
        self.evolution.get().inspect(|evolution| evolution.forget_answers());
    }
}

impl Drop for Analyses {
    fn drop(&mut self) {
        self.objects.take().into_iter().rev().for_each(drop);
    }
}

impl Deref for Analyses {
    type Target = Trees;

    fn deref(&self) -> &Trees {
        &self.trees
    }
}
