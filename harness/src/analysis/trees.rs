use std::cell::OnceCell;

use crate::llvm::analysis::{DomTree, LoopForest, PostDomTree};
use crate::llvm::{Func, Owned};

/// LLVM's analyses of a function's control flow, each made when it is first needed.
pub(super) struct Trees {
    loops: OnceCell<Owned<LoopForest>>,
    dominators: OnceCell<Owned<DomTree>>,
    post_dominators: OnceCell<Owned<PostDomTree>>,
    pub function: Func,
}

impl Trees {
    pub fn new(function: Func) -> Trees {
        let (loops, dominators, post_dominators) = Default::default();
        Trees { loops, dominators, post_dominators, function }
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

    /// Takes in what was appended to a proxy sequence, and moves no tree or loop.
    pub fn follow_growth(&self) {
        self.dominators.get().inspect(|tree| tree.recalculate(self.function));
        self.post_dominators.get().inspect(|tree| tree.recalculate(self.function));
        self.loops.get().inspect(|known| add_new_loops(***known, *self.dominators().loops()));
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
