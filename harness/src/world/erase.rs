use super::{AsValue, IrWorld, LocalEdit, label};
use crate::Result;
use crate::error::Blame;
use crate::llvm::{Val, with_deep_stack};

impl IrWorld {
    /// Deletes an instruction, a block or a global that nothing else uses.
    ///
    /// A block is taken out of the phis that list it.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// let f = ir!(world, fn f(x: i32) { let y = x + 1; let z = y * 2; });
    /// assert!(world.erase(f.y).is_err(), "`z` still uses it");
    /// world.erase(f.z)?;
    /// world.erase(f.y)?;
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn erase(&self, value: impl AsValue) -> Result {
        let value = value.value_in(self).at_caller()?;
        let erased = match value.as_inst() {
            Some(inst) if !inst.is_terminator() && !inst.is_exception_pad() => {
                let edit = LocalEdit::Erase(inst);
                let erase = || self.editing_locally(inst.function(), edit, || self.delete(value));
                self.check_unused(value).and_then(|()| erase())
            }
            _ => self.editing(|| {
                if value.is_global() {
                    with_deep_stack(|| value.drop_dead_users());
                }
                self.check_unused(value).and_then(|()| self.delete(value))
            }),
        };
        erased.at_caller()
    }

    fn check_unused(&self, value: Val) -> Result {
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
        Ok(())
    }

    fn delete(&self, value: Val) -> Result {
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
