use rustc_hash::{FxHashMap, FxHashSet};

use crate::llvm::{Block, Inst, Opcode};

/// Cuts blocks in two, and mends the phis of their successors in one pass at the end.
///
/// LLVM's own way reads a successor's phis at each cut, which is quadratic where many blocks meet.
#[derive(Default)]
pub struct Splitter {
    /// From a block to the one that now holds its terminator.
    tails: FxHashMap<Block, Block>,
    to_mend: FxHashSet<Block>,
    last_cut: Option<Block>,
}

impl Splitter {
    /// Moves what follows `inst` to a new block, and leaves its own block to be finished.
    ///
    /// Cuts of one block go from its end to its start, so that no instruction moves twice. What
    /// finishes a block must not be known to any phi until the last cut is made.
    #[inline]
    pub fn cut_after(&mut self, inst: Inst) -> Block {
        let head = inst.block().expect("the instruction is in a block");
        let tail = inst.cut_block_after();
        if self.last_cut.replace(head) != Some(head) {
            self.note_move(head, tail);
        }
        tail
    }

    fn note_move(&mut self, head: Block, tail: Block) {
        let end = tail.terminator().expect("the block was finished");
        for index in 0..end.successor_count() {
            let successor = end.successor(index);
            if successor.first().is_some_and(|first| matches!(first.opcode(), Opcode::LLVMPHI)) {
                self.tails.entry(head).or_insert(tail);
                self.to_mend.insert(successor);
            }
        }
    }

    pub fn mend_phis(self) {
        for phi in self.to_mend.into_iter().flat_map(Block::phi_nodes) {
            for edge in 0..phi.edge_count() {
                if let Some(tail) = self.tails.get(&phi.source(edge)) {
                    phi.set_source(edge, *tail);
                }
            }
        }
    }
}
