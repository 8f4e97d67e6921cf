//! Which of two instructions of a block comes first.
//!
//! LLVM numbers a whole block again after each insertion. These ranks leave gaps, and when one is
//! used up only its neighbours are spread out, as in Dietz and Sleator's order maintenance.

use rustc_hash::FxHashMap;

use crate::IrWorld;
use crate::llvm::Inst;
use crate::world::{LocalEdit, Revision};

const WIDEST_GAP: u64 = 1 << 32;

#[derive(Default)]
pub(super) struct Order {
    /// The revision in which an instruction was last moved or inserted.
    in_use_at: Option<Revision>,
    /// They rise along each block. An instruction has none until it is asked about.
    ranks: FxHashMap<Inst, u64>,
}

impl Order {
    pub fn follow(&mut self, world: &IrWorld, edit: LocalEdit) {
        if matches!(edit, LocalEdit::Move(_) | LocalEdit::Insert(_)) && !world.is_at(self.in_use_at)
        {
            *self = Order { in_use_at: world.revision(), ranks: FxHashMap::default() };
        }
        if let LocalEdit::Move(inst) | LocalEdit::Erase(inst) = edit {
            self.ranks.remove(&inst);
        }
    }

    pub fn is_earlier(&mut self, world: &IrWorld, first: Inst, second: Inst) -> bool {
        if !world.is_at(self.in_use_at) {
            return first.is_earlier_than(second);
        }
        self.give_rank(first);
        self.give_rank(second);
        self.ranks[&first] < self.ranks[&second]
    }

    fn give_rank(&mut self, inst: Inst) {
        if self.ranks.contains_key(&inst) {
            return;
        }
        let mut first = inst;
        while let Some(earlier) = first.previous().filter(|it| !self.ranks.contains_key(it)) {
            first = earlier;
        }
        let low = first.previous().map_or(0, |earlier| self.ranks[&earlier]);
        let mut run = vec![first];
        let gap = loop {
            let Some(next) = run[run.len() - 1].next() else { break WIDEST_GAP };
            let gaps = run.len() as u64 + 1;
            match self.ranks.get(&next).map(|high| (high - low) / gaps) {
                Some(gap) if gap > gaps => break gap,
                _ => run.push(next),
            }
        };
        self.ranks.extend(run.into_iter().zip(1..).map(|(inst, place)| (inst, low + place * gap)));
    }
}
