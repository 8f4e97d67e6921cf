use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::label;
use crate::llvm::{Owned, Val, Watch};

/// The values that have handles.
#[derive(Default)]
pub(super) struct Slots(RefCell<SlotTable>);

#[derive(Default)]
struct SlotTable {
    values: Vec<Val>,
    /// One for each value, except those that were added since the IR could last change.
    watches: Vec<Watched>,
    /// The newest slot of each address. A deleted value's address may have been used again.
    by_address: FxHashMap<Val, usize>,
}

struct Watched {
    watch: Owned<Watch>,
    /// Taken early: a pass often takes a value's name before it deletes it.
    label: String,
}

impl SlotTable {
    fn get(&self, slot: usize) -> Option<Val> {
        match self.watches.get(slot) {
            Some(watched) => watched.watch.get(),
            None => Some(self.values[slot]),
        }
    }
}

impl Slots {
    pub fn find_or_add(&self, value: Val) -> usize {
        let table = &mut *self.0.borrow_mut();
        match table.by_address.get(&value) {
            Some(&slot) if table.get(slot).is_some() => slot,
            _ => {
                table.by_address.insert(value, table.values.len());
                table.values.push(value);
                table.values.len() - 1
            }
        }
    }

    /// Whether a handle shows that there is a value at this address. Reads nothing of it.
    pub fn vouches_for(&self, value: Val) -> bool {
        let table = self.0.borrow();
        table.by_address.get(&value).is_some_and(|slot| table.get(*slot).is_some())
    }

    /// Comes before anything that can delete a value.
    pub fn watch_all(&self) {
        let SlotTable { values, watches, .. } = &mut *self.0.borrow_mut();
        while let Some(&value) = values.get(watches.len()) {
            watches.push(Watched { watch: value.watch(), label: label(value) });
        }
    }

    /// Absent if the value was deleted.
    pub fn get(&self, slot: usize) -> Option<Val> {
        self.0.borrow().get(slot)
    }

    /// Of a value that was deleted.
    pub fn label(&self, slot: usize) -> String {
        self.0.borrow().watches[slot].label.clone()
    }

    pub fn live_values(&self) -> Vec<Val> {
        let table = self.0.borrow();
        (0..table.values.len()).filter_map(|slot| table.get(slot)).collect()
    }
}
