use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Deref;
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::analyses::Analyses;
use super::evidence::Evidence;
use super::names::Numbering;
use crate::llvm::Block;
use crate::llvm::analysis::Node;
use crate::world::Revision;

/// One state of a function that verifies: its analyses, and what was handed out about it.
pub(super) struct Session {
    pub analyses: Rc<Analyses>,
    block_positions: OnceCell<FxHashMap<Block, usize>>,
    instruction_count: usize,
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
    pub fn new(analyses: Rc<Analyses>, edition: u32, evidence: Evidence) -> Session {
        Session {
            block_positions: OnceCell::new(),
            instruction_count: analyses.function.instruction_count() as usize,
            analyses,
            edition,
            expressions: RefCell::new(Vec::new()),
            numbering: Numbering::default(),
            evidence,
            checked_at: Cell::new(None),
        }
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
}

impl Deref for Session {
    type Target = Analyses;

    fn deref(&self) -> &Analyses {
        &self.analyses
    }
}
