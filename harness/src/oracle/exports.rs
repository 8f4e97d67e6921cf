//! Variables that other modules can read, whether or not a function of this one does.

use super::Verdict;
use crate::llvm::{Mod, Val};

const MAX_CHARACTERS_SHOWN: usize = 200;

/// Each that starts with other numbers in the later module.
pub fn changed_exports(before: Mod, after: Mod) -> Vec<(String, Verdict)> {
    // A pass may run a constructor ahead of time.
    if before.global("llvm.global_ctors").is_some() {
        return Vec::new();
    }
    let changed = |variable: Val| {
        let name = variable.name();
        let (old, new) = (exported_contents(variable)?, exported_contents(after.global(&name)?)?);
        let (old_text, new_text) = (old.to_string(), new.to_string());
        let is_open = |text: &str| ["@", "(", "undef", "poison"].iter().any(|it| text.contains(it));
        let is_changed = old_text != new_text
            && old.ty().to_string() == new.ty().to_string()
            && !is_open(&old_text)
            && !is_open(&new_text);
        is_changed.then(|| (name, Verdict::Fails(contrast(&old_text, &new_text))))
    };
    before.globals().into_iter().filter_map(changed).collect()
}

fn exported_contents(global: Val) -> Option<Val> {
    let is_exported = global.is_global_variable() && !global.has_local_linkage();
    is_exported.then(|| global.initial_value())?
}

fn contrast(old: &str, new: &str) -> String {
    let most = MAX_CHARACTERS_SHOWN;
    format!(
        "with another module that reads it\n  before: starts as {old:.most$}\n  after:  starts as {new:.most$}"
    )
}
