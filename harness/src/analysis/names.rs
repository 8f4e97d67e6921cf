//! LLVM numbers a whole function each time it prints one unnamed value, which makes a report
//! quadratic. So the values are numbered once, and go by those numbers as names while it prints.

use std::cell::RefCell;

use rustc_hash::FxHashMap;

use crate::llvm::{Func, Val};

/// A name that is all digits would be printed in quotes.
const PREFIX: &str = "__ir_harness_slot_";

/// The numbers of a function's unnamed values. A fingerprint leaves names out, so these are good
/// only until the user's code runs again.
#[derive(Default)]
pub(super) struct Numbering(RefCell<Option<FxHashMap<Val, usize>>>);

impl Numbering {
    pub fn forget(&self) {
        self.0.take();
    }

    /// The text that `print` makes, in which `values` are the function's own values that occur.
    pub fn printed(
        &self,
        function: Func,
        values: Vec<Val>,
        print: impl FnOnce() -> String,
    ) -> String {
        let unnamed: Vec<Val> = values.into_iter().filter(is_unnamed).collect();
        if unnamed.is_empty() {
            return print();
        }
        let mut numbers = self.0.borrow_mut();
        let numbers = numbers.get_or_insert_with(|| {
            function.nameable_locals().filter(is_unnamed).zip(0..).collect()
        });
        for (value, number) in unnamed.iter().filter_map(|value| numbers.get_key_value(value)) {
            value.set_name(&format!("{PREFIX}{number}"));
        }
        let text = print();
        unnamed.iter().for_each(|value| value.set_name(""));
        // Where LLVM prints a bare name, with no `%`, an unnamed value is nothing at all.
        let text = text.replace(&format!("%{PREFIX}"), "%");
        let mut parts = text.split(PREFIX);
        let first = parts.next().unwrap_or_default().to_owned();
        parts.fold(first, |all, part| all + part.trim_start_matches(|it: char| it.is_ascii_digit()))
    }
}

/// The text that `print` makes, in which any of the function's values may occur.
pub(super) fn printed_whole(function: Func, print: impl FnOnce() -> String) -> String {
    Numbering::default().printed(function, function.nameable_locals().collect(), print)
}

fn is_unnamed(value: &Val) -> bool {
    !value.is_constant() && value.name().is_empty()
}
