use std::panic::resume_unwind;

use super::caught::{Stop, catch};
use super::excerpt;
use crate::{Error, IrWorld, Outcome, Result};

impl IrWorld {
    /// Runs `body` in a fresh world, verifies the module at the end, and shows the IR beside a failure.
    ///
    /// ```
    /// # use ir_harness::prelude::*;
    /// IrWorld::scope(|world| {
    ///     ir!(world, fn f(x: i32) -> i32 { x - x });
    ///     world.run("instsimplify")?;
    ///     world.filecheck("CHECK: ret i32 0")
    /// })?;
    /// # Ok::<(), Error>(())
    /// ```
    #[track_caller]
    pub fn scope<R: Outcome>(body: impl FnOnce(&IrWorld) -> R) -> R {
        let world = IrWorld::new();
        R::from_result(examine(&world, true, || body(&world).into_result()).map_err(|stop| {
            let ir = excerpt::beside_failure(&world, &stop.message());
            match stop {
                Stop::Panicked { payload, .. } => {
                    eprintln!("{ir}");
                    resume_unwind(payload)
                }
                stop => Error::new(format!("{}\n\n{ir}", stop.message())),
            }
        }))
    }
}

/// Runs a test's body, and the verification that ends it.
pub(super) fn examine<T>(
    world: &IrWorld,
    verifies: bool,
    body: impl FnOnce() -> Result<T>,
) -> Result<T, Stop> {
    catch(|| {
        let value = body()?;
        // A world is abandoned only with an error, which a body that passed has dealt with.
        if verifies && world.check_usable().is_ok() {
            let advice =
                "if the test means to leave invalid IR, mark it `#[ir_test(verify = false)]`";
            world.verify().map_err(|error| {
                Error::new(format!("at the end of the test, {error}\n{advice}"))
            })?;
        }
        Ok(value)
    })
}
