use std::cell::{Cell, OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::evidence::Change;
use super::order::Order;
use super::trees::Trees;
use crate::llvm::analysis::{Fingerprint, Tripwire};
use crate::llvm::{Block, Func, Owned};
use crate::world::{Revision, label, stray_user};
use crate::{IrWorld, Result};

/// One state of a function's blocks and edges. What is inside the blocks may change, and need not
/// verify.
pub(super) struct Flow {
    pub trees: Rc<Trees>,
    /// How many other states came before. A proxy sequence that only grows keeps its number.
    pub edition: u32,
    pub order: RefCell<Order>,
    /// When the graph was last seen to be unchanged.
    pub checked_at: Cell<Option<Revision>>,
    block_positions: OnceCell<FxHashMap<Block, usize>>,
    graph: Owned<Fingerprint>,
    tripwire: OnceCell<Owned<Tripwire>>,
}

impl Flow {
    pub fn new(world: &IrWorld, function: Func, edition: u32) -> Result<Flow> {
        let graph = function.context().new_fingerprint();
        graph.take_graph(function);
        if let Some(user) = graph.stray_user() {
            return Err(stray_user(function, user));
        }
        if graph.has_a_broken_block() {
            world.verify_function(function)?;
            bail!("{} has a block that does not end in its one terminator", label(*function));
        }
        Ok(Flow {
            trees: Rc::new(Trees::new(function)),
            edition,
            order: RefCell::default(),
            checked_at: Cell::new(world.revision()),
            block_positions: OnceCell::new(),
            graph,
            tripwire: OnceCell::new(),
        })
    }

    /// Comes before a block can be deleted.
    pub fn record(&self) {
        self.tripwire.get_or_init(|| self.graph.tripwire());
    }

    pub fn change(&self, scratch: Fingerprint) -> Change {
        if self.tripwire.get().is_some_and(|tripwire| tripwire.is_tripped()) {
            return Change::Edit;
        }
        scratch.take_graph(self.trees.function);
        if scratch.has_a_broken_block() || scratch.stray_user().is_some() {
            return Change::Edit;
        }
        Change::between(*self.graph, scratch)
    }

    /// Sorts by the place of a block in the function, which unlike LLVM's orders can be foreseen.
    pub fn in_layout_order<T>(&self, mut items: Vec<T>, block: impl Fn(&T) -> Block) -> Vec<T> {
        if items.len() > 1 {
            let positions = || self.trees.function.blocks().zip(0..).collect();
            let positions = self.block_positions.get_or_init(positions);
            items.sort_by_cached_key(|item| positions[&block(item)]);
        }
        items
    }
}
