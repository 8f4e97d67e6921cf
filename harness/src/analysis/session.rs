use std::cell::{Cell, OnceCell, RefCell};

use rustc_hash::FxHashMap;

use super::evidence::Evidence;
use super::names::Numbering;
use crate::llvm::analysis::{
    AliasStack, DomTree, Evolution, Library, LoopForest, Node, PostDomTree,
};
use crate::llvm::{Block, Func, Owned};
use crate::world::Revision;

/// The analyses of one state of a function that verifies, each made when it is first needed.
///
/// An analysis is declared before those that it borrows, so it is freed first.
pub(super) struct Session {
    evolution: OnceCell<Owned<Evolution>>,
    aliases: OnceCell<Owned<AliasStack>>,
    loops: OnceCell<Owned<LoopForest>>,
    dominators: OnceCell<Owned<DomTree>>,
    post_dominators: OnceCell<Owned<PostDomTree>>,
    library: OnceCell<Library>,
    block_positions: OnceCell<FxHashMap<Block, usize>>,
    instruction_count: usize,
    pub function: Func,
    /// How many edits came before. A proxy sequence that only grows keeps its number.
    pub edition: u32,
    /// The node of each `Expr` that was handed out.
    pub expressions: RefCell<Vec<Node>>,
    pub numbering: Numbering,
    pub evidence: Evidence,
    /// When the evidence last held.
    pub checked_at: Cell<Option<Revision>>,
}

impl Session {
    pub fn new(function: Func, edition: u32, evidence: Evidence) -> Session {
        Session {
            evolution: OnceCell::new(),
            aliases: OnceCell::new(),
            loops: OnceCell::new(),
            dominators: OnceCell::new(),
            post_dominators: OnceCell::new(),
            library: OnceCell::new(),
            block_positions: OnceCell::new(),
            instruction_count: function.instruction_count() as usize,
            function,
            edition,
            expressions: RefCell::new(Vec::new()),
            numbering: Numbering::default(),
            evidence,
            checked_at: Cell::new(None),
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
        **self.aliases.get_or_init(|| self.library().alias_stack(self.function, self.dominators()))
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

    /// Sorts by the place of a block in the function, which unlike LLVM's orders can be foreseen.
    pub fn in_layout_order<T>(&self, mut items: Vec<T>, block: impl Fn(&T) -> Block) -> Vec<T> {
        if items.len() > 1 {
            let positions =
                self.block_positions.get_or_init(|| self.function.blocks().zip(0..).collect());
            items.sort_by_cached_key(|item| positions[&block(item)]);
        }
        items
    }

    /// A bound on how deep an expression of this session can be.
    pub fn weight(&self) -> usize {
        self.instruction_count + self.expressions.borrow().len()
    }

    fn library(&self) -> &Library {
        self.library.get_or_init(|| Library::of(self.function))
    }
}
