use rustc_hash::FxHashMap;

use super::selector::{Selector, Thrown};
use crate::llvm::Block;
use crate::llvm::eh::ScopePad;

/// With how many different counts of open entries a block is read.
const MOST_COUNTS: usize = 4;
/// For how many different selectors a block is read, before it is read for an unknown one.
pub const MOST_SELECTORS: usize = 16;

/// Where a path stands.
#[derive(Clone)]
pub struct State {
    pub block: Block,
    pub open_entries: usize,
    /// Whether the exit hook has been called, if that may happen only once.
    pub has_exited: bool,
    pub funclet: Option<ScopePad>,
    pub thrown: Option<Thrown>,
    /// The index of the state from which the path came.
    pub previous: Option<usize>,
}

/// The states in which blocks have been entered, in the order in which they were found.
#[derive(Default)]
pub struct Visited {
    pub states: Vec<State>,
    /// For each count, the state that knows the least.
    groups: FxHashMap<Key, [Option<usize>; MOST_COUNTS]>,
    selectors_at: FxHashMap<Block, usize>,
}

type Key = (Block, Option<ScopePad>, Option<Selector>);

fn key(state: &State) -> Key {
    (state.block, state.funclet, state.thrown.as_ref().map(|thrown| thrown.selector))
}

impl Visited {
    /// Adds a state, unless it could show nothing that the known ones do not.
    pub fn add(&mut self, mut state: State) {
        if state.thrown.is_some() && !self.groups.contains_key(&key(&state)) {
            let count = self.selectors_at.entry(state.block).or_default();
            *count += 1;
            state.thrown.take_if(|_| *count > MOST_SELECTORS);
        }
        for slot in self.groups.entry(key(&state)).or_default() {
            if let Some(index) = *slot {
                let known = &self.states[index];
                if (known.open_entries, known.has_exited) != (state.open_entries, state.has_exited)
                {
                    continue;
                }
                let thrown = state.thrown.as_mut().zip(known.thrown.as_ref());
                if !thrown.is_some_and(|(new, known)| new.meet(known)) {
                    return;
                }
            }
            *slot = Some(self.states.len());
            return self.states.push(state);
        }
    }

    /// Whether the block of a state may also be entered with counts for which it was not read.
    pub fn is_saturated(&self, state: &State) -> bool {
        self.groups[&key(state)][MOST_COUNTS - 1].is_some()
    }

    /// The blocks from the function's entry to a state.
    pub fn path_to(&self, index: usize) -> Vec<Block> {
        let indices = std::iter::successors(Some(index), |&index| self.states[index].previous);
        let mut path: Vec<Block> = indices.map(|index| self.states[index].block).collect();
        path.reverse();
        path
    }
}
