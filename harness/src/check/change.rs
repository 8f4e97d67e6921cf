use super::diff::difference;
use crate::error::{Blame, first_lines};
use crate::pass::{Pass, Run};
use crate::tally::unwatched;
use crate::{Error, IrWorld, Result};

impl IrWorld {
    /// Like [`run`](IrWorld::run), and fails if the pass leaves the module's text as it was.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// ir!(world, fn f(x: i32) -> i32 { x + 0 });
    /// world.expect_change("instsimplify")?;
    /// assert!(world.expect_change("instsimplify").is_err());
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn expect_change<P: Pass>(&self, pass: P) -> Result<Run<P::Output>> {
        let (name, before) = (pass.name(), self.to_string());
        let run = self.run(pass)?;
        if self.to_string() == before {
            return Err(Error::new(format!("`{name}` was expected to change the IR, and did not")))
                .at_caller();
        }
        Ok(run)
    }

    /// Like [`run`](IrWorld::run), and fails with the difference if the pass changes the module.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// # let world = &IrWorld::new();
    /// ir!(world, fn f(p: ptr) { load.volatile(i32, p); });
    /// world.expect_no_change("dce")?;
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn expect_no_change<P: Pass>(&self, pass: P) -> Result<Run<P::Output>> {
        let (name, before) = (pass.name(), self.to_string());
        let run = unwatched(|| self.run(pass)).at_caller()?;
        let after = self.to_string();
        if after != before {
            const MOST_LINES: usize = 100;
            let difference = first_lines(&difference(&before, &after), MOST_LINES);
            return Err(Error::new(format!(
                "`{name}` was expected to leave the IR alone, and made this change:\n{difference}"
            )))
            .at_caller();
        }
        Ok(run)
    }
}
