use std::cell::RefCell;

use rustc_hash::FxHashMap;

use super::label;
use crate::llvm::{Owned, Val, Watch};

/// The values that have handles.
#[derive(Default)]
pub(super) struct Slots(RefCell<SlotTable>);

#[derive(Default)]
struct SlotTable {
    slots: Vec<Slot>,
    /// Those from here on were added since a value could last be deleted unseen.
    first_unwatched: usize,
    /// The newest slot of each address. A deleted value's address may have been used again.
    by_address: FxHashMap<Val, usize>,
}

/// Its label is taken early: a pass often takes a value's name before it deletes it.
enum Slot {
    Unwatched(Val),
    Watched { watch: Owned<Watch>, label: Box<str> },
    Deleted { label: Box<str> },
}

impl Slot {
    fn get(&self) -> Option<Val> {
        match self {
            Slot::Unwatched(value) => Some(*value),
            Slot::Watched { watch, .. } => watch.get(),
            Slot::Deleted { .. } => None,
        }
    }
}

impl Slots {
    pub fn find_or_add(&self, value: Val) -> usize {
        let SlotTable { slots, by_address, .. } = &mut *self.0.borrow_mut();
        let index = by_address.entry(value).or_insert(slots.len());
        if slots.get(*index).is_none_or(|slot| slot.get().is_none()) {
            *index = slots.len();
            slots.push(Slot::Unwatched(value));
        }
        *index
    }

    /// Whether a handle shows that there is a value at this address. Reads nothing of it.
    pub fn vouches_for(&self, value: Val) -> bool {
        let table = self.0.borrow();
        table.by_address.get(&value).is_some_and(|index| table.slots[*index].get().is_some())
    }

    /// Comes before anything that can delete a value without saying which.
    pub fn watch_all(&self) {
        let SlotTable { slots, first_unwatched, .. } = &mut *self.0.borrow_mut();
        for slot in &mut slots[*first_unwatched..] {
            if let Slot::Unwatched(value) = *slot {
                *slot = Slot::Watched { watch: value.watch(), label: label(value).into() };
            }
        }
        *first_unwatched = slots.len();
    }

    pub fn before_deleting(&self, value: Val) {
        let SlotTable { slots, by_address, .. } = &mut *self.0.borrow_mut();
        if let Some(slot @ Slot::Unwatched(_)) = by_address.get(&value).map(|it| &mut slots[*it]) {
            *slot = Slot::Deleted { label: label(value).into() };
        }
    }

    /// Absent if the value was deleted.
    pub fn get(&self, slot: usize) -> Option<Val> {
        self.0.borrow().slots[slot].get()
    }

    pub fn label(&self, slot: usize) -> String {
        match &self.0.borrow().slots[slot] {
            Slot::Unwatched(value) => label(*value),
            Slot::Watched { label, .. } | Slot::Deleted { label } => label.to_string(),
        }
    }

    pub fn live_values(&self) -> Vec<Val> {
        self.0.borrow().slots.iter().filter_map(Slot::get).collect()
    }
}
