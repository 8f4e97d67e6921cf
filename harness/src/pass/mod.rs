//! Running a pass, and containing its crash.

use crate::{IrWorld, Result};

/// Something that [`IrWorld::run`] can apply to a world's module.
pub trait Pass {
    /// What the pass has to tell, such as the functions that it left alone.
    type Output;

    /// What messages call the pass.
    fn name(&self) -> String;

    /// Does the work. The module verifies when this is called.
    fn apply(&mut self, world: &IrWorld) -> Result<Self::Output>;
}

/// What a pass did.
pub struct Run<T = ()> {
    /// The pass's own result.
    pub output: T,
}

impl IrWorld {
    /// Applies a pass to the module, and verifies the module before and after.
    pub fn run<P: Pass>(&self, mut pass: P) -> Result<Run<P::Output>> {
        self.verify()?;
        let output = self.keeping_builder_seated(|| pass.apply(self))?;
        self.verify()?;
        Ok(Run { output })
    }
}
