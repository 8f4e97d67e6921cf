use std::any::Any;
use std::cell::{OnceCell, RefCell};

use crate::llvm::analysis::{DomTree, Evolution, Library, LoopForest, PostDomTree};
use crate::llvm::pass::{AliasStack, Aliasing, CostModel, Costs};
use crate::llvm::{Func, Owned};

/// LLVM's analyses of a function, each made when it is first needed.
///
/// An analysis is declared before those that it borrows, so it is freed first.
pub(super) struct Analyses {
    /// The user's C++ objects, oldest first. Each may hold any analysis, and any older object.
    pub objects: RefCell<Vec<Box<dyn Any>>>,
    evolution: OnceCell<Owned<Evolution>>,
    aliases: OnceCell<Aliasing>,
    loops: OnceCell<Owned<LoopForest>>,
    dominators: OnceCell<Owned<DomTree>>,
    post_dominators: OnceCell<Owned<PostDomTree>>,
    costs: OnceCell<Costs>,
    library: OnceCell<Library>,
    pub function: Func,
}

impl Analyses {
    pub fn new(function: Func) -> Analyses {
        Analyses {
            objects: RefCell::default(),
            evolution: OnceCell::new(),
            aliases: OnceCell::new(),
            loops: OnceCell::new(),
            dominators: OnceCell::new(),
            post_dominators: OnceCell::new(),
            costs: OnceCell::new(),
            library: OnceCell::new(),
            function,
        }
    }

    pub fn evolution(&self) -> Evolution {
        **self.evolution.get_or_init(|| self.fresh_evolution())
    }

    /// One that no earlier question has taught anything. It must not outlive the session.
    pub fn fresh_evolution(&self) -> Owned<Evolution> {
        self.library().evolution(self.function, self.dominators(), self.loops())
    }

    pub fn aliases(&self) -> AliasStack {
        *self.aliases.get_or_init(|| Aliasing::of(self.function)).stack
    }

    pub fn loops(&self) -> LoopForest {
        **self.loops.get_or_init(|| self.dominators().loops())
    }

    pub fn dominators(&self) -> DomTree {
        **self.dominators.get_or_init(|| self.function.dom_tree())
    }

    pub fn post_dominators(&self) -> PostDomTree {
        **self.post_dominators.get_or_init(|| self.function.post_dom_tree())
    }

    pub fn cost_model(&self) -> CostModel {
        *self.costs.get_or_init(|| Costs::of(self.function)).model
    }

    pub fn library(&self) -> &Library {
        self.library.get_or_init(|| Library::of(self.function))
    }

    /// Takes in what was appended to a proxy sequence, and moves no analysis, loop or expression.
    pub fn follow_growth(&self) {
        self.dominators.get().inspect(|tree| tree.recalculate(self.function));
        self.post_dominators.get().inspect(|tree| tree.recalculate(self.function));
        self.loops.get().inspect(|known| add_new_loops(***known, *self.dominators().loops()));
        self.library.get().inspect(|library| library.facts.forget_assumptions());
        self.aliases.get().inspect(|aliases| aliases.stack.follow_growth(self.function));
        self.evolution.get().inspect(|evolution| evolution.forget_answers());
    }
}

impl Drop for Analyses {
    fn drop(&mut self) {
        self.objects.take().into_iter().rev().for_each(drop);
    }
}

/// Appended code branches to no earlier block, so each of its loops is new as a whole.
fn add_new_loops(known: LoopForest, fresh: LoopForest) {
    let outermost = fresh.outermost();
    let new_nests = outermost.iter().filter(|nest| known.innermost(nest.header()).is_none());
    let mut pending: Vec<_> = new_nests.map(|nest| (None, *nest)).collect();
    while let Some((parent, original)) = pending.pop() {
        let copy = known.add_loop(parent, &original.blocks());
        pending.extend(original.children().into_iter().rev().map(|child| (Some(copy), child)));
    }
    let order = outermost.iter().filter_map(|nest| known.innermost(nest.header()));
    known.order_outermost(&order.collect::<Vec<_>>());
}
