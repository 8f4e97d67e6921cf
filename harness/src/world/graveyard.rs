//! Where erased blocks go.
//!
//! A phi's blocks are not uses, so only a search of the whole function finds a phi that lists a
//! block after the edge is gone. One search serves many erased blocks. Each stays allocated, and
//! empty, for as long as the world, so no phi ever points to freed memory.

use std::cell::{OnceCell, RefCell};

use rustc_hash::FxHashMap;

use super::IrWorld;
use crate::llvm::eh::PhiNode;
use crate::llvm::{Block, Func, Mod, Owned, Watch};

/// A function with no more blocks than this is searched after each erasure.
const MAX_BLOCKS_SEARCHED_AT_ONCE: usize = 64;

#[derive(Default)]
pub(super) struct Graveyard {
    /// The functions whose phis may still list an erased block.
    unsearched: RefCell<FxHashMap<Func, Owned<Watch>>>,
    /// The function that holds the erased blocks, in a module of its own.
    holder: OnceCell<(Func, Owned<Mod>)>,
}

impl IrWorld {
    /// Erases a block that has no uses.
    pub(super) fn bury(&self, block: Block) {
        let Graveyard { unsearched, holder } = &self.state().graveyard;
        let (holder, _) = holder.get_or_init(|| {
            let module = self.ctx().new_module("");
            (module.add_function("", self.ctx().void_type().returned_by(&[], false)), module)
        });
        for phi in block.successors().flat_map(Block::phi_nodes) {
            phi.remove_first_edge_from(block);
        }
        let functions =
            block.parent().map_or_else(|| self.ir().functions().collect(), |own| vec![own]);
        block.empty_into(*holder);
        for function in functions {
            if function.blocks().nth(MAX_BLOCKS_SEARCHED_AT_ONCE).is_none() {
                self.forget_erased_blocks_in(function);
            } else {
                unsearched.borrow_mut().insert(function, function.watch());
            }
        }
    }

    /// Comes before whole functions are read.
    pub(super) fn forget_erased_blocks(&self) {
        let unsearched = &self.state().graveyard.unsearched;
        if !unsearched.borrow().is_empty() {
            let functions = unsearched.take().into_values().filter_map(|it| it.get()?.as_func());
            functions.for_each(|function| self.forget_erased_blocks_in(function));
        }
    }

    /// Comes before one phi is read.
    pub(super) fn forget_erased_sources(&self, phi: PhiNode) {
        if let Some((holder, _)) = self.state().graveyard.holder.get() {
            phi.remove_edges_from(*holder);
        }
    }

    fn forget_erased_blocks_in(&self, function: Func) {
        function.blocks().flat_map(Block::phi_nodes).for_each(|it| self.forget_erased_sources(it));
    }
}
