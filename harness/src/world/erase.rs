use super::{AsValue, IrWorld, label};
use crate::Result;
use crate::error::Blame;
use crate::llvm::{Val, with_deep_stack};

impl IrWorld {
    /// Deletes an instruction, a block or a global that nothing else uses.
    ///
    /// A block is taken out of the phis that list it.
    #[track_caller]
    pub fn erase(&self, value: impl AsValue) -> Result {
        value.value_in(self).and_then(|value| self.editing(|| self.erase_value(value))).at_caller()
    }

    fn erase_value(&self, value: Val) -> Result {
        if value.is_global() {
            with_deep_stack(|| value.drop_dead_users());
        }
        // The user may be a phi's entry for a block that is gone.
        let use_left = outside_use(value).and_then(|_| {
            self.forget_erased_blocks();
            outside_use(value)
        });
        if let Some((user, used)) = use_left {
            bail!(
                "cannot erase {}, because `{user}` still uses {}\nerase that first, or call `replace_uses`",
                label(value),
                label(used)
            );
        }
        self.keeping_builder_seated(|| {
            if let Some(inst) = value.as_inst() {
                inst.drop_operands();
                if inst.block().is_some() { inst.erase() } else { inst.delete() }
            } else if let Some(block) = value.as_block() {
                self.bury(block);
            } else if value.is_global() {
                value.drop_contents();
                value.erase_global();
            } else {
                bail!(
                    "cannot erase {}: only an instruction, a block or a global can be",
                    label(value)
                );
            }
            Ok(())
        })
    }
}

/// A user that would outlive the value, and the value or the part of it that it uses.
fn outside_use(value: Val) -> Option<(Val, Val)> {
    let inner: Vec<Val> = match (value.as_block(), value.as_func()) {
        (Some(block), _) => block.instructions().map(|inst| *inst).collect(),
        (_, Some(function)) => function.locals().collect(),
        _ => Vec::new(),
    };
    let goes_too = |user: Val| {
        let block = user.as_inst().and_then(|inst| inst.block());
        user == value
            || block.as_deref() == Some(&value)
            || user.function().as_deref() == Some(&value)
    };
    let mut parts = inner.into_iter().chain([value]);
    parts.find_map(|used| Some((used.users().find(|user| !goes_too(*user))?, used)))
}
